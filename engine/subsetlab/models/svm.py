"""scikit-learn's default support vector machine. The RBF kernel comes from matrix products: far quicker when wide."""

from collections.abc import Callable

import numpy as np
from scipy.special import softmax

from subsetlab.arrays import Doubles
from subsetlab.data.sample import Prepared
from subsetlab.models.base import Model, ModelOptions
from subsetlab.models.knn import map_distances


class SupportVectorMachine(Model):
    name, max_rows = "SVM", 2000
    targets = ("classes", "number")

    def __init__(self, training: Prepared, options: ModelOptions) -> None:
        from sklearn.svm import SVC, SVR  # slow to import

        super().__init__(training, options)
        self._points = points = training.points()
        self._gamma = 1 / max(points.shape[1] * points.var(), 1e-12) if points.size else 1.0
        if training.predicts_number:  # its default margin and penalty suit z-scores
            values = training.quantity.winsorised
            self._mean, self._deviation = values.mean(), values.std() or 1.0
            self._svm, targets = SVR(kernel="precomputed"), (values - self._mean) / self._deviation
        else:
            weights = "balanced" if training.target.balanced else None
            self._svm, targets = SVC(kernel="precomputed", class_weight=weights), training.labels
        if training.predicts_number or np.ptp(targets) > 0:
            self._svm.fit(map_distances(self._kernel, points, points, options.runner), targets)

    def predict(self, data: Prepared) -> Doubles:
        if self.training.predicts_number:
            return self._mean + self._deviation * self._apply(self._svm.predict, data)
        if np.ptp(self.training.labels) == 0:
            return self._for_all_classes(np.ones((data.row_count, 1)), self.training.labels[:1])
        margins = self._apply(self._svm.decision_function, data)
        margins = np.column_stack([-margins, margins]) if margins.ndim == 1 else margins
        return self._for_all_classes(softmax(margins, axis=1), self._svm.classes_)

    def _kernel(self, distances: Doubles) -> Doubles:
        distances *= -self._gamma
        return np.exp(distances, out=distances)

    def _apply(self, method: Callable[[Doubles], Doubles], data: Prepared) -> Doubles:
        return map_distances(lambda each: method(self._kernel(each)), data.points(), self._points, self.options.runner)
