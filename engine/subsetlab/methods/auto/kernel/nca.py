"""The NCA score: a smoothed log objective of neighbourhood components analysis (Goldberger and others, 2004)."""

import numpy as np

from subsetlab.arrays import Doubles, Ints, Singles
from subsetlab.data.sample import Prepared
from subsetlab.kernels.nca import sum_kernels
from subsetlab.kernels.vectors import LANES
from subsetlab.methods.auto.kernel import constants
from subsetlab.methods.auto.kernel.kernel_score import KernelScore
from subsetlab.tasks import TaskRunner


class NcaScore(KernelScore):
    """A row's class probabilities are kernel sums, smoothed by the prior. Rows count by their class's weight."""

    def __init__(self, data: Prepared, references: Ints, class_weights: Doubles, runner: TaskRunner) -> None:
        references = references[np.argsort(data.labels[references], kind="stable")]
        super().__init__(data, references, runner)
        self._labels, counts = data.labels, np.bincount(data.labels[references], minlength=data.class_count)
        self._class_starts = np.append(0, np.cumsum(counts))
        totals = class_weights * np.bincount(data.labels, minlength=data.class_count)
        self._prior, self._row_weights = totals / totals.sum(), class_weights[data.labels] / totals.sum()
        self._class_factors = (self._prior * len(references) / np.maximum(counts, 1)).astype(np.float32)
        self._log_prior = np.log(self._prior[data.labels])
        self._hit_weights = 1 / np.bincount(data.labels)[data.labels] if data.target.balanced else None

    def performance(self, gamma: float, score: float) -> float:
        def likeliest(tiles: slice) -> Doubles:
            sums = self._class_sums(tiles, np.zeros(1, np.int64), 0.0, np.array([gamma]))
            return (sums + constants.PRIOR_WEIGHT * self._prior[:, None]).argmax(axis=1)

        predicted = self._map_tiles(likeliest, 1)[0, : len(self._labels)]
        return float(np.average(predicted == self._labels, weights=self._hit_weights))

    def _scores(self, columns: Ints, weight: float, gammas: Doubles) -> Doubles:
        def own_probabilities(tiles: slice) -> Doubles:
            sums = self._class_sums(tiles, columns, weight, gammas)
            labels = self._labels[tiles.start * LANES : tiles.stop * LANES]
            own = sums[:, labels, np.arange(len(labels))] + constants.PRIOR_WEIGHT * self._prior[labels]
            return own / (sums.sum(axis=1)[:, : len(labels)] + constants.PRIOR_WEIGHT)

        probabilities = self._map_tiles(own_probabilities, len(columns))
        return ((np.log(probabilities) - self._log_prior) * self._row_weights).sum(axis=1)

    def _class_sums(self, tiles: slice, columns: Ints, weight: float, gammas: Doubles) -> Singles:
        """The weighted kernel sums, as [variant, class, row]."""
        sums = np.empty((len(columns), len(self._prior), (tiles.stop - tiles.start) * LANES), np.float32)
        sum_kernels(
            self._distances, self._queries, self._references, self._caps, self._class_starts, tiles.start, tiles.stop,
            columns, weight, gammas.astype(np.float32), sums,
        )  # fmt: skip
        sums *= self._class_factors[:, None]
        return sums
