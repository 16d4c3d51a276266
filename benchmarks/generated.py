"""Large generated tables, written as CSV files. The class is the last column."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

_ROWS_A_BLOCK = 10_000
_RANDOM = np.random.default_rng(0)
_POOL = _RANDOM.normal(size=20_000).round(3)
_SPELLED = np.array([f"{value:.3f}" for value in _POOL], object)

TALL, WIDE = (1_000_000, 50), (200, 50_000)


def classes_of(values: np.ndarray) -> np.ndarray:
    """One of the [row, column] values matters alone, and two together."""
    return np.where(values[:, 0] + values[:, 1] * values[:, 2] + _RANDOM.normal(0, 0.3, len(values)) > 0, "yes", "no")


def normal(rows: int, columns: int) -> np.ndarray:
    return _RANDOM.choice(_POOL, (rows, columns))


def numbers(rows: int, columns: int) -> np.ndarray:
    indices = _RANDOM.integers(len(_POOL), size=(rows, columns))
    return np.column_stack([_SPELLED[indices], classes_of(_POOL[indices[:, :3]])])


def words(rows: int, columns: int) -> np.ndarray:
    return _RANDOM.choice(np.array(["north", "south", "east", "west", "None"], object), (rows, columns + 1))


def customers(rows: int, columns: int) -> np.ndarray:
    """An ID, a date, a price with its sign, words, and numbers of which some are missing."""
    cells = numbers(rows, columns)
    cells[:, :-1][_RANDOM.random((rows, columns)) < 0.02] = "NA"
    cells[:, 0] = [f"C{number}" for number in _RANDOM.integers(0, 10**12, rows)]
    cells[:, 1] = (np.datetime64("2020-01-01") + _RANDOM.integers(0, 1500, rows).astype("m8[D]")).astype(str)
    cells[:, 2] = [f"${cents / 100:.2f}" for cents in _RANDOM.integers(0, 50_000, rows)]
    cells[:, 3:7] = words(rows, 3)
    return cells


def write(path: Path, make: Callable[[int, int], np.ndarray], rows: int, columns: int) -> Path:
    with path.open("w") as file:
        print(*(f"x{index}" for index in range(columns)), "class", sep=",", file=file)
        for start in range(0, rows, _ROWS_A_BLOCK):
            file.writelines(
                ",".join(cells) + "\n" for cells in make(min(_ROWS_A_BLOCK, rows - start), columns).tolist()
            )
    return path
