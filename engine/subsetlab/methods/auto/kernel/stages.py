"""The stages of the kernel route in order. The answer is the fittest subset that any of them rated."""

from collections.abc import Generator
from dataclasses import replace

import numpy as np

from subsetlab.arrays import Doubles, Ints
from subsetlab.data.sample import Prepared
from subsetlab.data.similarity import as_ranks
from subsetlab.methods.auto.kernel import constants
from subsetlab.methods.auto.kernel.elimination import eliminate
from subsetlab.methods.auto.kernel.preparation import class_weights, without_duplicates
from subsetlab.methods.auto.kernel.rating import Rater
from subsetlab.methods.auto.kernel.residual_test import residual_score_test
from subsetlab.methods.auto.kernel.shortlist import above_shadows, rank_in_rounds, round_sizes
from subsetlab.methods.auto.pairs import find_interactions, max_testable
from subsetlab.methods.base import Problem, Step, Steps
from subsetlab.methods.ranking import as_weights, within_limits
from subsetlab.models.trees import Forest

#: The share of the progress that shortlisting stands for.
_SHORTLIST_PROGRESS = 0.4


def search(problem: Problem) -> Steps:
    rater = Rater(problem)
    if len(rater.rows) < problem.data.row_count:
        problem.report.note(
            f"The shortlisted columns were compared on a stratified sample of {len(rater.rows):,} rows."
        )
    candidates, importances = yield from _shortlist(problem, rater)
    shortlist, data = _distinct(problem, rater, candidates)
    problem.budget.begin_stage()
    order = yield from _shrink(problem, rater, data, shortlist, importances)
    order = yield from _grow(problem, rater, candidates, order, importances)
    yield problem.step("choose", problem.objective.best.fitness, _plot_weights(importances, order), 1.0)


def _distinct(problem: Problem, rater: Rater, candidates: Ints) -> tuple[Ints, Prepared]:
    """The required columns and the candidates that duplicate no better one, with their values."""
    required = np.flatnonzero(problem.objective.required)
    columns = np.array(list(dict.fromkeys([*required, *candidates])))
    data = rater.prepared(columns)
    # More columns than the targets have degrees of freedom would only add overfitting.
    max_count = min(constants.MAX_SHORTLIST, len(rater.rows) * (1 if data.predicts_number else data.class_count - 1))
    distinct = without_duplicates(data.take(rater.rows), columns, len(required), constants.NEAR_DUPLICATE)[
        : len(required) + max_count
    ]
    return columns[distinct], data.select_columns(distinct)


def _sizes(problem: Problem, count: int) -> range:
    """Those that an answer from `count` columns may have."""
    smallest = max(int(problem.objective.required.sum()), 1)
    return range(smallest, min(count, problem.objective.limit, smallest + constants.MAX_SUBSET - 1) + 1)


def _plot_weights(importances: Doubles, left: Ints) -> Doubles:
    weights = 0.2 * importances  # dropped columns stay faintly visible
    weights[left] = np.linspace(1, 0.4, len(left))
    return weights


def _shortlist(problem: Problem, rater: Rater) -> Generator[Step, None, tuple[Ints, Doubles]]:
    """Returns the shortlisted columns, and every column's importance in the last round that it entered."""
    data, generator, runner, width = problem.data, problem.generator, problem.runner, problem.objective.width
    forest = Forest.of(data, runner, max_bins=constants.FOREST_BINS)
    forest = replace(forest, class_weights=class_weights(data))
    shadows = problem.splitter.shadows(forest.bins, data, generator, runner)
    order, importances, rounds = np.arange(width), np.zeros(width), len(round_sizes(width))
    for done, (ranked, importance) in enumerate(rank_in_rounds(forest, shadows, generator, runner), 1):
        real = ranked[ranked < width]
        importances[real], order[: len(real)] = importance[ranked < width], real
        passing = above_shadows(ranked, width, data.row_count) if len(real) else order[:1]
        if problem.budget.allow(1):  # so that a stop has an answer
            leaders, values = _distinct(problem, rater, passing[: constants.MAX_SUBSET])
            first = np.arange(_sizes(problem, len(leaders))[-1])
            rating, progress = rater.rate(values.select_columns(first)), _SHORTLIST_PROGRESS * done / rounds
            yield problem.own_step(
                "rank", within_limits(problem, leaders[first]), rating, as_weights(importances), progress
            )
        if problem.budget.out_of_time():
            return passing, as_weights(importances)

    tested = np.sort(order[: max_testable(data.labels)])
    if len(tested) < width:
        problem.report.note(f"Only the {len(tested):,} best-ranked columns were tested for effects in pairs.")
    paired = tested[find_interactions(forest.bins[tested], shadows[tested], data.levels[tested], data.labels, runner)]
    return np.append(paired, order if width <= constants.NARROW_WIDTH else passing), as_weights(importances)


def _shrink(
    problem: Problem, rater: Rater, data: Prepared, shortlist: Ints, importances: Doubles
) -> Generator[Step, None, Ints]:
    """`data` holds the columns of `shortlist`. Returns the fittest subset so far, the most important column first."""
    objective, score = problem.objective, rater.holding(data)
    sizes = problem.budget.evenly(_sizes(problem, len(shortlist)))
    best = np.flatnonzero(objective.best.mask)
    for kept in eliminate(score, objective.required[shortlist]):
        if len(kept) in sizes:
            columns, progress = shortlist[kept], 1 - (1 - _SHORTLIST_PROGRESS) * len(kept) / len(shortlist)
            mask, rating = within_limits(problem, columns), rater.rate_held(score, len(kept))
            yield problem.own_step("shrink", mask, rating, _plot_weights(importances, columns), progress)
            best = columns if np.array_equal(mask, objective.best.mask) else best
            if len(kept) == sizes[0] or problem.budget.out_of_time():
                break
    return best


def _grow(
    problem: Problem, rater: Rater, candidates: Ints, best: Ints, importances: Doubles
) -> Generator[Step, None, Ints]:
    """Returns `best` and the `candidates` that the residual test adds.

    The kernel does not see their effect, so each adds to the fitness what it gains in that test.
    """
    objective, penalty = problem.objective, problem.settings["size_penalty"]
    columns = np.append(best, np.setdiff1d(candidates[: constants.MAX_SHORTLIST], best))
    data, kept = rater.prepared(columns), np.arange(len(best))
    # A near duplicate may add something. A logarithm of a kept column would only mend the test's own straight lines.
    distinct = without_duplicates(as_ranks(data.take(rater.rows)), columns, len(best), constants.EXACT_DUPLICATE)
    shortlist, data = columns[distinct], data.select_columns(distinct)
    added = residual_score_test(data, kept, class_weights(data), objective.width, penalty, problem.runner.token)
    for index, gain in added:
        if len(kept) == objective.limit or not problem.budget.allow(1):
            break
        kept = np.append(kept, index)
        rating = rater.rate(data.select_columns(kept))._replace(fitness=objective.best.fitness + gain)
        mask, weights = within_limits(problem, shortlist[kept]), _plot_weights(importances, shortlist[kept])
        yield problem.own_step("grow", mask, rating, weights, 1.0)
    return shortlist[kept]
