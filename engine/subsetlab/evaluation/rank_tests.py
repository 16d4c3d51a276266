"""Tests of several methods over several data sets, after Demšar (2006).

scipy.stats takes a third of a second to import, so it is imported on first use.
"""

from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, fdtrc, ndtr, ndtri

from subsetlab.arrays import Doubles

#: Means that are equal to this many decimals are ties.
DIGITS = 12
_MAX_EXACT = 50


class Friedman(NamedTuple):
    chi_square: float
    p_value: float
    #: Iman and Davenport's. It is infinite where every data set gives the same order.
    f: float
    f_p_value: float


class RankTests:
    def __init__(self, scores: Doubles, alpha: float) -> None:
        """Scores are [data set, method], and more is better. `alpha` is the level of the tests."""
        self.scores, self.alpha = scores, alpha
        self.sets, self.methods = scores.shape
        self.ranked, self.testable = self.methods > 1 and self.sets > 0, self.methods > 1 and self.sets > 1

    def significant(self, p_value: float) -> bool:
        """Never with too few data sets, where the approximate p-values are unreliable."""
        return bool(p_value <= self.alpha and self.sets >= fewest_sets(self.alpha))

    @cached_property
    def mean_ranks(self) -> Doubles:
        """1 is best."""
        return _ranks(-self.scores).mean(axis=0)

    @cached_property
    def wins(self) -> list[list[int]]:
        """[method][other method]: on how many data sets the first is better."""
        return [((own[:, None] - self.scores).round(DIGITS) > 0).sum(axis=0).tolist() for own in self.scores.T]

    @cached_property
    def friedman(self) -> Friedman:
        """Corrected for ties. SciPy's refuses two methods, and gives NaN where all are tied."""
        sets, freedom = self.sets, self.methods - 1
        centred = _ranks(-self.scores) - (self.methods + 1) / 2
        between, total = float((centred.sum(axis=0) ** 2).sum()) / sets, float((centred**2).sum())
        if total == 0:
            return Friedman(0.0, 1.0, 0.0, 1.0)
        chi_square = sets * freedom * between / total
        f = (sets - 1) * between / (total - between) if total - between > 1e-9 else np.inf
        return Friedman(
            chi_square, float(chdtrc(freedom, chi_square)), f, float(fdtrc(freedom, freedom * (sets - 1), f))
        )

    @property
    def nemenyi_difference(self) -> float:
        """Two mean ranks this far apart differ, where all pairs are compared."""
        return _critical_range(self.alpha, self.methods) / 2**0.5 * self._standard_error

    @property
    def bonferroni_dunn_difference(self) -> float:
        """The same, where one method that was named beforehand is compared with the others."""
        return float(ndtri(1 - self.alpha / (2 * (self.methods - 1)))) * self._standard_error

    @cached_property
    def nemenyi(self) -> Doubles:
        """[method, method] p-values. SciPy integrates once for each value, so equal gaps share a call."""
        from scipy.stats import studentized_range

        gaps, indices = np.unique(self._z_scores.round(DIGITS), return_inverse=True)
        return studentized_range.sf(gaps * 2**0.5, self.methods, np.inf)[indices]

    @cached_property
    def bonferroni_dunn(self) -> Doubles:
        """Each method's p-value against the first."""
        return np.minimum(2 * ndtr(-self._z_scores[0]) * (self.methods - 1), 1)

    @cached_property
    def wilcoxon_holm(self) -> Doubles:
        """[method, method] p-values, adjusted for the number of pairs."""
        firsts, seconds = np.triu_indices(self.methods, 1)
        table = np.ones((self.methods, self.methods))
        table[firsts, seconds] = table[seconds, firsts] = holm(wilcoxon(self.scores.T[firsts] - self.scores.T[seconds]))
        return table

    def signed_rank_sum(self, first: int, second: int) -> float:
        """Positive where Wilcoxon's test favours the first method."""
        differences = self.scores[:, first] - self.scores[:, second]
        return float(_ranks(np.abs(differences)) @ np.sign(differences))

    @property
    def _standard_error(self) -> float:
        """Of the difference of two mean ranks."""
        return float(np.sqrt(self.methods * (self.methods + 1) / (6 * self.sets)))

    @property
    def _z_scores(self) -> Doubles:
        return np.abs(self.mean_ranks[:, None] - self.mean_ranks) / self._standard_error


def _ranks(values: Doubles) -> Doubles:
    """Along the last axis. Ties share their mean."""
    from scipy.stats import rankdata

    return rankdata(values.round(DIGITS), axis=-1)


@cache
def _critical_range(alpha: float, methods: int) -> float:
    from scipy.stats import studentized_range

    return float(studentized_range.isf(alpha, methods, np.inf))


def wilcoxon(differences: Doubles) -> Doubles:
    """The signed-rank test's two-sided p-value for each row. Zeros are dropped. It is exact up to 50 differences."""
    from scipy import stats

    differences = differences.round(DIGITS)
    sizes, counts = np.sort(np.abs(differences)), np.count_nonzero(differences, axis=1)
    tied = ((np.diff(sizes) == 0) & (sizes[:, 1:] > 0)).any(axis=1)
    many, p_values = counts > _MAX_EXACT, np.ones(len(differences))
    for rows, method in ((many, "asymptotic"), (~many & ~tied & (counts > 0), "exact")):
        if rows.any():
            p_values[rows] = stats.wilcoxon(differences[rows], method=method, axis=1).pvalue
    if (rows := ~many & tied).any():
        ranks = _ranks(np.abs(differences[rows])) - (differences.shape[1] - counts[rows, None])  # zeros rank first
        p_values[rows] = [_exact_with_ties(each) for each in ranks * np.sign(differences[rows])]
    return p_values


def _exact_with_ties(signed_ranks: Doubles) -> float:
    """Counts the ways to reach each sum of ranks. With ties, SciPy either approximates or tries all 2ⁿ signs."""
    doubled = (2 * signed_ranks[signed_ranks != 0]).astype(np.int64)  # a shared rank may end in a half
    smaller = min(doubled[doubled > 0].sum(), -doubled[doubled < 0].sum())
    ways = np.zeros(smaller + 1)
    ways[0] = 1
    for rank in np.abs(doubled).tolist():
        ways[rank:] += ways[:-rank].copy()
    return min(float(2 * ways.sum() / 2.0 ** len(doubled)), 1.0)


def holm(p_values: Doubles) -> Doubles:
    order, adjusted = np.argsort(p_values), np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def efficiency(scores: Doubles) -> Doubles:
    """Sarin's ξ: each method's scores, scaled on each data set from the worst (0) to the best (1), and summed."""
    gains = (scores - scores.min(axis=1, keepdims=True)).round(DIGITS)
    spans = gains.max(axis=1, keepdims=True)
    return (gains / np.where(spans > 0, spans, 1)).sum(axis=0)


@cache
def fewest_sets(alpha: float) -> int:
    """With fewer data sets, even a method that wins on all of them may have done so by chance."""
    return int(np.ceil(np.log2(2 / alpha)))
