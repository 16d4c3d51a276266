"""From a ranking of the columns to a subset: the size is given, or chosen by the scorer."""

from collections.abc import Sequence

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.methods.base import Problem, Steps
from subsetlab.methods.report import SIZE_CHART, Sweep
from subsetlab.parameters import Number
from subsetlab.scoring.objective import Candidate

_MAX_TRIED = 100
#: The share of a budget that a ranking gets before its size is chosen.
_RANKING_SHARE = 0.8

SIZE = Number(
    "size", "Columns to keep", None,
    f"How many of the best-ranked columns to keep. Automatic cross-validates sizes up to {_MAX_TRIED}.",
    1, 1_000_000, unset="auto",
)  # fmt: skip


def largest_size(problem: Problem) -> int:
    """How far down a ranking must reach, required columns included."""
    objective = problem.objective
    wanted = max(problem.settings["size"] or _MAX_TRIED, int(objective.required.sum()))
    return min(wanted, objective.limit, objective.width)


def size_grid(smallest: int, largest: int) -> list[int]:
    """Every small size, then steps of about a quarter."""
    sizes = [smallest]
    while sizes[-1] < largest:
        sizes.append(min(sizes[-1] + max(1, sizes[-1] // 4), largest))
    return sizes


def as_weights(scores: Doubles) -> Doubles:
    """Scores as shares of the highest."""
    return np.maximum(scores, 0) / max(scores.max(), 1e-300)


def leading(order: Ints, size: int, required: Bools) -> Bools:
    """The required columns, and then those of `order` until there are `size` in all."""
    mask = required.copy()
    mask[order[~required[order]][: max(size - int(required.sum()), 0)]] = True
    return mask


def within_limits(problem: Problem, order: Sequence[int] | Ints) -> Bools:
    """The required columns, and as many of `order`, which is best first, as the size limit allows."""
    return leading(np.asarray(order, np.int64), problem.objective.limit, problem.objective.required)


def begin_ranking(problem: Problem) -> None:
    """Begin the stage that `keep_best` follows, and leave it the evaluations that it needs."""
    chooses = problem.settings["size"] is None
    problem.budget.begin_stage(_RANKING_SHARE if chooses else 1.0, held_back=len(_sizes(problem)) if chooses else 1)


def _sizes(problem: Problem) -> list[int]:
    return size_grid(max(int(problem.objective.required.sum()), 1), largest_size(problem))


def keep_best(problem: Problem, order: Ints, weights: Doubles, done: float = 0.0) -> Steps:
    """`order` lists columns best first, at least as far as `largest_size`. `done` is the progress so far."""
    size_is_given = problem.settings["size"] is not None
    if size_is_given and not problem.settings.get("curve", True):
        yield problem.final_step("grow", leading(order, largest_size(problem), problem.objective.required), weights)
        return
    budget, sizes = problem.budget, _sizes(problem)
    masks = [leading(order, size, problem.objective.required) for size in sizes]
    subsets = [(mask, done + (1 - done) * count / len(sizes)) for count, mask in enumerate(masks, start=1)]
    budget.begin_stage(held_back=int(size_is_given))
    if size_is_given:
        for mask, progress in subsets[:-1]:
            yield from problem.plot_step("grow", mask, weights, progress)
        yield problem.final_step("grow", masks[-1], weights)
        return
    tried: list[Candidate] = []
    for mask, progress in budget.in_time(subsets[: budget.allow(len(subsets))]):
        yield (step := problem.rate("grow", mask, weights, progress))
        tried.append(step.current)
    problem.objective.best = best = max(tried, key=lambda each: each.fitness)
    values, scores = tuple(map(float, sizes[: len(tried)])), tuple(each.score for each in tried)
    problem.report.show(Sweep(SIZE_CHART, "columns", values, scores, chosen=float(best.size)))
    yield problem.step("choose", best.fitness, weights, 1.0)
