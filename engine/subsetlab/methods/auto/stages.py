"""The stages of `auto` in order, as steps for the live plots. The scorer only watches."""

from collections.abc import Generator, Iterator
from dataclasses import replace

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.data.sample import Prepared
from subsetlab.methods.auto.elimination import Stage, choose, eliminate
from subsetlab.methods.auto.nca import NcaScore
from subsetlab.methods.auto.pairs import find_pairs, most_columns
from subsetlab.methods.auto.preparation import class_weights, winsorised, without_copies
from subsetlab.methods.auto.residual_test import residual_score_test
from subsetlab.methods.auto.shortlist import ahead_of_shadows, contest, round_sizes
from subsetlab.methods.base import Problem, Step
from subsetlab.methods.ranking import as_weights, leading
from subsetlab.methods.report import Sweep
from subsetlab.models.trees import Forest

#: Coarse cuts are quick, and give a number little more luck than a category.
_BINS = 32
_MOST_SHORTLISTED = 150
_MOST_SCORED_ROWS = 3000
_MOST_VOTERS = 1500
#: The share of the progress that shortlisting stands for.
_FIRST_PART = 0.4


def search(problem: Problem) -> Iterator[Step]:
    promising, merit = yield from _shortlist(problem)
    required = np.flatnonzero(problem.objective.required)
    shortlist = np.array(list(dict.fromkeys([*required, *promising])))
    rows = problem.data.target.sample(_MOST_SCORED_ROWS, problem.generator)
    if len(rows) < problem.data.row_count:
        problem.report.note(f"The shortlisted columns were compared on a stratified sample of {len(rows):,} rows.")
    data = winsorised(problem.data.select_columns(shortlist))
    # More columns than the rows can tell apart would only give luck more chances.
    most = min(_MOST_SHORTLISTED, len(rows) * (data.class_count - 1))
    distinct = without_copies(data.take(rows), shortlist, len(required))[: len(required) + most]
    yield from _narrow_down(problem, data.select_columns(distinct), rows, shortlist[distinct], merit)


def _shortlist(problem: Problem) -> Generator[Step, None, tuple[Ints, Doubles]]:
    """Ends with the promising columns, and every column's weight in the last round that it entered."""
    data, generator, runner, width = problem.data, problem.generator, problem.runner, problem.objective.width
    forest = Forest.of(data, runner, most_bins=_BINS)
    forest = replace(forest, class_weights=class_weights(data))
    shadows = problem.splitter.shadows(forest.bins, data, generator, runner)
    order, merit, rounds = np.arange(width), np.zeros(width), len(round_sizes(width))
    for done, (ranked, importance) in enumerate(contest(forest, shadows, generator, runner), 1):
        real = ranked[ranked < width]
        merit[real], order[: len(real)] = importance[ranked < width], real
        ahead = ahead_of_shadows(ranked, width, data.row_count) if len(real) else order[:1]
        mask = _mask(problem, ahead[:_MOST_SHORTLISTED])
        yield from problem.watch("rank", mask, as_weights(merit), _FIRST_PART * done / rounds)
        if problem.budget.out_of_time():
            return ahead, as_weights(merit)

    tested = np.sort(order[: most_columns(data.labels)])
    if len(tested) < width:
        problem.report.note(f"Only the {len(tested):,} best-ranked columns were tested for effects in pairs.")
    paired = tested[find_pairs(forest.bins[tested], shadows[tested], data.levels[tested], data.labels, runner)]
    return np.append(paired, ahead), as_weights(merit)


def _narrow_down(problem: Problem, data: Prepared, rows: Ints, shortlist: Ints, merit: Doubles) -> Iterator[Step]:
    """`data` holds the columns of `shortlist`. The vote is taken among `rows`."""
    objective, cost = problem.objective, problem.settings["size_penalty"]
    scored = data.take(rows)
    voters = scored.target.sample(_MOST_VOTERS, problem.generator)
    nca = NcaScore(scored, voters, class_weights(scored), problem.runner)

    def standing_of(left: Ints) -> Doubles:
        standing = 0.2 * merit  # dropped columns stay faintly in sight
        standing[shortlist[left]] = np.linspace(1, 0.4, len(left))
        return standing

    stages: list[Stage] = []
    for stage in eliminate(nca, objective.required[shortlist]):
        if stage.score > -np.inf and len(stage.columns) <= objective.limit:
            stages.append(stage)
            progress = 1 - (1 - _FIRST_PART) * len(stage.columns) / len(shortlist)
            mask = _mask(problem, shortlist[choose(stages, cost).columns])
            yield from problem.watch("shrink", mask, standing_of(stage.columns), progress)
            if problem.budget.out_of_time():
                break

    kept = choose(stages, cost).columns
    sizes, shares = zip(*((len(each.columns), nca.as_share(each.score)) for each in stages[::-1]), strict=True)
    problem.report.show(
        Sweep(
            "Choice of size", "columns", tuple(map(float, sizes)), shares, chosen=len(kept), measure="share of the vote"
        )
    )
    weights = class_weights(data)
    for index in residual_score_test(data, kept, weights, objective.width, cost, problem.runner.token):
        if len(kept) == objective.limit:
            break
        kept = np.append(kept, index)
        yield from problem.watch("grow", _mask(problem, shortlist[kept]), standing_of(kept), 1.0)
    yield problem.settle("choose", _mask(problem, shortlist[kept]), standing_of(kept))


def _mask(problem: Problem, order: Ints) -> Bools:
    return leading(order, problem.objective.limit, problem.objective.required)
