"""What every metric offers."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np
from scipy.special import ndtri

from subsetlab.arrays import Doubles
from subsetlab.phrases import percent
from subsetlab.targets.base import Target
from subsetlab.targets.metrics.variance import between_fold_variance, design_effect, fold_dependence, wilson_interval
from subsetlab.targets.predictions import Predictions

#: The verdict is a signal at or below this p-value.
SIGNAL_LEVEL = 0.01


class Metric(ABC):
    """A score of predictions."""

    #: Its value of the setting 'metric', and its name in a sentence.
    id: ClassVar[str]
    name: ClassVar[str]
    #: Completes "..., which", for a reader who does not know the name.
    meaning: ClassVar[str]
    targets: ClassVar[tuple[str, ...]] = ("classes",)
    #: Whether it needs `Predictions.outputs`. They take memory, so most are dropped unless some metric does.
    reads_outputs: ClassVar[bool] = True
    higher_is_better: ClassVar[bool] = True
    #: Whether it is shown as a percentage.
    is_share: ClassVar[bool] = True
    #: Whether it has the target's units, and so cannot be compared between data sets.
    in_target_units: ClassVar[bool] = False
    #: Whether it is a value of the setting 'metric'. The others are only reported.
    can_be_aimed_for: ClassVar[bool] = True

    @property
    def key(self) -> str:
        """Its name in JSON and CSV."""
        return self.name.replace(" ", "_")

    @property
    def title(self) -> str:
        return self.name[0].upper() + self.name[1:]

    def suits(self, target: Target) -> bool:
        return target.kind in self.targets

    def show(self, value: float) -> str:
        return (percent(value) if self.is_share else f"{value:.3f}").replace("-", "−")

    def weighted(self, target: Target) -> Target:
        """The target with the row weights under which searches and models do best on this metric."""
        return target

    @abstractmethod
    def score(self, predictions: Predictions) -> float: ...

    @abstractmethod
    def interval(self, predictions: Predictions) -> tuple[float, float]:
        """The score's 95% interval."""

    @abstractmethod
    def difference(self, predictions: Predictions, others: Predictions) -> tuple[float, float]:
        """How much better these are than other predictions of the same rows, and the 95% margin of that."""

    def baseline(self, guesses: Predictions) -> float:
        """The score of guessing, from predictions that are the target's prior."""
        return self.score(guesses)

    def p_value(self, predictions: Predictions, generator: np.random.Generator) -> float:
        """The one-sided p-value of the score against chance. Only a target's verdict metric is asked."""
        raise NotImplementedError


class RowMean(Metric):
    """The mean of a score from 0 to 1 for each row."""

    @abstractmethod
    def row_scores(self, predictions: Predictions) -> Doubles: ...

    def score(self, predictions: Predictions) -> float:
        return float(self.row_scores(predictions).mean())

    def interval(self, predictions: Predictions) -> tuple[float, float]:
        """Wilson's interval, widened for groups of rows and for the dependence between folds."""
        share, residuals = self.score(predictions), self._residuals(predictions)
        effect = design_effect(residuals, predictions.groups, 0.975)
        inflation = fold_dependence(predictions) + between_fold_variance(residuals, predictions.fold_sizes, effect)
        return wilson_interval(share, ndtri(0.975) ** 2 * (effect / self._effective_rows(predictions) * inflation))

    def difference(self, predictions: Predictions, others: Predictions) -> tuple[float, float]:
        weights = self._row_weights(predictions)
        gains = (self.row_scores(predictions) - self.row_scores(others)) * weights
        units = gains if predictions.groups is None else np.bincount(predictions.groups, gains)
        # One more disagreement is assumed, so that a few rows that happen to agree do not look certain.
        return float(gains.sum()), float(ndtri(0.975) * np.sqrt(units.var() * len(units) + weights.max() ** 2))

    def _row_weights(self, predictions: Predictions) -> Doubles:
        return np.full(len(predictions.rows), 1 / len(predictions.rows))

    def _effective_rows(self, predictions: Predictions) -> float:
        return len(predictions.rows)

    def _residuals(self, predictions: Predictions) -> Doubles:
        return self.row_scores(predictions) - self.score(predictions)
