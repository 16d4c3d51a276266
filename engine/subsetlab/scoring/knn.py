"""The k-nearest-neighbour scorer: Euclidean distance on z-scores, and overlap on categories."""

import numpy as np
from numpy.typing import NDArray

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.data.sample import Prepared
from subsetlab.kernels.neighbours import average_neighbours, count_correct
from subsetlab.kernels.vectors import LANES, as_tiles, padded
from subsetlab.scoring.base import Classifier, Regressor, Scorer, Task, check_pair_cost


class _Neighbours(Scorer):
    """What both forms hand to their kernel."""

    def _arrange(self, data: Prepared, folds: Ints, targets: NDArray[np.number], neighbours: int) -> None:
        columns, self._rows = data.values.shape
        self.cost = self._rows**2 * (columns + 20)
        if folds[0] == folds[-1]:  # on its training rows each row would find itself, so leave one out
            folds = np.arange(self._rows)
        by_row = padded(folds, LANES, np.nan), padded(targets, LANES, np.nan)
        self._fixed = as_tiles(data.filled()), data.levels > 0, *by_row, neighbours

    def _check_cost(self, masks: Bools) -> None:
        if len(masks) == 1:  # costly subsets come one at a time
            check_pair_cost("Nearest neighbours", self._rows, int(masks.sum()))


class NeighbourClassifier(Classifier, _Neighbours):
    def __init__(self, data: Prepared, folds: Ints, neighbours: int) -> None:
        super().__init__(data)
        self._arrange(data, folds, data.labels, neighbours)

    def _count_correct(self, masks: Bools, correct: Ints, negative_brier: Doubles) -> None:
        self._check_cost(masks)
        count_correct(*self._fixed, self._weights, masks, correct, negative_brier)


class NeighbourRegressor(Regressor, _Neighbours):
    def __init__(self, data: Prepared, folds: Ints, neighbours: int) -> None:
        super().__init__(data)
        self._arrange(data, folds, self._targets, neighbours)

    def _predict(self, masks: Bools) -> Doubles:
        self._check_cost(masks)
        means = np.empty((len(masks), self._rows))
        average_neighbours(*self._fixed, masks, means)
        return means


def neighbour_scorer(task: Task) -> Scorer:
    check_pair_cost("Nearest neighbours", task.data.row_count, 1)
    form = NeighbourRegressor if task.data.predicts_number else NeighbourClassifier
    return form(*task.folded(), task.settings["neighbours"])
