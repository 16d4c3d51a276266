"""The random forest and the single tree.

The kernel routes rows through a tree as it grows it, and keeps no trees. So each prediction grows new ones.
"""

from collections.abc import Callable

import numpy as np

from subsetlab.arrays import Doubles, Ints
from subsetlab.data.sample import Prepared
from subsetlab.models.base import Model, ModelOptions
from subsetlab.models.trees import QUICK_TREES, TREES, Forest

# On more rows than this, a forest that is fitted dozens of times gets fewer trees.
_FEW_ROWS = 200


class RandomForest(Model):
    name = "Random forest"

    def predict(self, data: Prepared) -> Doubles:
        generator, runner = self.options.generator, self.options.runner
        return Forest.of(self.training, runner, data.values).pruned_probabilities(generator, runner)

    @classmethod
    def refitter(cls, training: Prepared, test: Prepared, options: ModelOptions) -> Callable[[Ints], Doubles]:
        """The rows are binned once."""
        forest, seed = Forest.of(training, options.runner, test.values), options.generator.integers(2**63)
        trees = TREES if training.row_count <= _FEW_ROWS else QUICK_TREES
        return lambda columns: forest.select_columns(columns).pruned_probabilities(
            np.random.default_rng(seed), options.runner, trees
        )


class DecisionTree(Model):
    name, max_rows = "Decision tree", 5000

    def predict(self, data: Prepared) -> Doubles:
        generator, runner = self.options.generator, self.options.runner
        return Forest.of(self.training, runner, data.values).single_tree(generator, runner)
