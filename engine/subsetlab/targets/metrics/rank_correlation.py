"""Spearman's rank correlation. No tail or wild value can sway it, so it gives the verdict on a number."""

import numpy as np
from scipy.special import ndtr

from subsetlab.arrays import Doubles
from subsetlab.targets.metrics.asymptotic import Asymptotic, midranks
from subsetlab.targets.metrics.base import SIGNAL_LEVEL
from subsetlab.targets.metrics.variance import design_effect, fold_dependence
from subsetlab.targets.predictions import Predictions


class RankCorrelation(Asymptotic):
    id, name = "rank", "rank correlation"
    meaning = "measures how well the rows are put in order"
    targets, reads_outputs, is_share = ("number",), False, False

    def score(self, predictions: Predictions) -> float:
        return float(np.clip((_z_ranks(predictions.actual) * _z_ranks(predictions.predicted)).mean(), -1, 1))

    def baseline(self, guesses: Predictions) -> float:
        return 0.0

    def influence(self, predictions: Predictions) -> Doubles:
        actual, predicted = _z_ranks(predictions.actual), _z_ranks(predictions.predicted)
        products = actual * predicted
        return (products - products.mean() * (actual**2 + predicted**2) / 2) / len(products)

    def interval(self, predictions: Predictions) -> tuple[float, float]:
        """Symmetric in Fisher's z."""
        score = self.score(predictions)
        if abs(score) > 1 - 1e-12:
            return score, score
        reach = self.margin(predictions) / (1 - score**2)
        return float(np.tanh(np.arctanh(score) - reach)), float(np.tanh(np.arctanh(score) + reach))

    def p_value(self, predictions: Predictions, generator: np.random.Generator) -> float:
        """Rows are ranked within each fold, so that a target that drifts from fold to fold is no signal."""
        ends = np.cumsum(predictions.fold_sizes[:-1], dtype=np.int64)
        actual, predicted = (
            np.concatenate([_z_ranks(part) for part in np.split(each, ends)])
            for each in (predictions.actual, predictions.predicted)
        )
        products = actual * predicted
        effect = design_effect(products - products.mean(), predictions.groups, 1 - SIGNAL_LEVEL)
        variance = (actual**2).sum() * (predicted**2).mean() * fold_dependence(predictions) * effect
        return float(ndtr(-products.sum() / np.sqrt(variance))) if variance else 1.0


def _z_ranks(values: Doubles) -> Doubles:
    ranks = midranks(values) - (len(values) - 1) / 2
    return ranks / (ranks.std() or 1.0)
