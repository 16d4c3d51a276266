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
    tried: list[tuple[float, float, int]] = []
    for radius in budget.paced(affordable):
        order = columns_at(radius)
        shown, whole = within_limits(problem, order), leading(order, objective.width, objective.required)
        done, fits = affordable.index(radius) + 1, (shown == whole).all()
        if not fits:
            score = float(objective.scores(whole[None])[0])
            budget.spent += 1
        # Cut down to the size limit, a subset only draws the curve, so it must leave an evaluation for each radius.
        step, to_come = None, len(affordable) - done
        if fits or budget.allow(to_come + 1) > to_come:
            step = problem.rate("sweep", shown, whole.astype(float), share * done / len(affordable))
            score = step.current.score if fits else score
        tried.append((radius, score, int(whole.sum())))
        best = max(tried, key=lambda each: (each[1], -each[2]))[0]
        values, scores, sizes = zip(*tried, strict=True)
        problem.report.show(Sweep("Radius sweep", "radius", values, scores, sizes, best))
        if step:
            yield step
    problem.report.note(f"The radius {best:g} scored best of {len(tried)} on the training rows.")
    return best
