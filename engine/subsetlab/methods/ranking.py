"""From a ranking of the columns to a subset: the size is given, or chosen by the scorer."""

from collections.abc import Iterator

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.methods.base import Problem, Step
from subsetlab.methods.report import Sweep
from subsetlab.parameters import Number

_MOST_TRIED = 100

SIZE = Number(
    "size", "Columns to keep", None,
    f"How many of the best-ranked columns to keep. Automatic cross-validates sizes up to {_MOST_TRIED}.",
    1, 1_000_000, unset="auto",
)  # fmt: skip


def largest_size(problem: Problem) -> int:
    """How far down a ranking must reach, required columns included."""
    objective = problem.objective
    wanted = max(problem.settings["size"] or _MOST_TRIED, int(objective.required.sum()))
    return min(wanted, objective.limit, objective.width)


def size_ladder(smallest: int, largest: int) -> list[int]:
    """Every small size, then steps of about a quarter."""
    sizes = [smallest]
    while sizes[-1] < largest:
        sizes.append(min(sizes[-1] + max(1, sizes[-1] // 4), largest))
    return sizes


def as_weights(merit: Doubles) -> Doubles:
    """Merits as shares of the highest."""
    return np.maximum(merit, 0) / max(merit.max(), 1e-300)


def leading(order: Ints, size: int, required: Bools) -> Bools:
    """The required columns, and then those of `order` until there are `size` in all."""
    mask = required.copy()
    mask[order[~required[order]][: max(size - int(required.sum()), 0)]] = True
    return mask


def watch(problem: Problem, phase: str, mask: Bools, weights: Doubles, progress: float) -> Step:
    """A step whose subset the method chose for itself. The score only monitors it."""
    problem.objective.settle_on(mask.copy())
    return Step(phase, problem.objective.best, problem.objective.best.fitness, weights, progress)


def keep_best(problem: Problem, order: Ints, weights: Doubles, done: float = 0.0) -> Iterator[Step]:
    """`order` lists columns best first, at least as far as `largest_size`. `done` is the progress so far."""
    required = problem.objective.required
    sizes = size_ladder(max(int(required.sum()), 1), largest_size(problem))
    steps: list[Step] = []
    for size in sizes:
        progress = done + (1 - done) * (len(steps) + 1) / len(sizes)
        steps.append(watch(problem, "grow", leading(order, size, required), weights, progress))
        yield steps[-1]
    if problem.settings["size"] is None:
        best = max(steps, key=lambda step: step.best.fitness).best
        scores = tuple(step.best.score for step in steps)
        problem.report.show(
            Sweep("Choice of size", "columns", tuple(map(float, sizes)), scores, chosen=float(best.size))
        )
        yield watch(problem, "choose", best.mask, weights, 1.0)
