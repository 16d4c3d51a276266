"""scikit-learn's tree and forest, for use as scorers. They are slow to import, so that waits for the first fit."""

from subsetlab.arrays import Doubles
from subsetlab.data.sample import Prepared
from subsetlab.models.base import Model, ModelOptions


class ScikitTree(Model):
    def __init__(self, training: Prepared, options: ModelOptions) -> None:
        super().__init__(training, options)
        weights, seed = "balanced" if training.target.balanced else None, options.generator.integers(2**31)
        self._fitted = self._estimator()(class_weight=weights, random_state=seed)
        self._fitted.fit(training.values.T, training.labels)

    def predict(self, data: Prepared) -> Doubles:
        return self._for_all_classes(self._fitted.predict_proba(data.values.T), self._fitted.classes_)

    def _estimator(self) -> type:
        from sklearn.tree import DecisionTreeClassifier

        return DecisionTreeClassifier


class ScikitForest(ScikitTree):
    def _estimator(self) -> type:
        from sklearn.ensemble import RandomForestClassifier

        return RandomForestClassifier
