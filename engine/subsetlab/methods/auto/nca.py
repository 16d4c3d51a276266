"""The NCA score: a smoothed log objective of neighbourhood components analysis (Goldberger and others, 2004)."""

import numpy as np

from subsetlab.arrays import Doubles, Ints
from subsetlab.data.sample import Prepared
from subsetlab.kernels.nca import add_column, sum_kernels
from subsetlab.kernels.vectors import LANES, aligned_zeros, padded
from subsetlab.methods.auto import constants
from subsetlab.tasks import TaskRunner

#: The squared distance between two categories, which is the mean of that between two z-scores.
CATEGORY_SQUARED_DISTANCE = 2.0
_EXCLUDED = 1e30  # the distance within a group


class NcaScore:
    """Holds a subset, at first empty, and scores it and the subsets one column away.

    A row's class probabilities are Gaussian kernel sums over the `references` outside its own group, smoothed by the
    prior. A score is the weighted mean log-probability of the true class, less that under the prior alone, and comes
    as one part for each row.
    """

    def __init__(self, data: Prepared, references: Ints, class_weights: Doubles, runner: TaskRunner) -> None:
        references = references[np.argsort(data.labels[references], kind="stable")]
        self._labels, self._runner, self.reference_count = data.labels, runner, len(references)
        groups = np.arange(data.row_count) if data.groups is None else data.groups
        # Two categories are a fixed distance apart: squared differences are capped, and doubled codes always reach it.
        values = data.filled() * np.where(data.levels > 0, 2, 1).astype(np.float32)[:, None]
        self._caps = np.where(data.levels > 0, CATEGORY_SQUARED_DISTANCE, np.inf).astype(np.float32)
        self._queries, self._references = padded(values, LANES), values.take(references, axis=1)

        counts = np.bincount(data.labels[references], minlength=data.class_count)
        self._class_starts = np.append(0, np.cumsum(counts))
        totals = class_weights * np.bincount(data.labels, minlength=data.class_count)
        self._prior, self._row_weights = totals / totals.sum(), class_weights[data.labels] / totals.sum()
        self._class_factors = (self._prior * len(references) / np.maximum(counts, 1)).astype(np.float32)

        self._distances = aligned_zeros((self._queries.shape[1] // LANES, len(references), LANES))
        tiled_groups = np.resize(groups, (len(self._distances), 1, LANES))
        self._distances[tiled_groups == groups[references, None]] = _EXCLUDED
        self._log_prior = np.log(self._prior[data.labels])

    def add(self, column: int, weight: float = 1.0) -> None:
        """A weight of -1 takes a column out again."""
        self._runner.token.checkpoint()
        add_column(self._distances, self._queries[column], self._references[column], float(self._caps[column]), weight)

    def row_scores(self, gammas: Doubles) -> Doubles:
        """The [gamma, row] scores of the subset as it is. A larger gamma is a narrower kernel."""
        return self._row_scores(np.zeros(len(gammas), np.int64), 0.0, gammas)

    def row_scores_with_each(self, columns: Ints, weight: float, gamma: float) -> Doubles:
        """The [column, row] scores, were each of these columns added."""
        return self._row_scores(columns, weight, np.full(len(columns), gamma))

    def as_probability(self, score: float) -> float:
        """The geometric mean of the true class's probability."""
        return float(np.exp(score + (self._log_prior * self._row_weights).sum()))

    def _row_scores(self, columns: Ints, weight: float, gammas: Doubles) -> Doubles:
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

        step = constants.TASK_ROW_PAIRS // (len(columns) * self.reference_count * LANES)
        probabilities = np.concatenate(self._runner.map_blocks(own_probabilities, len(self._distances), step), axis=1)
        return (np.log(probabilities) - self._log_prior) * self._row_weights
