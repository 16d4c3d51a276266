"""The k-nearest-neighbour scorer: Euclidean distance on z-scores, and overlap on categories."""

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.kernels.neighbours import count_correct
from subsetlab.kernels.vectors import LANES, as_tiles, padded
from subsetlab.scoring.base import Classifier, Task, check_pair_cost


class NeighbourScorer(Classifier):
    def __init__(self, task: Task) -> None:
        columns, rows = task.data.values.shape
        self.cost = rows * rows * (columns + 20)
        check_pair_cost("Nearest neighbours", rows, 1)
        data, folds = task.folded()
        super().__init__(data)
        if folds[0] == folds[-1]:  # on its training rows each row would find itself, so leave one out
            folds = np.arange(rows)
        self._nominal, self._tiles = data.levels > 0, as_tiles(data.filled())
        self._folds, self._padded_labels = padded(folds, LANES, np.nan), padded(data.labels, LANES, np.nan)
        self._neighbours = task.settings["neighbours"]

    def _count_correct(self, masks: Bools, correct: Ints, negative_brier: Doubles) -> None:
        if len(masks) == 1:  # costly subsets come one at a time
            check_pair_cost("Nearest neighbours", len(self._weights), int(masks.sum()))
        rows = self._folds, self._padded_labels, self._weights
        count_correct(self._tiles, self._nominal, *rows, self._neighbours, masks, correct, negative_brier)
