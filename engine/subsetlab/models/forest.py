"""The random forest and the single tree.

The kernel routes rows through a tree as it grows it, and keeps no trees. So each prediction grows new ones.
"""

from subsetlab.arrays import Doubles
from subsetlab.data.sample import Prepared
from subsetlab.models.base import Model
from subsetlab.models.trees import Forest


class RandomForest(Model):
    name = "Random forest"

    def predict(self, data: Prepared) -> Doubles:
        generator, runner = self.options.generator, self.options.runner
        return Forest.of(self.training, runner, data.values).pruned_probabilities(generator, runner)


class DecisionTree(Model):
    name, most_rows = "Decision tree", 5000

    def predict(self, data: Prepared) -> Doubles:
        generator, runner = self.options.generator, self.options.runner
        return Forest.of(self.training, runner, data.values).single_tree(generator, runner)
