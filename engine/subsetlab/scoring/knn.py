"""The k-nearest-neighbour scorer: Euclidean distance on z-scores, and overlap on categories."""

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.errors import InputError
from subsetlab.kernels.neighbours import count_hits
from subsetlab.kernels.vectors import LANES
from subsetlab.scoring.base import Scorer, Task

# One subset is the least work between two checks for Stop; this keeps it to a fraction of a second.
_MOST_COST = 4 * 10**10


class NeighbourScorer(Scorer):
    def __init__(self, task: Task) -> None:
        columns, rows = task.data.values.shape
        self.cost = rows * rows * (columns + 20)
        if self.cost > _MOST_COST:
            raise InputError(
                f"Nearest neighbours cannot search {rows:,} rows and {columns:,} columns in reasonable time. "
                "Lower the setting 'search_rows' or 'screen', or choose another scorer."
            )
        data, folds = task.folded()
        super().__init__(data.labels, task.balanced)
        if folds[0] == folds[-1]:  # on its training rows each row would find itself, so leave one out
            folds = np.arange(rows)
        padding = -rows % LANES
        self._nominal = data.levels > 0
        # A blank number sits at the mean; a blank category is one more category.
        filled = np.where(np.isnan(data.values), -self._nominal[:, None].astype(np.float32), data.values)
        tiles = np.pad(filled, ((0, 0), (0, padding))).reshape(columns, -1, LANES)
        self._tiles = np.ascontiguousarray(tiles.transpose(1, 0, 2))
        self._folds, self._padded_labels = (
            np.pad(each.astype(np.float32), (0, padding), constant_values=np.nan) for each in (folds, data.labels)
        )
        self._neighbours = task.settings["neighbours"]

    def _count_hits(self, masks: Bools, hits: Ints, closeness: Doubles) -> None:
        rows = self._folds, self._padded_labels, self._credits
        count_hits(self._tiles, self._nominal, *rows, self._neighbours, masks, hits, closeness)
