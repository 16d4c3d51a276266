"""The stages of `auto` in order, as steps for the live plots. The scorer only draws the curve."""

from collections.abc import Generator
from dataclasses import replace

import numpy as np

from subsetlab.arrays import Doubles, Ints
from subsetlab.data.sample import Prepared
from subsetlab.methods.auto import constants
from subsetlab.methods.auto.elimination import ScoredSubset, best_subset, eliminate
from subsetlab.methods.auto.kernel_regression import KernelRegression
from subsetlab.methods.auto.kernel_score import KernelScore
from subsetlab.methods.auto.nca import NcaScore
from subsetlab.methods.auto.pairs import find_interactions, max_testable
from subsetlab.methods.auto.preparation import class_weights, winsorised, without_duplicates
from subsetlab.methods.auto.residual_test import residual_score_test
from subsetlab.methods.auto.shortlist import above_shadows, rank_in_rounds, round_sizes
from subsetlab.methods.base import Problem, Step, Steps
from subsetlab.methods.ranking import as_weights, within_limits
from subsetlab.methods.report import Sweep
from subsetlab.models.trees import Forest

#: The share of the progress that shortlisting stands for.
_SHORTLIST_PROGRESS = 0.4


def search(problem: Problem) -> Steps:
    candidates, importances = yield from _shortlist(problem)
    required = np.flatnonzero(problem.objective.required)
    shortlist = np.array(list(dict.fromkeys([*required, *candidates])))
    rows = problem.data.target.sample(constants.MAX_SCORED_ROWS, problem.generator)
    if len(rows) < problem.data.row_count:
        problem.report.note(f"The shortlisted columns were compared on a stratified sample of {len(rows):,} rows.")
    data = winsorised(problem.data.select_columns(shortlist))
    # More columns than the targets have degrees of freedom would only add overfitting.
    max_count = min(constants.MAX_SHORTLIST, len(rows) * (1 if data.predicts_number else data.class_count - 1))
    distinct = without_duplicates(data.take(rows), shortlist, len(required))[: len(required) + max_count]
    yield from _select(problem, data.select_columns(distinct), rows, shortlist[distinct], importances)


def _shortlist(problem: Problem) -> Generator[Step, None, tuple[Ints, Doubles]]:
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
        mask = within_limits(problem, passing[: constants.MAX_SHORTLIST])
        yield from problem.plot_step("rank", mask, as_weights(importances), _SHORTLIST_PROGRESS * done / rounds)
        if problem.budget.out_of_time():
            return passing, as_weights(importances)

    tested = np.sort(order[: max_testable(data.labels)])
    if len(tested) < width:
        problem.report.note(f"Only the {len(tested):,} best-ranked columns were tested for effects in pairs.")
    paired = tested[find_interactions(forest.bins[tested], shadows[tested], data.levels[tested], data.labels, runner)]
    return np.append(paired, passing), as_weights(importances)


def _kernel_score(problem: Problem, data: Prepared) -> KernelScore:
    references = data.target.sample(constants.MAX_REFERENCE_ROWS, problem.generator)
    if data.predicts_number:
        return KernelRegression(data, references, problem.runner)
    return NcaScore(data, references, class_weights(data), problem.runner)


def _select(problem: Problem, data: Prepared, rows: Ints, shortlist: Ints, importances: Doubles) -> Steps:
    """`data` holds the columns of `shortlist`. The kernel score uses only `rows`."""
    objective, penalty = problem.objective, problem.settings["size_penalty"]
    score = _kernel_score(problem, data.take(rows))

    def plot_weights(left: Ints) -> Doubles:
        weights = 0.2 * importances  # dropped columns stay faintly visible
        weights[shortlist[left]] = np.linspace(1, 0.4, len(left))
        return weights

    path: list[ScoredSubset] = []
    for subset in eliminate(score, objective.required[shortlist]):
        if subset.score > -np.inf and len(subset.columns) <= objective.limit:
            path.append(subset)
            progress = 1 - (1 - _SHORTLIST_PROGRESS) * len(subset.columns) / len(shortlist)
            mask = within_limits(problem, shortlist[best_subset(path, penalty)])
            yield from problem.plot_step("shrink", mask, plot_weights(subset.columns), progress)
            if problem.budget.out_of_time():
                break

    kept = best_subset(path, penalty)
    curve = {len(subset.columns): score.shown(subset.score) for subset in reversed(path)}
    sweep = Sweep("Choice of size", "columns", tuple(map(float, curve)), tuple(curve.values()), chosen=len(kept))
    problem.report.show(replace(sweep, measure=score.measure))
    for index in residual_score_test(data, kept, class_weights(data), objective.width, penalty, problem.runner.token):
        if len(kept) == objective.limit:
            break
        kept = np.append(kept, index)
        yield from problem.plot_step("grow", within_limits(problem, shortlist[kept]), plot_weights(kept), 1.0)
    yield problem.final_step("choose", within_limits(problem, shortlist[kept]), plot_weights(kept))
