"""The scorer for a table with no target."""

from functools import cache

import numpy as np

from subsetlab.arrays import Bools, Doubles
from subsetlab.data.sample import Prepared
from subsetlab.data.similarity import Similarity
from subsetlab.scoring.base import Scorer


class CoverageScorer(Scorer):
    """A subset's score is the mean share of a column's variation that its best match in the subset explains."""

    def __init__(self, data: Prepared) -> None:
        similarity = Similarity(data)
        self._explained_by = cache(lambda column: similarity.of(np.array([column]))[0] ** 2)
        self.cost = similarity.cost

    def __call__(self, masks: Bools) -> Doubles:
        return self.score_terms(masks).mean(axis=1)

    def score_terms(self, masks: Bools) -> Doubles:
        explained = ([self._explained_by(column) for column in np.flatnonzero(mask).tolist()] for mask in masks)
        return np.array([np.max(each, axis=0) for each in explained]).astype(float)
