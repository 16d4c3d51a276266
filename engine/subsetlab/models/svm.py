"""scikit-learn's default support vector machine. The RBF kernel comes from matrix products: far quicker when wide."""

import numpy as np
from scipy.special import softmax

from subsetlab.arrays import Doubles
from subsetlab.data.sample import Prepared
from subsetlab.models.base import Model, ModelOptions
from subsetlab.models.knn import map_distances


class SupportVectorMachine(Model):
    name, max_rows = "SVM", 2000

    def __init__(self, training: Prepared, options: ModelOptions) -> None:
        from sklearn.svm import SVC  # slow to import

        super().__init__(training, options)
        self._points = points = training.points()
        self._gamma = 1 / max(points.shape[1] * points.var(), 1e-12) if points.size else 1.0
        self._svc = SVC(kernel="precomputed", class_weight="balanced" if training.target.balanced else None)
        if np.ptp(training.labels) > 0:
            self._svc.fit(map_distances(self._kernel, points, points, options.runner), training.labels)

    def predict(self, data: Prepared) -> Doubles:
        if np.ptp(self.training.labels) == 0:
            return self._for_all_classes(np.ones((data.row_count, 1)), self.training.labels[:1])
        margins = map_distances(self._margins, data.points(), self._points, self.options.runner)
        margins = np.column_stack([-margins, margins]) if margins.ndim == 1 else margins
        return self._for_all_classes(softmax(margins, axis=1), self._svc.classes_)

    def _kernel(self, distances: Doubles) -> Doubles:
        return np.exp(-self._gamma * distances)

    def _margins(self, distances: Doubles) -> Doubles:
        return self._svc.decision_function(self._kernel(distances))
