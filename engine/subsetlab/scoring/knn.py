"""The k-nearest-neighbour scorer: Euclidean distance on z-scores, and overlap on categories."""

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.kernels.distances import as_tiles
from subsetlab.kernels.neighbours import count_hits
from subsetlab.kernels.vectors import LANES, padded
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

    def _count_hits(self, masks: Bools, hits: Ints, negative_brier: Doubles) -> None:
        if len(masks) == 1:  # costly subsets come one at a time
            check_pair_cost("Nearest neighbours", len(self._credits), int(masks.sum()))
        rows = self._folds, self._padded_labels, self._credits
        count_hits(self._tiles, self._nominal, *rows, self._neighbours, masks, hits, negative_brier)
