"""Columns that leak a numeric target. Only ranks are compared, so a rescaled or logged copy is found too."""

import numpy as np
import pandas as pd

from subsetlab.arrays import Doubles, Ints
from subsetlab.data.checks.copies import FEWEST_ROWS, SCREEN_ROWS, TEST_ROWS, find_target_copies
from subsetlab.data.table import Table, number_in_order

# A copy may be rounded, but not to fewer values than this.
_FEWEST_VALUES = 20
_COPY_CORRELATION = 0.999
# A near copy leaves at most this share of the variance of the target's ranks unexplained.
_NEARLY_PERFECT = 0.02
# Bands that were cut from the target leave more. Two equal ones leave a quarter.
_UNEXPLAINED_BY_BANDS = 0.35
_PROMISING = 0.6
_FEWEST_ROWS_A_BAND = 10


def find_copies(table: Table, columns: Ints, rows: Ints, values: Doubles) -> list[int]:
    """Columns that rise or fall with the target in every row, or that spell it in words."""
    if len(rows) < FEWEST_ROWS:
        return []
    distinct, labels = number_in_order(values)
    nominal = table.levels[columns] > 0
    copies = []
    if len(distinct) <= len(rows) / 2:  # where no value repeats, any such column matches it one to one
        copies = find_target_copies(table, columns[nominal], rows, labels, len(distinct))

    numbers = columns[~nominal & (table.distinct[columns] >= min(len(distinct), _FEWEST_VALUES))]
    row_of = np.empty(len(distinct), np.int64)
    row_of[labels] = rows
    steps = np.diff(table.values[np.ix_(numbers, row_of[:: max(1, len(distinct) // SCREEN_ROWS)])])
    for column in numbers[~((steps > 0).any(axis=1) & (steps < 0).any(axis=1))].tolist():
        own = table.values[column, rows]
        filled = ~np.isnan(own)
        if filled.mean() > 0.5 and _is_monotone(own[filled], values[filled]):
            copies.append(column)
    return copies


def _is_monotone(first: Doubles, second: Doubles) -> bool:
    """Ties in either are allowed, since one may be rounded."""
    if np.ptp(first) == 0 or np.ptp(second) == 0:
        return False
    correlation = np.corrcoef(_ranks(first), _ranks(second))[0, 1]
    signed = first * np.sign(correlation)
    return bool(abs(correlation) >= _COPY_CORRELATION and (np.diff(signed[np.lexsort((signed, second))]) >= 0).all())


def find_near_copies(table: Table, columns: Ints, rows: Ints, values: Doubles) -> list[int]:
    """Columns that alone tell the target's rank almost without error, or that are bands cut from it."""
    sampled = np.random.default_rng(0).permutation(len(rows))[:TEST_ROWS]
    rows, ranks = rows[sampled], _ranks(values[sampled])
    if len(rows) < FEWEST_ROWS or np.ptp(ranks) == 0:
        return []
    # Where a column is blank may tell as much as its values.
    candidates = np.concatenate([columns, columns[table.blanks[columns] > 0]])
    of_blanks = np.arange(len(candidates)) >= len(columns)

    def read(part: Ints, count: int) -> Doubles:
        own = table.values[np.ix_(candidates[part], rows[:count])]
        return np.where(of_blanks[part, None], np.isnan(own), own)

    tested = np.arange(len(candidates))
    if np.ptp(ranks[:SCREEN_ROWS]) > 0:
        promising = _unexplained(read(tested, SCREEN_ROWS), ranks[:SCREEN_ROWS]) <= _PROMISING
        tested = tested[promising | (table.levels[candidates] > 8)]  # the screen has too few rows of each
    own = read(tested, len(rows))
    unexplained = _unexplained(own, ranks)
    leaks = unexplained <= _NEARLY_PERFECT
    for index in np.flatnonzero(unexplained <= _UNEXPLAINED_BY_BANDS):
        leaks[index] |= _are_bands(own[index], ranks)
    return np.unique(candidates[tested[leaks]]).tolist()


def _ranks(values: Doubles) -> Doubles:
    return np.asarray(pd.Series(values).rank(), float)


def _unexplained(columns: Doubles, ranks: Doubles) -> Doubles:
    """Half of von Neumann's ratio along each sorted column, which estimates 1 - R². Rows must be shuffled."""
    along = ranks[np.argsort(columns, axis=1, kind="stable")]
    return (np.diff(along) ** 2).mean(axis=1) / (2 * ranks.var())


def _are_bands(column: Doubles, ranks: Doubles) -> bool:
    """Whether each value takes one stretch of the sorted target, with enough rows to rule out chance."""
    codes = pd.factorize(column[np.argsort(ranks, kind="stable")], use_na_sentinel=False)[0]
    sizes = np.bincount(codes)
    enough = sizes.mean() >= _FEWEST_ROWS_A_BAND and len(codes) - sizes.max() >= FEWEST_ROWS
    return bool(enough and (np.diff(codes) >= 0).all())
