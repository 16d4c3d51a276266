"""Rows that are not independent must share a fold, or a model is scored on what it has seen."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from subsetlab.arrays import Ints
from subsetlab.data.checks.unusable import names_a_subject
from subsetlab.data.table import Table
from subsetlab.errors import InputError
from subsetlab.findings import Change, Finding
from subsetlab.phrases import counted

# Crossed IDs, such as customers and products, chain nearly all rows into one group that no split can divide.
_LARGEST_SHARE = 0.5
_CELLS_A_HASH = 20_000
_INSPECTED_ROWS = 100


@dataclass(frozen=True)
class Grouping:
    #: Each row's group; None if every row stands alone.
    groups: Ints | None
    #: The column that mainly decides them, if any.
    column: str | None
    findings: list[Finding]


def group_by_column(table: Table, index: int, rows: Ints) -> Grouping:
    name, groups = table.names[index], _number(table.values[index, rows])
    if groups.max() == 0:
        raise InputError(f"The group column '{name}' has only one value, so no group can be held out.")
    return Grouping(groups, name, [_held_out_together(name)])


def find_groups(table: Table, ids: list[int], rows: Ints, records: Ints | None) -> Grouping:
    """Groups rows by each ID that repeats, and by the `records` of `find_repeats`."""
    ids = sorted(ids, key=lambda index: (not names_a_subject(table.names[index]), table.distinct[index]))
    groupings: list[tuple[str | None, Ints]] = [
        (table.names[index], _number(table.values[index, rows]))
        for index in ids
        if table.distinct[index] < table.row_count - table.blanks[index]
    ]
    groups, column, findings = None, None, []
    for name, grouping in groupings if records is None else [*groupings, (None, records)]:
        if grouping.max() == len(rows) - 1:
            continue
        joined = grouping if groups is None else _join(groups, grouping)
        if np.bincount(joined).max() <= _LARGEST_SHARE * len(rows):
            groups, column = joined, column or name
            findings += [_held_out_together(name)] if name else []
        elif name:
            text = f"Rows with the same '{name}' cannot be held out together: over half the table would be one group."
            findings.append(Finding(text))
    return Grouping(groups, column, findings)


def find_repeats(table: Table, inputs: Ints, rows: Ints, split_repeats: bool) -> tuple[Ints | None, list[Finding]]:
    """A number for each distinct record, if copies must be held out together, and the notices about them."""
    records = _repeated_records(table, inputs, rows)
    if records is None or not (repeats := len(rows) - int(records.max()) - 1):
        return None, []
    repeated = f"{counted(repeats, 'row repeats', 'rows repeat')} another row"
    if split_repeats:
        text = f"{repeated} and may be held out without it, which can make the score optimistic."
        return None, [Finding(text, (Change("Keep together", options={"split_repeats": False}),), urgent=True)]
    if np.bincount(records).max() > _LARGEST_SHARE * len(rows):
        text = "Rows with identical inputs cannot be held out together: over half the table would be one group."
        return None, [Finding(text)]
    undo = Change("Split them", options={"split_repeats": True})
    return records, [Finding(f"{repeated}; such rows are held out together.", (undo,))]


def _held_out_together(name: str) -> Finding:
    return Finding(f"Rows with the same '{name}' are held out together.")


def _number(values: np.ndarray) -> Ints:
    """Number the values in order of first appearance. Each blank is a group of its own."""
    codes = pd.factorize(values)[0]
    blank = codes < 0
    return pd.factorize(np.where(blank, -blank.cumsum(), codes))[0] if blank.any() else codes


def _repeated_records(table: Table, columns: Ints, rows: Ints) -> Ints | None:
    """A group for each distinct record, unless the columns allow so few records that repeats are natural."""
    unique = table.distinct[columns] == table.row_count
    first = table.values[columns[unique], :_INSPECTED_ROWS]
    if (first != np.floor(first)).any():
        return None
    # A column of distinct whole numbers may be a ticket number on copied rows. Telling that takes more varied columns.
    natural = 3 * np.log(len(rows)) if unique.any() else np.log(10 * len(rows))
    columns = columns[~unique]
    if np.log(np.maximum(table.distinct[columns], 1)).sum() <= natural:
        return None
    hashes = np.zeros(table.row_count, np.uint64)
    if table.row_count > _CELLS_A_HASH:  # where the most varied columns already tell all rows apart, nothing repeats
        varied = columns[np.argsort(-table.distinct[columns])[:4]]
        mixed = np.nan_to_num(table.values[varied]) * np.sqrt([2, 3, 5, 7])[: len(varied), None]
        if np.diff(np.sort(mixed.sum(axis=0))).all():
            return None
    salts = np.random.default_rng(0).integers(0, 2**64, (len(table.names), 1), np.uint64) | np.uint64(1)
    step = max(1, _CELLS_A_HASH // table.row_count)
    for start in range(0, len(columns), step):
        block = columns[start : start + step]
        bits = (table.values[block] + 0.0).view(np.uint64)  # adding zero turns -0.0 into 0.0
        bits ^= bits >> np.uint64(32)
        bits *= salts[block]
        bits ^= bits >> np.uint64(32)
        hashes += bits.sum(axis=0)
    return _number(hashes[rows])


def _join(first: Ints, second: Ints) -> Ints:
    """Groups in which rows that share either kind of group stay together."""
    from scipy.sparse import coo_array, csgraph  # slow to import, and few tables get here

    nodes = first.max() + second.max() + 2
    links = coo_array((np.ones(len(first), bool), (first, first.max() + 1 + second)), shape=(nodes, nodes))
    return _number(csgraph.connected_components(links, directed=False)[1][first])
