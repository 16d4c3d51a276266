"""scikit-learn's tree and forest, for use as scorers. They are slow to import, so that waits for the first fit."""

from subsetlab.arrays import Doubles
from subsetlab.data.sample import Prepared
from subsetlab.models.base import Model, ModelOptions


class ScikitTree(Model):
    targets = ("classes", "number")

    def __init__(self, training: Prepared, options: ModelOptions) -> None:
        super().__init__(training, options)
        (classifier, regressor), seed = self._estimators(), options.generator.integers(2**31)
        if training.predicts_number:
            self._fitted = regressor(random_state=seed).fit(training.values.T, training.quantity.winsorised)
        else:
            weights = "balanced" if training.target.balanced else None
            self._fitted = classifier(class_weight=weights, random_state=seed).fit(training.values.T, training.labels)

    def predict(self, data: Prepared) -> Doubles:
        if self.training.predicts_number:
            return self._fitted.predict(data.values.T)
        return self._for_all_classes(self._fitted.predict_proba(data.values.T), self._fitted.classes_)

    def _estimators(self) -> tuple[type, type]:
        from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

        return DecisionTreeClassifier, DecisionTreeRegressor


class ScikitForest(ScikitTree):
    def _estimators(self) -> tuple[type, type]:
        from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

        return RandomForestClassifier, RandomForestRegressor
