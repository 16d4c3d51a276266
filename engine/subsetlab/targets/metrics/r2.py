"""R², the coefficient of determination."""

import numpy as np

from subsetlab.arrays import Doubles
from subsetlab.targets.metrics.asymptotic import Asymptotic
from subsetlab.targets.predictions import Predictions

# On the log scale, an interval this wide already says that nothing is known.
_WIDEST = 5.0


class RSquared(Asymptotic):
    id = key = "r2"
    name = "R²"
    meaning = "is the share of the target's variation that is explained"
    targets, reads_outputs = ("number",), False

    def score(self, predictions: Predictions) -> float:
        return 1 - float(_squares(predictions)[0].mean())

    def baseline(self, guesses: Predictions) -> float:
        """R² is measured against the best constant."""
        return 0.0

    def influence(self, predictions: Predictions) -> Doubles:
        errors, deviations = _squares(predictions)
        return (errors.mean() * deviations - errors) / len(errors)

    def interval(self, predictions: Predictions) -> tuple[float, float]:
        """Symmetric in the log of the unexplained share, whose distribution is closer to normal."""
        unexplained = 1 - self.score(predictions)
        factor = float(np.exp(min(self.margin(predictions) / max(unexplained, 1e-300), _WIDEST)))
        return 1 - unexplained * factor, 1 - unexplained / factor


def _squares(predictions: Predictions) -> tuple[Doubles, Doubles]:
    """The squared errors and squared deviations, over the variance. A constant has none to explain: both are 1."""
    deviations = predictions.actual - predictions.actual.mean()
    if (unit := np.ptp(predictions.actual)) == 0:
        return np.ones(len(deviations)), np.ones(len(deviations))
    spread = unit * (deviations / unit).std()
    return ((predictions.actual - predictions.predicted) / spread) ** 2, (deviations / spread) ** 2
