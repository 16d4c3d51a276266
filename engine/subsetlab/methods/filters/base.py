"""What the filters share: their defaults, and the steps that show a subset within the user's constraints."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from subsetlab.arrays import Doubles, Ints
from subsetlab.evaluation.importance import fisher_name, fisher_scores
from subsetlab.methods.base import Family, Method, Problem, Step, Steps
from subsetlab.methods.ranking import leading, size_grid, within_limits
from subsetlab.parameters import Number, Switch

#: A filter is quick enough to take every column, so it needs no screening.
filter_method = partial(Method, family=Family.FILTER, defaults={"screen": 0}, usual_rows=20_000)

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


def best_first(scores: Doubles) -> Ints:
    """The columns whose score is above zero, in descending order."""
    return np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > 0)]


def conclude(problem: Problem, chosen: Sequence[int] | Ints, weights: Doubles) -> Step:
    """The last step, with a notice where it is not the subset that the filter chose."""
    mask = within_limits(problem, chosen)
    if not mask.any():
        mask[fisher_scores(problem.data).argmax()] = True
        measure = fisher_name(problem.data)
        problem.report.note(f"No column passed this method's test, so the one with the highest {measure} is shown.")
    elif not mask[np.asarray(chosen, np.int64)].all():
        problem.report.note("The size limit left out the lowest-ranked of the columns that this method would keep.")
    return problem.final_step("choose", mask, weights)


def grow_to(problem: Problem, chosen: Sequence[int] | Ints, weights: Doubles) -> Steps:
    """Steps that add the columns, best first, and then the last step."""
    required, order = problem.objective.required, np.asarray(chosen, np.int64)
    sizes = size_grid(max(int(required.sum()), 1), int(within_limits(problem, order).sum()))
    for done, size in enumerate(sizes[:-1] if problem.settings["curve"] else (), start=1):
        yield from problem.plot_step("grow", leading(order, size, required), weights, done / len(sizes))
    yield conclude(problem, order, weights)
