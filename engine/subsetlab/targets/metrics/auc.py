"""The area under the ROC curve, with DeLong's variance."""

import numpy as np
from scipy.special import ndtri

from subsetlab.arrays import Doubles
from subsetlab.targets.base import Target
from subsetlab.targets.metrics.asymptotic import Asymptotic, midranks
from subsetlab.targets.metrics.variance import wilson_interval
from subsetlab.targets.predictions import Predictions


class AreaUnderRoc(Asymptotic):
    id = key = "auc"
    name = "AUC"
    meaning = "is the chance that a row of one class is ranked above a row of the other"
    is_share = can_be_aimed_for = False

    def suits(self, target: Target) -> bool:
        return super().suits(target) and len(target.stratum_names) == 2

    def score(self, predictions: Predictions) -> float:
        placements = _placements(predictions)
        return float(placements[predictions.actual == predictions.actual[0]].mean())

    def baseline(self, guesses: Predictions) -> float:
        return 0.5

    def influence(self, predictions: Predictions) -> Doubles:
        placements, sizes = _placements(predictions), np.bincount(predictions.actual)[predictions.actual]
        return (placements - placements[predictions.actual == predictions.actual[0]].mean()) / sizes

    def interval(self, predictions: Predictions) -> tuple[float, float]:
        """Wilson's interval. Where the classes do not overlap there is no variance, and the smaller class sets it."""
        area = self.score(predictions)
        if margin := self.margin(predictions):
            return wilson_interval(area, margin**2 / (area * (1 - area)))
        return wilson_interval(area, ndtri(0.975) ** 2 / max(np.bincount(predictions.actual, minlength=2).min(), 1))


def _placements(predictions: Predictions) -> Doubles:
    """For each row, the share of the other class's rows that are on the right side of it. A tie counts half."""
    assert predictions.outputs is not None
    second, scores = predictions.actual == 1, predictions.outputs[:, 1]
    if second.all() or not second.any():
        return np.full(len(scores), 0.5)
    placements = midranks(scores)
    placements[second] = (placements[second] - midranks(scores[second])) / (~second).sum()
    placements[~second] = 1 - (placements[~second] - midranks(scores[~second])) / second.sum()
    return placements
