"""How much more a held-out score varies than it would on independent rows."""

import numpy as np
from scipy.special import ndtri, stdtrit

from subsetlab.arrays import Doubles, Ints
from subsetlab.targets.predictions import Predictions

#: Cross-validated predictions are not independent: each row helps to predict the rows that helped to predict it.
#: That can double the variance of the score. benchmarks/calibration.py checks this allowance.
_DEPENDENCE = 2.0


def wilson_interval(share: float, pull: float) -> tuple[float, float]:
    """`pull` is z² over the effective number of rows."""
    centre, reach = (share + pull / 2) / (1 + pull), np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return float(np.clip(centre - reach, 0, share)), float(np.clip(centre + reach, share, 1))


def fold_dependence(predictions: Predictions) -> float:
    """A factor on the variance. The rows of a single fold did not help to predict each other."""
    return 1 if len(predictions.fold_sizes) == 1 else _DEPENDENCE


def between_fold_variance(residuals: Doubles, fold_sizes: tuple[int, ...], effect: float) -> float:
    """The variance to add because the search on all rows may have fared better or worse than the folds' searches.

    It is half of the folds' variance beyond what their rows explain, as a multiple of that of the pooled score.
    """
    sizes, expected = np.array(fold_sizes), effect * (residuals**2).mean()
    if len(sizes) < 2 or expected < 1e-24:
        return 0.0
    means = np.add.reduceat(residuals, np.cumsum(sizes) - sizes) / sizes
    return float(max(means.var(ddof=1) / expected - (1 / sizes).mean(), 0) * len(residuals) / 2)


def design_effect(residuals: Doubles, groups: Ints | None, level: float) -> float:
    """The cluster-robust variance over that of independent rows, with Student's t at `level` for few groups."""
    if groups is None:
        return 1.0
    _, groups, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    if len(sizes) == 1:  # one group shows nothing of how groups vary
        return float(len(groups))
    squares = (residuals**2).sum()
    if squares > 1e-24:
        effect = (np.bincount(groups, residuals) ** 2).sum() / squares * len(sizes) / (len(sizes) - 1)
    else:  # no spread to learn from, so count each group as one row
        effect = (sizes**2).sum() / len(groups)
    return float(max(effect, 1.0) * (stdtrit(len(sizes) - 1, level) / ndtri(level)) ** 2)
