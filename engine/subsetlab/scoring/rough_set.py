"""The neighbourhood rough-set measures, and the fitness that is made of them."""

import numpy as np

from subsetlab.arrays import Bools, Doubles, Singles
from subsetlab.data.sample import Prepared
from subsetlab.kernels.distances import STRIDE
from subsetlab.kernels.rough_sets import measure_roughness
from subsetlab.kernels.vectors import LANES, as_tiles
from subsetlab.parameters import Settings
from subsetlab.scoring.base import Scorer, Task, check_pair_cost
from subsetlab.scoring.objective import in_batches, single_flips
from subsetlab.tasks import TaskRunner

USUAL_RADIUS = 0.25
#: Added to a radius, so that rows at exactly that distance are neighbours despite rounding.
RADIUS_SLACK = 1e-6


class Neighbourhoods:
    """The rows within a radius of each row, on columns scaled from 0 to 1."""

    def __init__(self, data: Prepared, radius: float, certainty: float) -> None:
        self.width, rows = data.values.shape
        check_pair_cost("Rough sets", rows, self.width)
        self.cost = rows * (rows * (self.width + 4) + 200 * data.class_count)
        _, starts, self._indices = data.class_layout(STRIDE)
        labels = np.full(starts[-1] + -starts[-1] % LANES, np.nan, np.float32)
        values = np.zeros((self.width, len(labels)), np.float32)
        labels[self._indices], values[:, self._indices] = data.labels, data.in_unit_range()
        logs = np.log2(np.maximum(np.arange(rows + 1), 1))
        self._fixed = as_tiles(values), data.levels > 0, labels, starts, (radius + RADIUS_SLACK) ** 2, certainty, logs
        self._shape = data.class_count, len(labels)

    def measures(self, masks: Bools) -> Doubles:
        """[subset, (dependency, entropy)]"""
        measures, counts = np.empty((len(masks), 2)), np.empty(self._shape, np.float32)
        measure_roughness(*self._fixed, masks, counts, measures)
        return measures

    def entropies(self, masks: Bools, runner: TaskRunner) -> Doubles:
        return in_batches(runner, self.measures, masks, self.cost)[:, 1]

    def entropies_flipped(self, mask: Bools, candidates: Bools, runner: TaskRunner) -> Doubles:
        """The entropy with each candidate column added or dropped; infinite for the other columns."""
        entropies, columns = np.full(len(mask), np.inf), np.flatnonzero(candidates)
        entropies[columns] = self.entropies(mask ^ single_flips(columns, len(mask)), runner)
        return entropies

    def class_counts(self, mask: Bools) -> Singles:
        """[class, row]: how many rows of each class are a row's neighbours, itself included."""
        counts = np.empty(self._shape, np.float32)
        measure_roughness(*self._fixed, mask[None], counts, np.empty((1, 2)))
        return counts[:, self._indices]


class RoughSetScorer(Scorer):
    """The whale paper's weights: 0.6 on dependency, 0.3 on information kept, 0.1 on the share of columns left out."""

    def __init__(self, data: Prepared, radius: float, settings: Settings, runner: TaskRunner) -> None:
        self.neighbourhoods = Neighbourhoods(data, radius, settings["certainty"])
        self._exact, self._runner = settings["shortfall"] == "exact", runner.serial()
        self._one_hot = np.eye(data.class_count)[:, data.labels]
        width = self.neighbourhoods.width
        self.cost = self.neighbourhoods.cost * (width if self._exact else 1)
        none_and_all = np.array([[False], [True]]).repeat(width, axis=1)
        self.entropy_of_none, self.entropy_of_all = self.neighbourhoods.entropies(none_and_all, self._runner)

    def __call__(self, masks: Bools) -> Doubles:
        dependency, entropy = self.neighbourhoods.measures(masks).T
        lowest = self.entropy_of_all
        if self._exact:
            lowest = np.array([self.neighbourhoods.entropies_flipped(row, ~row, self._runner).min() for row in masks])
        missing = np.clip((entropy - lowest) / max(self.entropy_of_none, 1e-300), 0, 1)
        return 0.6 * dependency + 0.3 * (1 - missing) + 0.1 * (1 - masks.mean(axis=1))

    def score_terms(self, masks: Bools) -> Doubles:
        """The negative Brier loss plus 1, of the classes of each row's other neighbours, smoothed by a prior."""
        prior = self._one_hot.mean(axis=1, keepdims=True)
        counts = np.array([self.neighbourhoods.class_counts(mask) for mask in masks]) - self._one_hot + prior
        return 1 - ((counts / counts.sum(axis=1, keepdims=True) - self._one_hot) ** 2).sum(axis=1)


def rough_set_scorer(task: Task) -> RoughSetScorer:
    return RoughSetScorer(task.data, task.settings["radius"] or USUAL_RADIUS, task.settings, TaskRunner(task.token))
