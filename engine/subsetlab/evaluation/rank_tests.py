"""Tests of several methods over several data sets, after Demšar (2006). Scores are [data set, method]; more is better.

scipy.stats takes a second to import and enumerates permutations where ranks tie, which is too slow for tables that
are redrawn as cells arrive. The tests compare these with it.
"""

from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import chdtrc, fdtrc, ndtr, ndtri

from subsetlab.arrays import Doubles

#: Means that differ by less than rounding does are ties.
DIGITS = 12
_MOST_EXACT = 50


@dataclass(frozen=True)
class Friedman:
    chi_square: float
    p_value: float
    #: Iman and Davenport's. It is infinite where every data set gives the same order.
    f: float
    f_p_value: float


def efficiency(scores: Doubles) -> Doubles:
    """Sarin's ξ: the sum over data sets of each method's place between the worst (0) and the best (1)."""
    gains = (scores - scores.min(axis=1, keepdims=True)).round(DIGITS)
    spans = gains.max(axis=1, keepdims=True)
    return (gains / np.where(spans > 0, spans, 1)).sum(axis=0)


def ranks(scores: Doubles) -> Doubles:
    """1 is best; ties share their mean."""
    return pd.DataFrame(scores.round(DIGITS)).rank(axis=1, ascending=False).to_numpy()


def friedman(scores: Doubles) -> Friedman:
    """Corrected for ties."""
    sets, methods = scores.shape
    centred = ranks(scores) - (methods + 1) / 2
    between, total = float((centred.sum(axis=0) ** 2).sum()) / sets, float((centred**2).sum())
    if total == 0:
        return Friedman(0.0, 1.0, 0.0, 1.0)
    chi_square = sets * (methods - 1) * between / total
    f = (sets - 1) * between / (total - between) if total - between > 1e-9 else np.inf
    p_values = chdtrc(methods - 1, chi_square), fdtrc(methods - 1, (methods - 1) * (sets - 1), f)
    return Friedman(chi_square, float(p_values[0]), f, float(p_values[1]))


def _rank_error(methods: int, sets: int) -> float:
    return float(np.sqrt(methods * (methods + 1) / (6 * sets)))


def _range_exceeds(spans: Doubles, count: int) -> Doubles:
    """The chance that the range of `count` standard normal numbers exceeds each span."""
    tops, step = np.linspace(-9, 9, 361, retstep=True)
    inside = (ndtr(tops) - ndtr(tops - spans[..., None])) ** (count - 1)
    return np.clip(1 - count * step * inside @ np.exp(-(tops**2) / 2) / np.sqrt(2 * np.pi), 0, 1)


@cache
def nemenyi_difference(methods: int, sets: int, alpha: float) -> float:
    """Two mean ranks this far apart differ, where all pairs are compared."""
    spans = np.linspace(8.5, 1, 1501)
    return float(np.interp(alpha, _range_exceeds(spans, methods), spans)) / 2**0.5 * _rank_error(methods, sets)


def bonferroni_dunn_difference(methods: int, sets: int, alpha: float) -> float:
    """The same, where one method that was named beforehand is compared with the others."""
    return float(ndtri(1 - alpha / (2 * (methods - 1)))) * _rank_error(methods, sets)


def _rank_gaps(scores: Doubles) -> Doubles:
    means = ranks(scores).mean(axis=0)
    return np.abs(means[:, None] - means) / _rank_error(*scores.shape[::-1])


def nemenyi(scores: Doubles) -> Doubles:
    """[method, method] p-values."""
    gaps, indices = np.unique(_rank_gaps(scores).round(DIGITS), return_inverse=True)
    return _range_exceeds(gaps * 2**0.5, scores.shape[1])[indices]


def bonferroni_dunn(scores: Doubles) -> Doubles:
    """Each method's p-value against the first."""
    return np.minimum(2 * ndtr(-_rank_gaps(scores)[0]) * (scores.shape[1] - 1), 1)


def wilcoxon(differences: Doubles) -> float:
    """The two-sided p-value of the signed-rank test. Zeros are dropped. It is exact up to 50 pairs, ties included."""
    differences = differences.round(DIGITS)
    differences = differences[differences != 0]
    _, indices, counts = np.unique(np.abs(differences), return_inverse=True, return_counts=True)
    doubled = (2 * np.cumsum(counts) - counts + 1)[indices]
    smaller = min(doubled[differences > 0].sum(), doubled[differences < 0].sum())
    if len(doubled) > _MOST_EXACT:
        return float(2 * ndtr((2 * smaller - doubled.sum()) / np.sqrt((doubled**2).sum())))
    ways = np.zeros(smaller + 1)
    ways[0] = 1
    for rank in doubled[doubled <= smaller].tolist():
        ways[rank:] += ways[:-rank].copy()
    return min(float(2 * ways.sum() / 2.0 ** len(doubled)), 1.0)


def holm(p_values: Doubles) -> Doubles:
    order, adjusted = np.argsort(p_values), np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def wilcoxon_holm(scores: Doubles) -> Doubles:
    """[method, method] p-values, adjusted for the number of pairs."""
    firsts, seconds = np.array(list(combinations(range(scores.shape[1]), 2))).T
    table = np.ones((scores.shape[1],) * 2)
    plain = np.array([wilcoxon(gaps) for gaps in (scores[:, firsts] - scores[:, seconds]).T])
    table[firsts, seconds] = table[seconds, firsts] = holm(plain)
    return table


def fewest_sets(alpha: float) -> int:
    """With fewer data sets, even a method that wins on all of them may have done so by chance."""
    return int(np.ceil(np.log2(2 / alpha)))
