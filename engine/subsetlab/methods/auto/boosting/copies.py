"""Numbers that repeat each other. One of them should hold their gain, and the same one in every fold."""

from collections.abc import Iterator

import numpy as np

from subsetlab.arrays import Bools, Doubles
from subsetlab.methods.auto.boosting import constants
from subsetlab.methods.auto.boosting.gains import BinnedRows
from subsetlab.methods.auto.boosting.terms import Term

# Comparing this many rows rules out most columns.
_FIRST_ROWS = 200


def near_copies(
    rows: BinnedRows, terms: list[Term], kept: Bools, gains: Doubles, required: Bools
) -> Iterator[tuple[int, int]]:
    """Kept numbers whose ranks nearly repeat a better one's, each with that one. Once both are in, they share a gain.

    Of columns with the very same ranks the first stays, so that every fold names the same one.
    """
    columns = np.flatnonzero(kept & (rows.data.levels == 0))
    if len(columns) < 2:
        return
    some = slice(None, None, 1 + rows.data.row_count // constants.SCORED_ROWS)
    ranks = np.array([terms[column].design(some)[0] for column in columns], float)
    ranks -= ranks.mean(axis=1, keepdims=True)  # a rare flag may be constant in these rows
    ranks /= np.linalg.norm(ranks, axis=1, keepdims=True) + 1e-9
    similarity = np.abs(ranks @ ranks.T)
    merits = (similarity > constants.EXACT_COPY) @ gains[columns]
    originals: list[int] = []
    for index in np.lexsort((-merits, ~required[columns])).tolist():
        alike = [each for each in originals if similarity[index, each] > constants.NEAR_COPY]
        if alike and not required[columns[index]]:
            yield int(columns[index]), int(columns[alike[0]])
        else:
            originals.append(index)


def first_copy(rows: BinnedRows, column: int) -> int:
    """The first number that has the same bins as this column. Trees choose among such numbers by chance."""
    bins, columns, is_number = rows.encoded.binned.by_column, rows.encoded.columns, rows.data.levels == 0
    if not is_number[column]:
        return column
    own = bins[np.searchsorted(columns, column)]
    alike = np.flatnonzero(is_number[columns] & (bins[:, :_FIRST_ROWS] == own[:_FIRST_ROWS]).all(axis=1))
    return next(int(columns[each]) for each in alike if np.array_equal(bins[each], own))
