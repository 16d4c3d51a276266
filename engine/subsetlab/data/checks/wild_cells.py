"""Naming the wild cells of the inputs, which scaling pulls in."""

import numpy as np

from subsetlab.arrays import Doubles, Ints
from subsetlab.data.table import Table
from subsetlab.findings import Finding
from subsetlab.phrases import counted

_MAX_NAMED = 3


def wild_cell_findings(table: Table, columns: Ints) -> list[Finding]:
    """One finding for them all. It names the furthest cell of each column first."""
    limits = table.tame_limits
    wild = columns[np.isfinite(limits[columns]).any(axis=1) & (table.levels[columns] == 0)]
    if len(wild) == 0:
        return []
    values = table.values[wild]
    distances: Doubles = np.fmax(limits[wild, :1] - values, values - limits[wild, 1:])
    count = int(np.count_nonzero(distances > 0))
    cells = sorted(
        (place, index, row)
        for index, own in zip(wild[:_MAX_NAMED].tolist(), distances, strict=False)
        for rows in [np.flatnonzero(own > 0)]
        for place, row in enumerate(rows[np.argsort(-own[rows], kind="stable")[:_MAX_NAMED]].tolist())
    )[:_MAX_NAMED]
    listed = ", ".join(
        f"{table.spell(index, table.values[index, row])} in row {row + 1:,} of '{table.names[index]}'"
        for _, index, row in cells
    )
    more = f" and {count - len(cells):,} more" if count > len(cells) else ""
    subject = counted(count, "cell lies far from the rest of its column", "cells lie far from the rest of their column")
    return [Finding(f"{subject}: {listed}{more}. Such cells are pulled in to the edge of the others.")]
