"""From what a filter found, a ranking or a subset of its own, to steps that obey the user's constraints."""

from collections.abc import Iterator, Sequence

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.evaluation.importance import fisher_scores
from subsetlab.methods.base import Problem, Step
from subsetlab.methods.ranking import keep_best, largest_size, leading, size_ladder
from subsetlab.parameters import Number, Switch

CURVE = Switch(
    "curve", "Score smaller subsets", True,
    "Score the subset as it grows, for the curve. Changes the time, never the result.", advanced=True,
)  # fmt: skip
THRESHOLD = Number(
    "threshold", "Least relevance", None,
    "Leave out the columns whose symmetric uncertainty with the target, from 0 to 1, is not above this. Automatic "
    "leaves out those whose link to the target could be chance.",
    0, 1, whole=False, unset="auto", step=0.01,
)  # fmt: skip


def best_first(merit: Doubles) -> Ints:
    """The columns whose merit is above zero."""
    return np.argsort(-merit, kind="stable")[: np.count_nonzero(merit > 0)]


def keep_ranked(problem: Problem, order: Ints, weights: Doubles, done: float = 0.0) -> Iterator[Step]:
    """`keep_best`, but straight to a given size where no curve is wanted."""
    if problem.settings["curve"] or problem.settings["size"] is None:
        yield from keep_best(problem, order, weights, done)
    else:
        yield problem.settle("grow", leading(order, largest_size(problem), problem.objective.required), weights)


def within_limits(problem: Problem, chosen: Sequence[int] | Ints) -> Bools:
    """The required columns, and as many of `chosen`, which is best first, as the size limit allows."""
    return leading(np.asarray(chosen, np.int64), problem.objective.limit, problem.objective.required)


def conclude(problem: Problem, chosen: Sequence[int] | Ints, weights: Doubles) -> Step:
    """The last step, with a notice where it is not the subset that the filter chose."""
    mask = within_limits(problem, chosen)
    if not mask.any():
        mask[fisher_scores(problem.data).argmax()] = True
        problem.report.note("No column passed this method's test, so the one with the highest Fisher score is shown.")
    elif not mask[np.asarray(chosen, np.int64)].all():
        problem.report.note("The size limit left out the lowest-ranked of the columns that this method would keep.")
    return problem.settle("choose", mask, weights)


def grow_to(problem: Problem, chosen: Sequence[int] | Ints, weights: Doubles) -> Iterator[Step]:
    """Watch the subset grow, best columns first, and conclude."""
    required, order = problem.objective.required, np.asarray(chosen, np.int64)
    sizes = size_ladder(max(int(required.sum()), 1), int(within_limits(problem, order).sum()))
    for done, size in enumerate(sizes[:-1] if problem.settings["curve"] else (), start=1):
        yield from problem.watch("grow", leading(order, size, required), weights, done / len(sizes))
    yield conclude(problem, order, weights)
