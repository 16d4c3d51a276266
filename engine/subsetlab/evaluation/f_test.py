"""The F-test of each column against a numeric target: regression on a number, analysis of variance on categories."""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import fdtrc

from subsetlab.arrays import Doubles
from subsetlab.data.sample import Prepared

# Cells converted to double precision at a time.
_BLOCK_CELLS = 1_000_000


class FTest(NamedTuple):
    """A blank number sits at the mean, and a blank category is one more category."""

    #: The share of the target's variance that each column explains, and the degrees of freedom that it takes.
    explained: Doubles
    degrees: Doubles
    rows: int

    @classmethod
    def of(cls, data: Prepared) -> Self:
        (width, rows), targets = data.values.shape, data.quantity.standardised
        targets, squares, degrees = targets - targets.mean(), np.empty(width), np.ones(width)
        for start in range(0, width, step := max(1, _BLOCK_CELLS // rows)):
            values = np.nan_to_num(data.values[start : start + step]).astype(float)
            values -= values.mean(axis=1, keepdims=True)
            lengths = np.maximum(np.einsum("cr,cr->c", values, values), 1e-12)
            squares[start : start + step] = np.einsum("cr,r->c", values, targets) ** 2 / lengths
        for column in np.flatnonzero(data.levels):
            codes = np.nan_to_num(data.values[column] + 1).astype(np.int64)
            counts = np.bincount(codes)
            squares[column] = (np.bincount(codes, targets) ** 2 / np.maximum(counts, 1)).sum()
            degrees[column] = max(int(np.count_nonzero(counts)) - 1, 1)
        return cls(np.minimum(squares / max((targets**2).sum(), 1e-12), 1), degrees, rows)

    @property
    def statistics(self) -> Doubles:
        return self.explained / self.degrees * self._spare_degrees / np.maximum(1 - self.explained, 1e-12)

    @property
    def comparable(self) -> Doubles:
        """F on one degree of freedom. With more, it is stretched to vary as much by chance."""
        return np.maximum(1 + np.sqrt(self.degrees) * (self.statistics - 1), 0)

    @property
    def p_values(self) -> Doubles:
        return fdtrc(self.degrees, np.maximum(self._spare_degrees, 1), self.statistics)

    @property
    def correlations(self) -> Doubles:
        """|Pearson's r|, or the correlation ratio less what more than two categories explain by chance."""
        chance = (self.degrees - 1) * (1 - self.explained) / np.maximum(self._spare_degrees, 1)
        return np.sqrt(np.maximum(self.explained - chance, 0))

    @property
    def _spare_degrees(self) -> Doubles:
        return np.maximum(self.rows - 1 - self.degrees, 0)
