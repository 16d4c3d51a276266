"""The NCA score: a smoothed log objective of neighbourhood components analysis (Goldberger and others, 2004)."""

import numpy as np

from subsetlab.arrays import Doubles, Ints
from subsetlab.data.sample import Prepared
from subsetlab.kernels.nca import sum_kernels
from subsetlab.kernels.vectors import LANES
from subsetlab.methods.auto import constants
from subsetlab.methods.auto.kernel_score import KernelScore
from subsetlab.tasks import TaskRunner


class NcaScore(KernelScore):
    """A row's class probabilities are kernel sums, smoothed by the prior. Rows count by their class's weight."""

    measure = "true-class probability"

    def __init__(self, data: Prepared, references: Ints, class_weights: Doubles, runner: TaskRunner) -> None:
        references = references[np.argsort(data.labels[references], kind="stable")]
        super().__init__(data, references, runner)
        self._labels, counts = data.labels, np.bincount(data.labels[references], minlength=data.class_count)
        self._class_starts = np.append(0, np.cumsum(counts))
        totals = class_weights * np.bincount(data.labels, minlength=data.class_count)
        self._prior, self._row_weights = totals / totals.sum(), class_weights[data.labels] / totals.sum()
        self._class_factors = (self._prior * len(references) / np.maximum(counts, 1)).astype(np.float32)
        self._log_prior = np.log(self._prior[data.labels])

    def shown(self, score: float) -> float:
        """The geometric mean of the true class's probability."""
        return float(np.exp(score + (self._log_prior * self._row_weights).sum()))

    def _scores(self, columns: Ints, weight: float, gammas: Doubles) -> Doubles:
        def own_probabilities(tiles: slice) -> Doubles:
            first, last = tiles.start, tiles.stop
            sums = np.empty((len(columns), len(self._prior), (last - first) * LANES), np.float32)
            sum_kernels(
                self._distances, self._queries, self._references, self._caps, self._class_starts, first, last,
                columns, weight, gammas.astype(np.float32), sums,
            )  # fmt: skip
            sums *= self._class_factors[:, None]
            labels = self._labels[first * LANES : last * LANES]
            own = sums[:, labels, np.arange(len(labels))] + constants.PRIOR_WEIGHT * self._prior[labels]
            return own / (sums.sum(axis=1)[:, : len(labels)] + constants.PRIOR_WEIGHT)

        probabilities = self._map_tiles(own_probabilities, len(columns))
        return ((np.log(probabilities) - self._log_prior) * self._row_weights).sum(axis=1)
