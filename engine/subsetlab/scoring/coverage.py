"""The scorer for a table with no target."""

import numpy as np

from subsetlab.arrays import Bools, Doubles, Singles
from subsetlab.data.sample import Prepared
from subsetlab.data.similarity import Similarity
from subsetlab.scoring.base import Scorer


class CoverageScorer(Scorer):
    """A subset's score is the mean share of a column's variation that its best match in the subset explains."""

    def __init__(self, data: Prepared) -> None:
        self._similarity = Similarity(data)
        self._known: dict[int, Singles] = {}
        self.cost = self._similarity.cost

    def __call__(self, masks: Bools) -> Doubles:
        return self.negative_brier(masks).mean(axis=1)

    def negative_brier(self, masks: Bools) -> Doubles:
        for column in set(np.flatnonzero(masks.any(axis=0)).tolist()) - self._known.keys():
            self._known[column] = self._similarity.of(np.array([column]))[0] ** 2
        explained = ([self._known[column] for column in np.flatnonzero(mask).tolist()] for mask in masks)
        return np.array([np.max(each, axis=0) for each in explained]).astype(float)
