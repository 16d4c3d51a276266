"""Forward selection by score tests on the boosters' residuals.

Trees need many rows to show a weak, smooth effect, and miss a pair that acts only together. A line or a product shows
them. How weak an effect is worth keeping is learned from the table's other effects, by empirical Bayes.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, ndtri

from subsetlab.arrays import Bools, Doubles, Ints, Singles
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


class _Basis(NamedTuple):
    """A term's functions, made orthonormal."""

    #: [function, row] on a sample of the rows, and the [function, response] scores on all of them.
    design: Singles
    scores: Doubles
    #: How many times as large as its degrees of freedom its χ² statistic is by chance.
    inflation: float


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

    def with_tails(self, term: Term, least: float) -> Term:
        """Add an indicator of each of a number's tails whose χ² statistic is above `least`.

        A line hardly notices an effect in a few extreme rows, and trees that learn from a sample often miss it.
        """
        [bins], [table] = term.bins, term.tables
        for tail in term.tails:
            rows = np.flatnonzero(bins == tail)
            values = self.values[:, rows]
            # No single row counts for more than one standard error.
            observed = np.maximum(len(rows) * values.var(axis=1), (values**2).max(axis=1))
            variances = np.maximum(observed, self.weights[rows].sum()) + 1e-12
            if (values.sum(axis=1) ** 2 / variances).max() > least * term.inflation:
                table = np.vstack([table, np.arange(table.shape[1]) == tail], dtype=np.float32)
        return term._replace(tables=(table,))

    def bases(self, terms: Sequence[Term], token: CancellationToken) -> Iterator[_Basis]:
        rows = slice(None, None, -(-len(self.weights) // constants.GRAM_ROWS))
        roots = np.sqrt(self.weights[rows] * rows.step, dtype=np.float32)
        total = np.float32(roots @ roots + 1e-30)
        squares = ((self.values[:, rows] ** 2).mean(axis=0) / self.weights[rows].clip(1e-12)).astype(np.float32)
        for term in terms:
            token.checkpoint()
            design = term.design(rows) * roots
            design -= np.outer(design @ roots / total, roots)
            values, vectors = np.linalg.eigh((design @ design.T).astype(float))
            usable = values > max(1e-5 * values.max(initial=0), 1e-3)
            turn = (vectors[:, usable] / np.sqrt(values[usable])).T
            design = turn.astype(np.float32) @ design
            observed = float((design**2 @ squares).sum()) / max(len(design), 1)  # the scores' variance; 1 is expected
            yield _Basis(design, turn @ self.scores(term), term.inflation * _skew_inflation(observed))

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
    boosted = np.array([gains[each.columns[0]] if len(each.columns) == 1 else 0 for each in others])
    among, entries = np.arange(len(others)), []
    if len(others) > constants.MAX_TESTED:
        alone = [((each.scores**2).sum(), len(each.scores), each.inflation) for each in residuals.bases(others, token)]
        statistics, functions, inflations = np.transpose(alone)
        z_scores, _ = _tested(statistics, functions, inflations, boosted, len(residuals.values))
        among, rest = np.split(np.argsort(-z_scores, kind="stable"), [constants.MAX_TESTED])
        entries = [Entry(others[index], z_scores[index], 0.0) for index in rest]
    bases = list(residuals.bases([*(others[index] for index in among), *kept], token))
    for index, z_score, gain in _entering(bases, boosted[among], token):
        entries.append(Entry(others[among[index]], z_score, gain))
    return entries


def _entering(bases: list[_Basis], boosted: Doubles, token: CancellationToken) -> Iterator[tuple[int, float, float]]:
    """The index, z-score and gain of each basis that has a `boosted` gain, the best first. The others are known."""
    count, sizes = len(boosted), np.array([len(each.design) for each in bases])
    design, scores = np.vstack([each.design for each in bases]), np.vstack([each.scores for each in bases])
    owners, inflations = np.repeat(np.arange(len(bases)), sizes), np.array([each.inflation for each in bases[:count]])
    gram = (design @ design.T).astype(float)
    waiting, entering = np.ones(count, bool), owners >= count
    while waiting.any():
        token.checkpoint()
        slopes = np.linalg.solve(gram[np.ix_(entering, entering)] + _COLLINEAR * np.eye(entering.sum()), gram[entering])
        scores, gram = scores - slopes.T @ scores[entering], gram - slopes.T @ gram[entering]
        statistics = np.bincount(owners, (scores**2).sum(axis=1) / (gram.diagonal().clip(0) + _COLLINEAR), len(bases))
        z_scores, gains = _tested(statistics[:count].astype(float), sizes[:count], inflations, boosted, scores.shape[1])
        best = int(np.lexsort((gains, z_scores, waiting))[-1])
        for index in np.flatnonzero(waiting).tolist() if z_scores[best] < constants.LEAST_Z_SCORE else [best]:
            yield index, z_scores[index], gains[index]
            waiting[index] = False
        entering = owners == best


def _tested(
    statistics: Doubles, functions: Ints, inflations: Doubles, boosted: Doubles, responses: int
) -> tuple[Doubles, Doubles]:
    """Z-scores and gains beyond chance, from the score statistics or from the `boosted` gains where those say more."""
    free = max(responses - 1, 1)  # the classes' residuals add up to about nothing
    degrees = np.maximum(functions, 1) * free
    statistics = np.maximum(statistics * free / responses, np.where(boosted > 0, boosted + degrees, 0))
    return -ndtri(chdtrc(degrees, statistics / inflations).clip(1e-300) / 2), statistics - degrees * inflations


def _skew_inflation(ratio: float) -> float:
    """A score statistic over the likelihood-ratio one, where a count is `ratio` times as large as expected.

    The score test takes two events among a rare flag's few rows for strong evidence, and likewise one huge value.
    """
    return (ratio - 1) ** 2 / (2 * (ratio * float(np.log(ratio)) - ratio + 1)) if ratio > 1.001 else 1.0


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
