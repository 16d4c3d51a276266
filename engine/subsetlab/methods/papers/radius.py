"""Choosing a neighbourhood's radius on the training rows."""

from collections.abc import Callable, Generator, Sequence

from subsetlab.arrays import Ints
from subsetlab.methods.base import Problem, Step
from subsetlab.methods.ranking import leading, watch
from subsetlab.methods.report import Sweep


def choose_radius(
    problem: Problem, radii: Sequence[float], columns_at: Callable[[float], Ints], share: float
) -> Generator[Step, None, float]:
    """The given radius, or the one whose subset the scorer rates highest. The sweep is `share` of the progress.

    `columns_at` lists a radius's subset, best first. It may exceed the size limit, if a later stage trims it.
    """
    if problem.settings["radius"] is not None:
        return float(problem.settings["radius"])
    objective = problem.objective
    scores: tuple[float, ...] = ()
    sizes: tuple[int, ...] = ()
    for radius in radii:
        order = columns_at(radius)
        shown = leading(order, objective.limit, objective.required)
        whole = leading(order, objective.width, objective.required)
        scores, sizes = (*scores, float(objective.scores(whole[None])[0])), (*sizes, int(whole.sum()))
        best = max(range(len(scores)), key=lambda place: (scores[place], -sizes[place]))
        problem.report.show(Sweep("Radius sweep", "radius", tuple(radii[: len(scores)]), scores, sizes, radii[best]))
        yield watch(problem, "sweep", shown, whole.astype(float), share * len(scores) / len(radii))
    problem.report.note(f"The radius {radii[best]:g} scored best of {len(radii)} on the training rows.")
    return radii[best]
