"""What follows a population search by default: a short climb, then a check that each column earns its place."""

from collections.abc import Iterator

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.methods.base import Problem, Step
from subsetlab.parameters import Switch
from subsetlab.scoring.objective import Objective

FINISH = (
    Switch(
        "polish", "Polish the result", True,
        "After the search, add and drop single columns for as long as that helps.", advanced=True,
    ),
    Switch(
        "prune", "Drop lucky columns", True,
        "At the end, drop the columns that raised the score without clearly improving the predicted probabilities. "
        "This removes most noise, and may remove weak but real columns too.",
    ),
)  # fmt: skip
UNFINISHED = {parameter.key: False for parameter in FINISH}

_MOST_FLIPS = 256
_MOST_CLIMBS = 100
#: The standard errors by which a column must improve the Brier score.
_LEAST_EVIDENCE = 1.0


def finish(problem: Problem, weights: Doubles) -> Iterator[Step]:
    """`weights` is only passed on."""
    objective = problem.objective
    if problem.settings["polish"]:
        for mean_fitness in _polish(objective, problem.generator):
            yield Step("polish", objective.best, mean_fitness, weights, 1.0)
    if problem.settings["prune"]:
        for fitness in _prune(objective):
            yield Step("prune", objective.best, fitness, weights, 1.0)


def _polish(objective: Objective, generator: np.random.Generator) -> Iterator[float]:
    """Population searches end near a good subset, but rarely on it. Each round tries single flips, then the helpful
    ones together, best first."""
    optional = np.flatnonzero(~objective.required)
    for _ in range(_MOST_CLIMBS if len(optional) else 0):
        start = objective.best
        columns = generator.permutation(optional)[:_MOST_FLIPS]
        flips = _single_flips(columns, objective.width)
        rating = objective(start.mask ^ flips)
        helpful = (rating.fitness > start.fitness) | ((rating.fitness == start.fitness) & start.mask[columns])
        ranked = np.flatnonzero(helpful)[np.argsort(-rating.fitness[helpful], kind="stable")]
        if len(ranked) > 1:
            objective(start.mask ^ np.logical_or.accumulate(flips[ranked]))
        if objective.best is start:
            return
        yield rating.mean


def _prune(objective: Objective) -> Iterator[float]:
    """Among thousands of subsets, some noise column always tips a few borderline rows. It rarely improves the
    probabilities too, which the search did not steer by."""
    while objective.best.size > 1:
        mask = objective.best.mask.copy()
        columns = np.flatnonzero(mask & ~objective.required)
        if len(columns) == 0:
            return
        evidence = objective.evidence_for(mask, mask ^ _single_flips(columns, objective.width))
        # Few at a time, because each of two near-copies looks needless while the other is there.
        weakest = np.argsort(evidence, kind="stable")[: max(1, (len(columns) - 20) // 4)]
        weakest = weakest[evidence[weakest] < _LEAST_EVIDENCE]
        if len(weakest) == 0:
            return
        mask[columns[weakest]] = False
        objective.settle_on(mask)
        yield objective.best.fitness


def _single_flips(columns: Ints, width: int) -> Bools:
    return columns[:, None] == np.arange(width)
