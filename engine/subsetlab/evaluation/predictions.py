"""How far to trust a set of held-out predictions."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtrit

from subsetlab.arrays import Doubles, Ints

SIGNAL_LEVEL = 0.01
#: Cross-validated predictions are not independent: each row helps to predict the rows that helped to predict it.
#: That can double the variance of the score. benchmarks/calibration.py checks this allowance.
_DEPENDENCE = 2.0
_SIMULATIONS = 20_000


@dataclass(frozen=True)
class Predictions:
    labels: Ints
    predicted: Ints
    #: Where rows come in groups, the group is the unit of evidence.
    groups: Ints | None = None
    #: The rows in each fold, in order. A lone fold's rows did not help to predict each other.
    fold_sizes: tuple[int, ...] = ()

    @property
    def hits(self) -> Doubles:
        return (self.labels == self.predicted).astype(float)

    @property
    def accuracy(self) -> float:
        return float(self.hits.mean())

    @property
    def balanced_accuracy(self) -> float:
        return min(float((self.hits * self._class_weights).sum()), 1.0)

    def score(self, balanced: bool) -> float:
        return self.balanced_accuracy if balanced else self.accuracy

    @property
    def _class_weights(self) -> Doubles:
        counts = np.bincount(self.labels)
        return 1 / (np.count_nonzero(counts) * counts[self.labels])

    @property
    def _balanced_residuals(self) -> Doubles:
        recall = np.bincount(self.labels, self.hits) / np.maximum(np.bincount(self.labels), 1)
        return (self.hits - recall[self.labels]) * self._class_weights

    def interval(self, balanced: bool = False) -> tuple[float, float]:
        """A 95% Wilson interval, on the number of independent rows that these are worth."""
        if balanced:
            share, rows, residuals = (
                self.balanced_accuracy,
                1 / (self._class_weights**2).sum(),
                self._balanced_residuals,
            )
        else:
            share, rows, residuals = self.accuracy, len(self.labels), self.hits - self.accuracy
        effect = self._group_effect(residuals, 0.975)
        variance = (
            effect / rows * (1 if len(self.fold_sizes) == 1 else _DEPENDENCE + self._unevenness(residuals, effect))
        )
        pull = ndtri(0.975) ** 2 * variance
        centre, reach = (share + pull / 2) / (1 + pull), np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
        return float(np.clip(centre - reach, 0, share)), float(np.clip(centre + reach, share, 1))

    def lead_over(self, other: "Predictions", balanced: bool) -> tuple[float, float]:
        """How much better these are than other predictions of the same rows, and the 95% margin of that."""
        weights = self._class_weights if balanced else np.full(len(self.labels), 1 / len(self.labels))
        gains = (self.hits - other.hits) * weights
        units = gains if self.groups is None else np.bincount(self.groups, gains)
        # One more disagreement is assumed, so that a few rows that happen to agree do not look certain.
        return float(gains.sum()), float(ndtri(0.975) * np.sqrt(units.var() * len(units) + weights.max() ** 2))

    def p_value(self, generator: np.random.Generator) -> float:
        """The one-sided p-value of the balanced accuracy, against guesses made with the same frequencies.

        The null is simulated, because with a small class it is far from normal.
        """
        counts = np.bincount(self.labels)
        present = np.flatnonzero(counts)
        guessed = np.bincount(self.predicted, minlength=len(counts))[present] / len(self.labels)
        lucky = (generator.binomial(counts[present], guessed, (_SIMULATIONS, len(present))) / counts[present]).mean(
            axis=1
        )

        dependence = 1 if len(self.fold_sizes) == 1 else _DEPENDENCE
        widening = np.sqrt(dependence * self._group_effect(self._balanced_residuals, 1 - SIGNAL_LEVEL))
        chance = 1 / len(present)
        as_good = lucky - chance >= (self.balanced_accuracy - chance) / widening - 1e-12
        return float((1 + as_good.sum()) / (1 + _SIMULATIONS))

    def _unevenness(self, residuals: Doubles, group_effect: float) -> float:
        """The variance to add because the answer's own search may have fared better or worse than the folds' did.

        It is half of the folds' variance beyond what their rows explain, as a multiple of that of the pooled score.
        """
        sizes, expected = np.array(self.fold_sizes), group_effect * (residuals**2).mean()
        if len(sizes) < 2 or expected < 1e-24:
            return 0.0
        means = np.add.reduceat(residuals, np.cumsum(sizes) - sizes) / sizes
        return float(max(means.var(ddof=1) / expected - (1 / sizes).mean(), 0) * len(residuals) / 2)

    def _group_effect(self, residuals: Doubles, level: float) -> float:
        """How many times the variance is greater than for independent rows, allowing for few groups."""
        if self.groups is None:
            return 1.0
        _, groups, sizes = np.unique(self.groups, return_inverse=True, return_counts=True)
        if len(sizes) == 1:  # one group shows nothing of how groups vary
            return float(len(groups))
        squares = (residuals**2).sum()
        if squares > 1e-24:
            effect = (np.bincount(groups, residuals) ** 2).sum() / squares * len(sizes) / (len(sizes) - 1)
        else:  # no spread to learn from, so count each group as one row
            effect = (sizes**2).sum() / len(groups)
        return float(max(effect, 1.0) * (stdtrit(len(sizes) - 1, level) / ndtri(level)) ** 2)
