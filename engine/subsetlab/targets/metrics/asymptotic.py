"""Metrics whose variance comes from each row's influence on the score: the delta method."""

from abc import abstractmethod

import numpy as np
from scipy.special import stdtrit

from subsetlab.arrays import Doubles
from subsetlab.targets.metrics.base import Metric
from subsetlab.targets.metrics.variance import between_fold_variance, design_effect, fold_dependence
from subsetlab.targets.predictions import Predictions

_FEWEST_DEGREES = 3


class Asymptotic(Metric):
    @abstractmethod
    def influence(self, predictions: Predictions) -> Doubles:
        """Each row's part in the score's sampling error. They add up to zero."""

    def margin(self, predictions: Predictions) -> float:
        """Half the 95% interval, widened for groups of rows and for the dependence between folds."""
        influence, unit = _scaled(self.influence(predictions))
        effect = design_effect(influence, predictions.groups, 0.975)
        inflation = fold_dependence(predictions) + between_fold_variance(influence, predictions.fold_sizes, effect)
        return unit * _margin(influence) * float(np.sqrt(effect * inflation))

    def difference(self, predictions: Predictions, others: Predictions) -> tuple[float, float]:
        gains, unit = _scaled(self.influence(predictions) - self.influence(others))
        gains = gains if predictions.groups is None else np.bincount(predictions.groups, gains).astype(float)
        gain = self.score(predictions) - self.score(others)
        return gain if self.higher_is_better else -gain, unit * _margin(gains)


def _scaled(influence: Doubles) -> tuple[Doubles, float]:
    """In a unit in which fourth powers neither overflow nor vanish, and that unit."""
    unit = float(np.abs(influence).max()) or 1.0
    return influence / unit, unit


def _margin(influence: Doubles) -> float:
    """Student's t with Satterthwaite's degrees of freedom: few, where a few rows make most of the variance."""
    variance = float((influence**2).sum())
    degrees = variance**2 / max(float((influence**4).sum()), 1e-300)
    return float(stdtrit(max(degrees, _FEWEST_DEGREES), 0.975) * np.sqrt(variance))


def midranks(values: Doubles) -> Doubles:
    """Ranks from 0, with the mean rank for equal values."""
    _, indices, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - (counts + 1) / 2)[indices]
