"""Opening a file: one module a format."""

from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path

from subsetlab.data.dataset import Dataset, Options
from subsetlab.data.readers.delimited import read_delimited
from subsetlab.data.roles import assign_roles
from subsetlab.data.table import Table
from subsetlab.errors import InputError

# Some of these would pass for text and be misread, so they are refused by name.
_OTHER_FORMATS = {".xlsx", ".xlsm", ".xls", ".ods", ".arff", ".mat", ".gct", ".parquet", ".json", ".zip", ".pdf"}


def open_table(path: str | PathLike[str]) -> Table:
    """The file's columns with their types, before any is made the target."""
    path = Path(path)
    if path.suffix.lower() in _OTHER_FORMATS:
        raise InputError(f"{path.name}: {path.suffix} files cannot be opened. Save the table as CSV and open that.")
    try:
        return replace(read_delimited(path), source=path.resolve())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from error


def read_table(
    path: str | PathLike[str],
    target: str | None = None,
    *,
    keep: Iterable[str] = (),
    exclude: Iterable[str] = (),
    include: Iterable[str] = (),
    group: str | None = None,
    order: str | None = None,
    bins: int = 0,
    cuts: Iterable[float] = (),
    split_repeats: bool = False,
    day_first: bool | None = None,
) -> Dataset:
    """Read a CSV or TSV file, gzipped or not. The target is guessed if it is not named.

    `keep` columns are in every subset, `exclude` columns in none, and `include` columns are offered to the search
    even if they would be set aside. Rows that share a `group` value share a fold.
    """
    roles = assign_roles(keep=keep, exclude=exclude, include=include, group=group, order=order)
    return Dataset(open_table(path), target, roles, Options(bins, tuple(cuts), split_repeats, day_first))
