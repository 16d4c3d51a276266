"""Forward selection by score tests on the boosters' residuals.

Trees need many rows to show a weak, smooth effect, and miss a pair that acts only together. A line or a product shows
them. How weak an effect is worth keeping is learned from the table's other effects, by empirical Bayes.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, ndtri

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.methods.auto.boosting import constants
from subsetlab.methods.auto.boosting.gains import BinnedRows
from subsetlab.methods.auto.boosting.terms import Term
from subsetlab.models.blend.losses import SQUARED, variance_of
from subsetlab.tasks import CancellationToken

# A function with less than this share of its variance left, given the others, is taken to repeat them.
_COLLINEAR = 0.01
_LARGEST_Z_SCORE, _EM_STEPS = 8.0, 30
_TRUE_Z_SCORES = np.array([0, *np.arange(1, _LARGEST_Z_SCORE + 0.1, 0.5)])


class Entry(NamedTuple):
    term: Term
    z_score: float
    #: Its χ² statistic beyond chance, or its column's gain in boosting if that is larger.
    gain: float


class Residuals:
    """Scaled so that a function's score, squared and divided by its weighted sum of squares, is a χ² statistic."""

    def __init__(self, rows: BinnedRows, means: Doubles) -> None:
        errors, variances = rows.responses - means, variance_of(rows.loss, means)
        dispersion = float((errors**2).mean()) + 1e-12 if rows.loss == SQUARED else 1.0
        levels = variances.mean(axis=1, keepdims=True) + 1e-12
        errors -= variances * errors.mean(axis=1, keepdims=True) / levels
        self.values, self.weights = errors / np.sqrt(dispersion * levels), (variances / levels).mean(axis=0)
        self._groups = rows.data.groups

    def scores(self, term: Term) -> Doubles:
        """[function, response]"""
        if len(term.bins) > 1:
            blocks = (
                slice(start, start + constants.GRAM_ROWS) for start in range(0, len(self.weights), constants.GRAM_ROWS)
            )
            return np.sum([term.design(block) @ self.values[:, block].T for block in blocks], axis=0)
        return term.tables[0] @ np.array([np.bincount(term.bins[0], each) for each in self.values]).T

    def design_effect(self, term: Term) -> float:
        """The cluster-robust variance of its scores over the plain one."""
        if self._groups is None or not len(term.tables[0]):
            return 1.0
        parts = (term.design(slice(None))[:, None] * self.values).reshape(-1, len(self.weights))
        parts -= parts.mean(axis=1, keepdims=True)
        clustered = sum(float((np.bincount(self._groups, each) ** 2).sum()) for each in parts)
        return max(clustered / (float((parts**2).sum()) + 1e-300), 1.0)


def forward_entries(
    residuals: Residuals, kept: Sequence[Term], others: Sequence[Term], gains: Doubles, token: CancellationToken
) -> list[Entry]:
    """The `others`, each tested given the `kept` terms and those that entered before it. `gains` are χ², by column."""
    others = [each for each in others if all(map(len, each.tables))]
    if not others:
        return []
    rows = slice(None, None, -(-len(residuals.weights) // constants.GRAM_ROWS))
    roots = np.sqrt(residuals.weights[rows] * rows.step, dtype=np.float32)
    total = float(roots @ roots) + 1e-30

    def orthonormal(term: Term) -> tuple[np.ndarray, Doubles]:
        token.checkpoint()
        design = term.design(rows) * roots
        design -= np.outer(design @ roots / np.float32(total), roots)
        values, vectors = np.linalg.eigh((design @ design.T).astype(float))
        usable = values > max(1e-5 * values.max(initial=0), 1e-3)
        turn = (vectors[:, usable] / np.sqrt(values[usable])).T
        return turn.astype(np.float32) @ design, turn @ residuals.scores(term)

    outputs = len(residuals.values)
    free = max(outputs - 1, 1)  # the classes' residuals add up to about nothing
    carried = np.array([gains[list(each.columns)].sum() * (len(each.columns) == 1) for each in others])
    inflations = np.array([each.inflation for each in others])

    def tested(statistics: Doubles, functions: Ints, among: Ints) -> tuple[Doubles, Doubles]:
        degrees = np.maximum(functions, 1) * free
        excess = np.maximum(statistics * free / outputs, np.where(carried[among] > 0, carried[among] + degrees, 0))
        p_values = chdtrc(degrees, excess / inflations[among]).clip(1e-300)
        return -ndtri(p_values / 2), excess - degrees * inflations[among]

    among, entries = np.arange(len(others)), []
    if len(others) > constants.MAX_TESTED:
        alone = np.array([((scores**2).sum(), len(scores)) for _, scores in map(orthonormal, others)])
        z_scores, _ = tested(alone[:, 0], alone[:, 1], among)
        among, rest = np.split(np.argsort(-z_scores, kind="stable"), [constants.MAX_TESTED])
        entries = [Entry(others[index], z_scores[index], 0.0) for index in rest]
    designs, own_scores = zip(*map(orthonormal, [*(others[index] for index in among), *kept]), strict=True)
    sizes = np.array([len(each) for each in designs])
    design, scores, owners = np.vstack(designs), np.vstack(own_scores), np.repeat(np.arange(len(sizes)), sizes)
    gram = (design @ design.T).astype(float)

    waiting, entering = np.ones(len(among), bool), owners >= len(among)
    while waiting.any():
        token.checkpoint()
        slopes = np.linalg.solve(gram[np.ix_(entering, entering)] + _COLLINEAR * np.eye(entering.sum()), gram[entering])
        scores, gram = scores - slopes.T @ scores[entering], gram - slopes.T @ gram[entering]
        statistics = np.bincount(owners, (scores**2).sum(axis=1) / (gram.diagonal().clip(0) + _COLLINEAR), len(sizes))
        z_scores, excess = tested(statistics[: len(among)].astype(float), sizes[: len(among)], among)
        best = int(np.lexsort((excess, z_scores, waiting))[-1])
        last = z_scores[best] < constants.LEAST_Z_SCORE
        for index in np.flatnonzero(waiting) if last else [best]:
            entries.append(Entry(others[among[index]], z_scores[index], excess[index]))
            waiting[index] = False
        entering = owners == best
    return entries


def worth_keeping(z_scores: Doubles) -> Bools:
    """Using an effect improves predictions if it is truly at least half as large as it looks.

    The prior of the true z-scores is their nonparametric maximum likelihood estimate. So z = 2.2 counts among many weak
    effects, and not where all other columns are either clear or noise.
    """
    z_scores = np.minimum(z_scores, _LARGEST_Z_SCORE)[:, None]
    same, opposite = (np.exp(-((z_scores - sign * _TRUE_Z_SCORES) ** 2) / 2) for sign in (1, -1))
    prior = np.ones(len(_TRUE_Z_SCORES))
    for _ in range(_EM_STEPS):
        prior = prior * ((same + opposite).T @ (1 / ((same + opposite) @ prior)))
        prior[0] += constants.PRIOR_NOISE_COLUMNS
    expected = (same - opposite) @ (prior * _TRUE_Z_SCORES) / ((same + opposite) @ prior)
    return (expected > z_scores[:, 0] / 2) & (z_scores[:, 0] > constants.LEAST_Z_SCORE)
