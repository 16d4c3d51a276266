"""Choosing a neighbourhood's radius on the training rows."""

from collections.abc import Callable, Generator, Sequence

from subsetlab.arrays import Ints
from subsetlab.methods.base import Problem, Step
from subsetlab.methods.ranking import leading, within_limits
from subsetlab.methods.report import Sweep


def choose_radius(
    problem: Problem, radii: Sequence[float], columns_at: Callable[[float], Ints], share: float
) -> Generator[Step, None, float]:
    """The given radius, or the one whose subset the scorer rates highest. The sweep is `share` of the work.

    `columns_at` lists a radius's subset, best first. It may exceed the size limit, if a later stage trims it.
    """
    if problem.settings["radius"] is not None:
        return float(problem.settings["radius"])
    objective, budget = problem.objective, problem.budget
    budget.begin_stage(share, held_back=1)
    if not (affordable := budget.evenly(radii)):
        return radii[len(radii) // 2]
    radii = affordable
    scores: tuple[float, ...] = ()
    sizes: tuple[int, ...] = ()
    for radius in budget.in_time(radii):
        order = columns_at(radius)
        shown, whole = within_limits(problem, order), leading(order, objective.width, objective.required)
        scores, sizes = (*scores, float(objective.scores(whole[None])[0])), (*sizes, int(whole.sum()))
        best = max(range(len(scores)), key=lambda index: (scores[index], -sizes[index]))
        problem.report.show(Sweep("Radius sweep", "radius", tuple(radii[: len(scores)]), scores, sizes, radii[best]))
        yield problem.rate("sweep", shown, whole.astype(float), share * len(scores) / len(radii))
    problem.report.note(f"The radius {radii[best]:g} scored best of {len(scores)} on the training rows.")
    return radii[best]
