"""The random forest and the single tree.

The kernel routes rows through a tree as it grows it. So these keep no trees, and each prediction grows new ones.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from subsetlab.arrays import Doubles, Ints
from subsetlab.data.sample import Prepared
from subsetlab.models.base import Model, ModelOptions
from subsetlab.models.trees import QUICK_TREES, TREES, Forest
from subsetlab.targets.quantity import Quantity
from subsetlab.tasks import TaskRunner

# On more rows than this, a forest that is fitted dozens of times gets fewer trees.
_FEW_ROWS = 200


def _forest(training: Prepared, queries: Prepared, runner: TaskRunner) -> Forest:
    """One that predicts a number in its own units."""
    forest, target = Forest.of(training, runner, queries.values), training.target
    return replace(forest, numbers=target.winsorised) if isinstance(target, Quantity) else forest


class RandomForest(Model):
    name, targets = "Random forest", ("classes", "number")

    def predict(self, data: Prepared) -> Doubles:
        generator, runner = self.options.generator, self.options.runner
        return _forest(self.training, data, runner).pruned(generator, runner).outputs

    @classmethod
    def refitter(cls, training: Prepared, test: Prepared, options: ModelOptions) -> Callable[[Ints], Doubles]:
        """The rows are binned once."""
        forest, seed = _forest(training, test, options.runner), options.generator.integers(2**63)
        trees = TREES if training.row_count <= _FEW_ROWS else QUICK_TREES
        return lambda columns: (
            forest.select_columns(columns).pruned(np.random.default_rng(seed), options.runner, trees).outputs
        )


class DecisionTree(Model):
    name, targets, max_rows = "Decision tree", ("classes", "number"), 5000

    def predict(self, data: Prepared) -> Doubles:
        generator, runner = self.options.generator, self.options.runner
        return _forest(self.training, data, runner).single_tree(generator, runner)
