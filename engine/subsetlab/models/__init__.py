"""The registry of the models that test a subset on held-out rows. Settings and JSON call them judges."""

from subsetlab.models import bayes, forest, knn, svm
from subsetlab.models.base import Model
from subsetlab.models.blend import model as blend

MODELS: dict[str, type[Model]] = {
    "knn": knn.NearestNeighbours,
    "bayes": bayes.NaiveBayes,
    "svm": svm.SupportVectorMachine,
    "tree": forest.DecisionTree,
    "forest": forest.RandomForest,
    "boosting": blend.BoostedTrees,
    "linear": blend.AdditiveModel,
    "blend": blend.Blend,
}
