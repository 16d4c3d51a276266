"""The few functions of each column by which the residual test looks for its effect."""

from typing import NamedTuple

import numpy as np

from subsetlab.arrays import Bytes, Singles
from subsetlab.methods.auto.boosting import constants
from subsetlab.methods.auto.boosting.gains import BinnedRows


class Term(NamedTuple):
    """Functions of one column's bins, or the products of those of two."""

    columns: tuple[int, ...]
    #: For each column: its rows' bins, and the [function, bin] values.
    bins: tuple[Bytes, ...]
    tables: tuple[Singles, ...]
    #: How many times as large as its degrees of freedom the term's χ² statistic is by chance.
    inflation: float = 1.0
    #: The bins of a number's most extreme values.
    tails: tuple[int, ...] = ()

    def design(self, rows: slice) -> Singles:
        """[function, row]"""
        first, *other = (table.take(bins[rows], axis=1) for bins, table in zip(self.bins, self.tables, strict=True))
        return (first[:, None] * other[0]).reshape(-1, first.shape[1]) if other else first

    def times(self, other: "Term") -> "Term":
        inflation = max(self.inflation, other.inflation)
        return Term(self.columns + other.columns, self.bins + other.bins, self.tables + other.tables, inflation)


def column_term(rows: BinnedRows, column: int) -> Term:
    """Indicators of a few categories. Else a line in the rank of the number, or of the category's target encoding."""
    binned, features = rows.encoded.binned, np.flatnonzero(rows.encoded.columns == column)
    few = binned.nominal[features[0]] and rows.data.levels[column] <= constants.MAX_INDICATORS
    feature = features[0] if few else features[~binned.nominal[features]][0]
    bins = binned.by_column[feature]
    counts = np.bincount(bins)
    if few:
        table = (np.eye(len(counts)) - counts[:, None] / len(bins))[counts > 0][1:]
        return Term((column,), (bins,), (table.astype(np.float32),))
    blanks, counts[0] = counts[0], 0
    line = (np.cumsum(counts) - counts / 2) / max(counts.sum(), 1) - 0.5
    line[0] = 0
    functions = [line]
    if blanks >= constants.LEAST_BLANKS:
        functions.append(np.arange(len(line)) == 0)
    if len(bins) >= constants.BEND_ROWS and np.count_nonzero(counts) > 2:
        functions.append(line**2 - counts @ line**2 / counts.sum())
    # A target encoding comes from the other folds' targets, so each pair of folds counts twice.
    inflation, filled = 2.0 if rows.data.levels[column] else 1.0, np.flatnonzero(counts).tolist()
    tails = (filled[0], filled[-1]) if len(filled) > 2 else ()
    term = Term((column,), (bins,), (np.array(functions, np.float32),), inflation, tails)
    return _with_far_bins(term, rows.data.values[column]) if tails and not rows.data.levels[column] else term


def _with_far_bins(term: Term, z_scores: Singles) -> Term:
    """Far values leave the end bins, where other rows would hide their effect. So do a rare category's encodings."""
    [bins], [table], tails = term.bins, term.tables, term.tails
    for end, far in zip(term.tails, (z_scores < -constants.FAR, z_scores > constants.FAR), strict=True):
        if far.any() and (~far & (bins == end)).any():
            bins, tails = np.where(far, np.uint8(table.shape[1]), bins), (*tails, table.shape[1])
            table = np.column_stack([table, table[:, end]])
    return term._replace(bins=(bins,), tables=(table,), tails=tails)
