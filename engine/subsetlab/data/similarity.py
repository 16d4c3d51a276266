"""How alike two columns are: |Pearson's r|, the correlation ratio or Cramér's V, as their types require."""

from dataclasses import replace

import numpy as np
import pandas as pd

from subsetlab.arrays import Doubles, Ints, Singles
from subsetlab.data.sample import Prepared, category_offsets


class Similarity:
    """Each column is a few unit basis vectors: one for a number, one for each category.

    The squared products of two columns' vectors add up to r², η² or χ²/n, so one matrix product gives all three.
    """

    def __init__(self, data: Prepared) -> None:
        values, self.width = data.with_rare_categories_pooled().filled(), len(data.levels)
        blocks = list(values[:, None])
        for column in np.flatnonzero(data.levels):
            indicators = values[column] == np.unique(values[column])[:, None]
            blocks[column] = (indicators / np.sqrt(indicators.sum(axis=1, keepdims=True))).astype(np.float32)
        counts = np.array([len(block) for block in blocks])
        self._starts, self._degrees = category_offsets(counts), np.maximum(counts - 1, 1).astype(np.float32)
        self._basis = np.concatenate(blocks)
        self._basis -= self._basis.mean(axis=1, keepdims=True)
        numbers = self._starts[:-1][data.levels == 0]
        lengths = np.linalg.norm(self._basis[numbers], axis=1, keepdims=True)
        self._basis[numbers] /= np.where(lengths > 1e-6, lengths, np.inf)

    @property
    def cost(self) -> int:
        """The operations that one column's similarities take."""
        return self._basis.size * len(self._basis) // self.width

    def of(self, columns: Ints, one_way: bool = False) -> Singles:
        """[each of `columns`, every column], from 0 to 1.

        `one_way` asks how well the second predicts the first: a country determines its continent, but not the reverse.
        """
        counts = np.diff(self._starts)[columns]
        firsts = category_offsets(counts)[:-1]
        own = np.arange(counts.sum()) + np.repeat(self._starts[columns] - firsts, counts)
        products = self._basis[own] @ self._basis.T
        if len(self._basis) == self.width or len(columns) == 0:
            return np.minimum(np.abs(products[:, : self.width]), 1)
        squares = np.add.reduceat(np.add.reduceat(products**2, firsts), self._starts[:-1], axis=1)
        degrees = self._degrees[columns, None]
        return np.sqrt(np.minimum(squares / (degrees if one_way else np.minimum(degrees, self._degrees)), 1))


def unit_variances(data: Prepared) -> Doubles:
    """Each column's variance on a scale from 0 to 1. For categories, half the chance that two rows differ."""
    values = data.in_unit_range()
    variances = values.var(axis=1, dtype=float)
    for column in np.flatnonzero(data.levels):
        shares = np.unique(values[column], return_counts=True)[1] / values.shape[1]
        variances[column] = (1 - (shares**2).sum()) / 2
    return variances


def as_ranks(data: Prepared) -> Prepared:
    """Numbers as centred ranks, so that a logarithm counts as a copy and one outlier does not."""
    ranks = pd.DataFrame(data.values.T).rank()
    centred = (ranks - ranks.mean()).to_numpy(np.float32).T
    return replace(data, values=np.where((data.levels > 0)[:, None], data.values, centred))
