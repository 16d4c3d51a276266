"""The neighbourhood rough-set measures, and the fitness that is made of them."""

import numpy as np

from subsetlab.arrays import Bools, Doubles, Singles
from subsetlab.data.sample import Prepared, category_offsets
from subsetlab.kernels.distances import STRIDE, as_tiles
from subsetlab.kernels.rough_sets import measure_roughness
from subsetlab.kernels.vectors import LANES
from subsetlab.parameters import Settings
from subsetlab.scoring.base import Scorer, Task, check_pair_cost
from subsetlab.scoring.objective import in_batches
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
        sizes, by_class = np.bincount(data.labels, minlength=data.class_count), np.argsort(data.labels, kind="stable")
        starts = category_offsets(sizes + -sizes % STRIDE)
        self._indices = np.empty(rows, np.int64)
        self._indices[by_class] = np.arange(rows) + np.repeat(starts[:-1] - category_offsets(sizes)[:-1], sizes)
        labels = np.full(starts[-1] + -starts[-1] % LANES, np.nan, np.float32)
        values = np.zeros((self.width, len(labels)), np.float32)
        labels[self._indices], values[:, self._indices] = data.labels, data.in_unit_range()
        logs = np.log2(np.maximum(np.arange(rows + 1), 1))
        self._fixed = as_tiles(values), data.levels > 0, labels, starts, (radius + RADIUS_SLACK) ** 2, certainty, logs
        self._shape = data.class_count, len(labels)

    def measures(self, masks: Bools) -> Doubles:
        """[subset, (dependency, entropy)]"""
        return self._measure(masks)[0]

    def entropies(self, masks: Bools, runner: TaskRunner) -> Doubles:
        return in_batches(runner, self.measures, masks, self.cost)[:, 1]

    def class_counts(self, mask: Bools) -> Singles:
        """[class, row]: how many rows of each class are a row's neighbours, itself included."""
        return self._measure(mask[None])[1][:, self._indices]

    def _measure(self, masks: Bools) -> tuple[Doubles, Singles]:
        measures, counts = np.empty((len(masks), 2)), np.empty(self._shape, np.float32)
        measure_roughness(*self._fixed, masks, counts, measures)
        return measures, counts


class RoughSetScorer(Scorer):
    """0.6 × dependency + 0.3 × (1 - what other columns could still add) + 0.1 × the share of columns left out."""

    def __init__(self, data: Prepared, radius: float, settings: Settings, runner: TaskRunner) -> None:
        self.neighbourhoods = Neighbourhoods(data, radius, settings["certainty"])
        self._exact, self._runner = settings["shortfall"] == "exact", runner.serial()
        self._own = np.eye(data.class_count)[:, data.labels]
        width = self.neighbourhoods.width
        self.cost = self.neighbourhoods.cost * (width if self._exact else 1)
        none_and_all = np.array([[False], [True]]).repeat(width, axis=1)
        self.entropy_of_none, self.entropy_of_all = self.neighbourhoods.entropies(none_and_all, self._runner)

    def __call__(self, masks: Bools) -> Doubles:
        dependency, entropy = self.neighbourhoods.measures(masks).T
        reachable = np.array([*map(self._lowest_entropy_beside, masks)]) if self._exact else self.entropy_of_all
        missing = np.clip((entropy - reachable) / max(self.entropy_of_none, 1e-300), 0, 1)
        return 0.6 * dependency + 0.3 * (1 - missing) + 0.1 * (1 - masks.mean(axis=1))

    def negative_brier(self, masks: Bools) -> Doubles:
        """From the classes of each row's other neighbours, and one more that has the classes' overall shares."""
        overall = self._own.mean(axis=1, keepdims=True)
        votes = np.array([self.neighbourhoods.class_counts(mask) for mask in masks]) - self._own + overall
        return 1 - ((votes / votes.sum(axis=1, keepdims=True) - self._own) ** 2).sum(axis=1)

    def _lowest_entropy_beside(self, mask: Bools) -> float:
        larger = mask | np.eye(len(mask), dtype=bool)[~mask]
        return float(self.neighbourhoods.entropies(larger, self._runner).min(initial=np.inf))


def rough_set_scorer(task: Task) -> RoughSetScorer:
    return RoughSetScorer(task.data, task.settings["radius"] or USUAL_RADIUS, task.settings, TaskRunner(task.token))
