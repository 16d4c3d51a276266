"""What the NCA score and kernel regression share: the distances on a subset that changes by one column at a time."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from subsetlab.arrays import Doubles, Ints
from subsetlab.data.sample import Prepared
from subsetlab.kernels.nca import add_column
from subsetlab.kernels.vectors import LANES, aligned_zeros, padded
from subsetlab.methods.auto.kernel import constants
from subsetlab.tasks import TaskRunner

#: The squared distance between two categories, which is the mean of that between two z-scores.
CATEGORY_SQUARED_DISTANCE = 2.0
_EXCLUDED = 1e30  # the distance within a group


class KernelScore(ABC):
    """Holds a subset, at first empty, and scores it and the subsets one column away.

    Each row is predicted from the `references` outside its own group, weighted by a Gaussian kernel. A score is the
    mean log-likelihood of the targets, less that without any column.
    """

    def __init__(self, data: Prepared, references: Ints, runner: TaskRunner) -> None:
        self._runner, self.reference_count = runner, len(references)
        groups = np.arange(data.row_count) if data.groups is None else data.groups
        # Two categories are a fixed distance apart: squared differences are capped, and doubled codes always reach it.
        values = data.filled() * np.where(data.levels > 0, 2, 1).astype(np.float32)[:, None]
        self._caps = np.where(data.levels > 0, CATEGORY_SQUARED_DISTANCE, np.inf).astype(np.float32)
        self._queries, self._references = padded(values, LANES), values.take(references, axis=1)
        self._distances = aligned_zeros((self._queries.shape[1] // LANES, len(references), LANES))
        tiled_groups = np.resize(groups, (len(self._distances), 1, LANES))
        self._distances[tiled_groups == groups[references, None]] = _EXCLUDED

    def add(self, column: int, weight: float = 1.0) -> None:
        """A weight of -1 takes a column out again."""
        self._runner.token.checkpoint()
        add_column(self._distances, self._queries[column], self._references[column], float(self._caps[column]), weight)

    def scores(self, gammas: Doubles) -> Doubles:
        """The subset's score at each gamma. A larger gamma is a narrower kernel."""
        return self._scores(np.zeros(len(gammas), np.int64), 0.0, gammas)

    def scores_with_each(self, columns: Ints, weight: float, gamma: float) -> Doubles:
        """The scores, were each of these columns added."""
        return self._scores(columns, weight, np.full(len(columns), gamma))

    @abstractmethod
    def performance(self, gamma: float, score: float) -> float:
        """The subset's accuracy, balanced accuracy or R² at this gamma, where it has this score."""

    @abstractmethod
    def _scores(self, columns: Ints, weight: float, gammas: Doubles) -> Doubles: ...

    def _map_tiles(self, task: Callable[[slice], Doubles], variants: int) -> Doubles:
        """Joins the [variant, row] results of some tiles at a time."""
        step = constants.TASK_ROW_PAIRS // (variants * self.reference_count * LANES)
        return np.concatenate(self._runner.map_blocks(task, len(self._distances), step), axis=1)
