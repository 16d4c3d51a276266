"""The mean absolute error."""

import numpy as np

from subsetlab.arrays import Doubles
from subsetlab.phrases import amount
from subsetlab.targets.metrics.asymptotic import Asymptotic
from subsetlab.targets.predictions import Predictions


class MeanAbsoluteError(Asymptotic):
    id = key = "mae"
    name = "mean absolute error"
    meaning = "is how far off a prediction typically is"
    targets, reads_outputs = ("number",), False
    higher_is_better = is_share = can_be_aimed_for = False
    in_target_units = True

    def show(self, value: float) -> str:
        return amount(value)

    def score(self, predictions: Predictions) -> float:
        return float(np.abs(predictions.actual - predictions.predicted).mean())

    def influence(self, predictions: Predictions) -> Doubles:
        errors = np.abs(predictions.actual - predictions.predicted)
        return (errors - errors.mean()) / len(errors)

    def interval(self, predictions: Predictions) -> tuple[float, float]:
        """Symmetric on the log scale."""
        error = self.score(predictions)
        factor = float(np.exp(self.margin(predictions) / error)) if error else 1.0
        return error / factor, error * factor
