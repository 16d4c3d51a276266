"""What each column is worth, and what it must be worth to be kept."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import chdtri

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.methods.auto.boosting import constants
from subsetlab.methods.auto.boosting.copies import first_copy, near_copies
from subsetlab.methods.auto.boosting.gains import BinnedRows, Fit
from subsetlab.methods.auto.boosting.residual_test import Entry, Residuals, forward_entries, worth_keeping
from subsetlab.methods.auto.boosting.terms import Term, column_term
from subsetlab.methods.auto.pairs import find_interactions, max_testable
from subsetlab.methods.base import Problem
from subsetlab.models.blend.losses import SQUARED, link, row_losses


class Valuation(NamedTuple):
    """In shares of the deviance of a guess. A column whose gain may be chance is worth nothing."""

    worth: Doubles
    #: The gains in boosting or the residual test, significant or not. They order the columns that are worth nothing.
    gains: Doubles
    #: Of each optional column.
    cost: float
    #: Whether the columns together are worth more than the best of many noise columns can be.
    beyond_chance: bool

    def fitness(self, mask: Bools, required: Bools) -> float:
        return float(self.worth[mask].sum() - self.cost * (mask & ~required).sum())


def value_columns(problem: Problem, rows: BinnedRows) -> Valuation:
    """Until the last line, gains are χ² statistics."""
    required, width = problem.objective.required, problem.objective.width
    fit = rows.priced_fit(np.flatnonzero(required))
    gains, evidence, null = _as_chi_squared(rows, fit)
    terms, negligible = _terms(rows, fit), partial(_negligible, rows, null)
    precision = min(float(np.sqrt(constants.NEGLIGIBLE_ROWS / rows.data.row_count)), 1.0)

    clear = evidence > constants.CLEAR_GAIN * np.array([each.inflation for each in terms])
    kept = required | (clear & (gains > precision * negligible(gains.sum()) / constants.NEGLIGIBLE_PARTS))
    residuals = Residuals(rows, rows.means(fit, kept))
    for copy, original in near_copies(rows, terms, kept, gains, required):
        gains[original] += gains[copy]
        gains[copy], evidence[copy], kept[copy] = 0, 0, False

    pairs = [terms[a].times(terms[b]) for a, b in _interacting(problem, rows, gains) if not (kept[a] and kept[b])]
    known, least = [terms[column] for column in np.flatnonzero(kept)], chdtri(1, constants.ALPHA / (2 * width))
    others = [residuals.with_tails(terms[column], least) for column in np.flatnonzero(~kept)]
    entries = forward_entries(residuals, known, [*others, *pairs], evidence, problem.runner.token)
    worth = np.where(kept, gains, 0)
    for entry in _passed(entries, gains[kept], width, negligible):
        new = [column for column in entry.term.columns if not kept[column]]
        worth[new] += max(entry.gain, 0) / len(new)
    for entry in entries:
        if len(entry.term.columns) == 1:
            gains[entry.term.columns] = entry.gain
    for column in np.flatnonzero((worth > 0) & ~required).tolist():
        if (first := first_copy(rows, column)) != column:
            worth[first], worth[column] = worth[first] + worth[column], 0

    penalty = problem.settings["size_penalty"]
    cost = _cost(worth[~required], precision * negligible(worth.sum())) if penalty is None else penalty * worth.sum()
    return Valuation(worth / null, gains / null, cost / null, bool(worth.sum() > constants.CLEAR_SIGNAL))


def _as_chi_squared(rows: BinnedRows, fit: Fit) -> tuple[Doubles, Doubles, float]:
    """The gains, the evidence that they are not chance, and the deviance of a guess.

    Chance gains more where a number varies more: among large values, and before the trees have found the signal.
    """
    null = 2 * sum(row_losses(rows.loss, np.array(link(rows.loss, each.mean())), each).sum() for each in rows.responses)
    if rows.loss != SQUARED:
        return fit.gains.copy(), fit.gains.copy(), float(null) + 1e-12
    dispersion = float(((rows.responses - fit.left_out) ** 2).mean()) + 1e-12
    return fit.gains / dispersion, fit.gains / np.maximum(fit.variances, dispersion), float(null) / dispersion + 1e-12


def _terms(rows: BinnedRows, fit: Fit) -> list[Term]:
    terms = [column_term(rows, column) for column in range(len(rows.data.levels))]
    if rows.data.groups is None:
        return terms
    residuals = Residuals(rows, fit.left_out)  # a column that varies by group has fewer independent values than rows
    return [each._replace(inflation=each.inflation * residuals.design_effect(each)) for each in terms]


def _passed(
    entries: list[Entry], clear_gains: Doubles, width: int, negligible: Callable[[float], float]
) -> list[Entry]:
    """Those that are significant among all columns or pairs, and those that are likely and would matter."""
    singles = [each for each in entries if len(each.term.columns) == 1]
    z_scores = np.array([*(each.z_score for each in singles), *np.sqrt(clear_gains + constants.LEAST_GAIN)])
    likely = [each for each, keep in zip(singles, worth_keeping(z_scores), strict=False) if keep]
    least = constants.DOUBTFUL_SHARE * negligible(clear_gains.sum() + sum(each.gain for each in likely))
    matter = {each.term.columns for each in likely if each.gain > least}
    return [
        each
        for each in entries
        if each.term.columns in matter or each.z_score**2 > chdtri(1, constants.ALPHA / width ** len(each.term.columns))
    ]


def _cost(worth: Doubles, negligible: float) -> float:
    """One that drops the weakest columns, as long as they are negligible together and each is a part of that."""
    rising = np.sort(worth)
    needed = rising[np.cumsum(rising) > negligible]
    return min(negligible / constants.NEGLIGIBLE_PARTS, 0.99 * needed.min(initial=np.inf))


def _negligible(rows: BinnedRows, null: float, gain: float) -> float:
    """A point of AUC is about the same share of the gain, however strong the signal. A point of R² is not."""
    of_gain = constants.NEGLIGIBLE_GAIN * gain
    return min(constants.NEGLIGIBLE_VARIANCE * null, of_gain) if rows.loss == SQUARED else of_gain


def _interacting(problem: Problem, rows: BinnedRows, gains: Doubles) -> list[tuple[int, int]]:
    step, encoded = -(-rows.data.row_count // constants.PAIR_ROWS), rows.encoded
    data = rows.data if step == 1 else rows.data.take(np.arange(0, rows.data.row_count, step))
    tested: Ints = np.sort(np.argsort(-gains, kind="stable")[: max_testable(data.labels)])
    if len(tested) < len(gains):
        problem.report.note(f"Only the {len(tested):,} best-ranked columns were tested for effects in pairs.")
    bins = encoded.binned.by_column[np.searchsorted(encoded.columns, tested)][:, ::step]
    shadows = problem.splitter.shadows(bins, data, problem.generator, problem.runner)
    found = tested[find_interactions(bins, shadows, data.levels[tested], data.labels, problem.runner)]
    return sorted({(min(pair), max(pair)) for pair in found.reshape(-1, 2).tolist()})
