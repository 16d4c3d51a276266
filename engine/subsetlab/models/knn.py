"""k nearest neighbours."""

from collections.abc import Callable

import numpy as np

from subsetlab.arrays import Doubles
from subsetlab.data.sample import Prepared
from subsetlab.models.base import Model
from subsetlab.tasks import TaskRunner

# Arithmetic between two checks for Stop.
_TASK_COST = 10**9


def map_distances(task: Callable[[Doubles], Doubles], queries: Doubles, points: Doubles, runner: TaskRunner) -> Doubles:
    """Apply a task to the [query, point] squared distances, a block of queries at a time."""

    norms = (points**2).sum(axis=1)

    def apply(block: Doubles) -> Doubles:
        distances = -2 * block @ points.T  # added to in place, since new arrays of this size take most of the time
        distances += (block**2).sum(axis=1)[:, None]
        distances += norms
        return task(distances)

    cost = len(queries) * len(points) * (queries.shape[1] + 200)
    return np.concatenate(runner.map(apply, np.array_split(queries, min(cost // _TASK_COST + 1, len(queries)))))


class NearestNeighbours(Model):
    name, max_rows = "Nearest neighbours", 5000
    targets = ("classes", "number")

    def predict(self, data: Prepared) -> Doubles:
        training = self.training
        count, numeric = min(self.options.neighbours, training.row_count), training.predicts_number
        outputs = training.quantity.winsorised if numeric else np.eye(training.class_count)[training.labels]

        def average(distances: Doubles) -> Doubles:
            return outputs[np.argpartition(distances, count - 1, axis=1)[:, :count]].mean(axis=1)

        return map_distances(average, data.points(), training.points(), self.options.runner)
