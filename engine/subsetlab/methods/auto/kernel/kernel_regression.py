"""The NCA score's form for a number: leave-one-out kernel regression (Nadaraya, 1964; Watson, 1964)."""

import numpy as np

from subsetlab.arrays import Doubles, Ints
from subsetlab.data.sample import Prepared
from subsetlab.kernels.nca import weigh_targets
from subsetlab.kernels.vectors import LANES
from subsetlab.methods.auto.kernel import constants
from subsetlab.methods.auto.kernel.kernel_score import KernelScore
from subsetlab.scoring.base import total_squares
from subsetlab.tasks import TaskRunner


class KernelRegression(KernelScore):
    """With normal errors, the gain in log-likelihood is -log(1 - R²) / 2."""

    def __init__(self, data: Prepared, references: Ints, runner: TaskRunner) -> None:
        super().__init__(data, references, runner)
        self._targets = data.quantity.standardised
        self._reference_targets = self._targets[references].astype(np.float32)

    def performance(self, gamma: float, score: float) -> float:
        return float(1 + constants.UNEXPLAINED_FLOOR - np.exp(-2 * score))

    def _scores(self, columns: Ints, weight: float, gammas: Doubles) -> Doubles:
        def means(tiles: slice) -> Doubles:
            sums = np.empty((len(columns), 2, (tiles.stop - tiles.start) * LANES), np.float32)
            weigh_targets(
                self._distances, self._queries, self._references, self._caps, self._reference_targets,
                tiles.start, tiles.stop, columns, weight, gammas.astype(np.float32), sums,
            )  # fmt: skip
            return sums[:, 0].astype(float) / sums[:, 1]  # the nearest row adds 1

        predicted = self._map_tiles(means, len(columns))[:, : len(self._targets)]
        unexplained = ((predicted - self._targets) ** 2).sum(axis=1) / total_squares(self._targets)
        return -np.log(unexplained + constants.UNEXPLAINED_FLOOR) / 2
