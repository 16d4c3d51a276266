"""The registry of the models that test a subset on held-out rows. Settings and JSON call them judges."""

from subsetlab.models import bayes, forest, knn, svm
from subsetlab.models.base import Model

MODELS: dict[str, type[Model]] = {
    "knn": knn.NearestNeighbours,
    "bayes": bayes.NaiveBayes,
    "svm": svm.SupportVectorMachine,
    "tree": forest.DecisionTree,
    "forest": forest.RandomForest,
}
#: The model whose held-out score is a run's headline.
HEADLINE_MODEL = "forest"
