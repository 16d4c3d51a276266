"""Dropping what surrounds a table: empty rows, empty unnamed columns, repeated headers, notes and totals."""

import re

import numpy as np

from subsetlab.arrays import Bools
from subsetlab.io.cells import is_number
from subsetlab.io.grid import Grid
from subsetlab.phrases import counted

_TOTAL = re.compile(r"\s*(grand )?(totals?|sum|summe|gesamt|итого|всего|合计|总计):?\s*", re.IGNORECASE)


def trim(grid: Grid) -> list[int]:
    """Gives the former indices of the columns that are left."""
    filled = ~np.isnan(grid.values)
    columns = np.flatnonzero(filled.any(axis=1) | np.array(grid.names, object).astype(bool)).tolist()
    cells_a_row = filled.sum(axis=0, dtype=np.int32)
    wanted = cells_a_row > 0

    if (repeated := _repeated_headers(grid)).any():
        wanted &= ~repeated
        grid.notices.append(f"The header stands again in {counted(int(repeated.sum()), 'row')}, left out.")
    if len(columns) > 2:
        end = len(wanted)
        while end > 1 and (
            cells_a_row[end - 1] == 0 or (cells_a_row[end - 1] == 1 and _is_note(grid, columns[0], end - 1))
        ):
            end -= 1
        if wanted[end:].any():
            grid.notices.append(f"Skipped {counted(int(wanted[end:].sum()), 'line')} of notes below the table.")
            wanted[end:] = False
    if wanted.sum() > 2 and _is_total(grid, last := int(np.flatnonzero(wanted)[-1])):
        grid.notices.append("The last row is a total, and is left out.")
        wanted[last] = False

    if len(columns) < len(grid.names):
        grid.names, grid.values = [grid.names[index] for index in columns], grid.values[columns]
        grid.texts = {new: grid.texts[old] for new, old in enumerate(columns) if old in grid.texts}
    if not wanted.all():
        grid.values = grid.values.compress(wanted, axis=1)
    if grid.cells is not None:
        grid.cells = grid.cells.iloc[wanted, columns].set_axis(grid.names, axis=1).reset_index(drop=True)
    return columns


def _cell(grid: Grid, index: int, row: int) -> str:
    """Empty for a number."""
    code = grid.values[index, row]
    return grid.texts[index][int(code)] if index in grid.texts and not np.isnan(code) else ""


def _rows_with(grid: Grid, index: int, text: str) -> Bools:
    return np.isin(grid.values[index], [code for code, cell in enumerate(grid.texts[index]) if cell.strip() == text])


def _repeated_headers(grid: Grid) -> Bools:
    named = [index for index, name in enumerate(grid.names) if name]
    repeated = np.full(grid.values.shape[1], bool(named) and all(index in grid.texts for index in named))
    for index in named:
        if not repeated.any():
            break
        repeated &= _rows_with(grid, index, grid.names[index])
    return repeated


def _is_note(grid: Grid, index: int, row: int) -> bool:
    return bool(cell := _cell(grid, index, row)) and not is_number(cell)


def _is_total(grid: Grid, row: int) -> bool:
    """A cell says so, and that word is not one of its column's categories."""
    cells = ((index, _cell(grid, index, row)) for index in grid.texts)
    return any(_TOTAL.fullmatch(cell) and _rows_with(grid, index, cell.strip()).sum() == 1 for index, cell in cells)
