"""The column that says which rows came later."""

import numpy as np

from subsetlab.arrays import Doubles, Ints
from subsetlab.data.table import UNTICKED, Table
from subsetlab.errors import InputError
from subsetlab.io.dates import read_days
from subsetlab.phrases import counted


def read_times(table: Table, index: int, rows: Ints, day_first: bool | None) -> Doubles:
    """A number for each of `rows`: the column's own, or days since 1970."""
    name, times = table.names[index], table.values[index, rows]
    if index in table.categories and table.categories[index][0] != UNTICKED:
        used, codes = np.unique(table.codes(index, rows), return_inverse=True)
        cells = [table.categories[index][code] for code in used[used >= 0].tolist()]
        numbered = all(cell.isascii() and cell.isdigit() for cell in cells)  # leading zeros made them codes
        known = np.array(cells, float) if numbered else read_days(name, cells, day_first)
        times = np.concatenate([np.full(len(used) - len(cells), np.nan), known])[codes]
    elif index in table.categories:
        times = np.where(times == 0, np.nan, times)
    if (blank := np.isnan(times)).any():
        raise InputError(
            f"The order column '{name}' is blank in {counted(int(blank.sum()), 'row')}, first row "
            f"{rows[blank.argmax()] + 1:,} of the data. Every row needs its place in time."
        )
    if times.min() == times.max():
        raise InputError(f"The order column '{name}' has only one value, so no row is later than another.")
    return times
