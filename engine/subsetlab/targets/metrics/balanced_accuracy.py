"""Balanced accuracy: the mean of the classes' recalls."""

from dataclasses import replace

import numpy as np

from subsetlab.arrays import Doubles
from subsetlab.targets.base import Target
from subsetlab.targets.metrics.accuracy import Accuracy
from subsetlab.targets.metrics.base import SIGNAL_LEVEL
from subsetlab.targets.metrics.variance import design_effect, fold_dependence
from subsetlab.targets.predictions import Predictions

_SIMULATIONS = 20_000


class BalancedAccuracy(Accuracy):
    id, name = "balanced", "balanced accuracy"
    meaning = "counts every class equally"

    def weighted(self, target: Target) -> Target:
        return replace(target, balanced=True)

    def score(self, predictions: Predictions) -> float:
        return min(float((self.row_scores(predictions) * self._row_weights(predictions)).sum()), 1.0)

    def baseline(self, guesses: Predictions) -> float:
        """Every guess is expected to score the same."""
        return 1 / len(np.unique(guesses.actual))

    def p_value(self, predictions: Predictions, generator: np.random.Generator) -> float:
        """Against guesses of the same frequencies, simulated: with a small class that null is far from normal."""
        counts = np.bincount(predictions.actual)
        present = np.flatnonzero(counts)
        guessed = np.bincount(predictions.predicted, minlength=len(counts))[present] / len(predictions.rows)
        hits = generator.binomial(counts[present], guessed, (_SIMULATIONS, len(present)))
        effect = design_effect(self._residuals(predictions), predictions.groups, 1 - SIGNAL_LEVEL)
        chance = self.baseline(predictions)
        excess = (self.score(predictions) - chance) / np.sqrt(fold_dependence(predictions) * effect)
        as_good = (hits / counts[present]).mean(axis=1) - chance >= excess - 1e-12
        return float((1 + as_good.sum()) / (1 + _SIMULATIONS))

    def _row_weights(self, predictions: Predictions) -> Doubles:
        counts = np.bincount(predictions.actual)
        return 1 / (np.count_nonzero(counts) * counts[predictions.actual])

    def _effective_rows(self, predictions: Predictions) -> float:
        return 1 / (self._row_weights(predictions) ** 2).sum()

    def _residuals(self, predictions: Predictions) -> Doubles:
        labels, hits = predictions.actual, self.row_scores(predictions)
        recall = np.bincount(labels, hits) / np.maximum(np.bincount(labels), 1)
        return (hits - recall[labels]) * self._row_weights(predictions)
