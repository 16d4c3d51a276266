"""What each column is worth, and what it must be worth to be kept."""

from typing import NamedTuple

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.methods.auto.boosting import constants
from subsetlab.methods.auto.boosting.gains import BinnedRows
from subsetlab.methods.auto.boosting.residual_test import Residuals, forward_entries, worth_keeping
from subsetlab.methods.auto.boosting.terms import column_term
from subsetlab.methods.auto.pairs import find_interactions, max_testable
from subsetlab.methods.base import Problem
from subsetlab.models.blend.losses import SQUARED, link, row_losses


class Valuation(NamedTuple):
    """In shares of the deviance of a guess. A column whose gain may be chance is worth nothing."""

    worth: Doubles
    #: The gains in boosting, which order the columns that are worth nothing.
    gains: Doubles
    #: The costs of a subset: for each optional column, and on a log scale of its size.
    column_cost: float
    log_cost: float

    def fitness(self, mask: Bools, required: Bools) -> float:
        cost = self.column_cost * (mask & ~required).sum() + self.log_cost * np.log1p(mask.sum() / constants.SMALL_SIZE)
        return float(self.worth[mask].sum() - cost)


def value_columns(problem: Problem, rows: BinnedRows) -> Valuation:
    required, width = problem.objective.required, problem.objective.width
    fit = rows.priced_fit(np.flatnonzero(required))
    residuals, terms = Residuals(rows, fit), [column_term(rows, column) for column in range(width)]
    gains = fit.gains / residuals.dispersion
    guesses = [row_losses(rows.loss, np.array(link(rows.loss, each.mean())), each).sum() for each in rows.responses]
    null = 2 * float(sum(guesses)) / residuals.dispersion + 1e-12

    design_effects = np.array([residuals.inflation(term) / term.inflation for term in terms])
    least = np.maximum(constants.LEAST_COLUMN_GAIN * design_effects, _usual_cost(rows, gains, null))
    kept = required | (gains > least)
    pairs = [terms[a].times(terms[b]) for a, b in _interacting(problem, rows, gains) if not (kept[a] and kept[b])]
    known, others = ([terms[column] for column in np.flatnonzero(each)] for each in (kept, ~kept))
    entries = forward_entries(residuals, known, [*others, *pairs], gains, problem.runner.token)
    z_scores = np.array([*(each.z_score for each in entries), *np.sqrt(gains[kept] + constants.LEAST_GAIN)])

    worth = np.where(kept, gains, 0)
    for entry, keep in zip(entries, worth_keeping(z_scores), strict=False):
        new = [column for column in entry.term.columns if not kept[column]]
        # A pair was picked as the best of all pairs, so it must stand out among all of them.
        if keep and (len(entry.term.columns) == 1 or entry.z_score**2 > 4 * np.log(width) + 6):
            worth[new] += max(entry.gain, 0) / len(new)
    if (penalty := problem.settings["size_penalty"]) is not None:
        return Valuation(worth / null, gains / null, penalty * worth.sum() / null, 0.0)
    log_cost = (constants.USUAL_SIZE + constants.SMALL_SIZE) * _usual_cost(rows, worth, null)
    return Valuation(worth / null, gains / null, 0.0, log_cost / null)


def _usual_cost(rows: BinnedRows, gains: Doubles, null: float) -> float:
    """A point of AUC is about the same share of the gain, however strong the signal. A point of R² is not."""
    total = float(gains.sum())
    if rows.loss == SQUARED:
        return min(constants.VARIANCE_SHARE * null, constants.MAX_SHARE * total)
    return constants.CLASS_SHARE * total


def _interacting(problem: Problem, rows: BinnedRows, gains: Doubles) -> list[tuple[int, int]]:
    some = np.arange(0, rows.data.row_count, -(-rows.data.row_count // constants.PAIR_ROWS))
    data, encoded = rows.data if len(some) == rows.data.row_count else rows.data.take(some), rows.encoded
    tested: Ints = np.sort(np.argsort(-gains, kind="stable")[: max_testable(data.labels)])
    if len(tested) < len(gains):
        problem.report.note(f"Only the {len(tested):,} best-ranked columns were tested for effects in pairs.")
    bins = encoded.binned.by_column[np.searchsorted(encoded.columns, tested)][:, :: int(some[1])]
    shadows = problem.splitter.shadows(bins, data, problem.generator, problem.runner)
    found = tested[find_interactions(bins, shadows, data.levels[tested], data.labels, problem.runner)]
    return sorted({(min(pair), max(pair)) for pair in found.reshape(-1, 2).tolist()})
