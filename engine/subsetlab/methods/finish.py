"""What follows a population search by default: hill climbing, then backward elimination by a paired test."""

from collections.abc import Iterator

import numpy as np

from subsetlab.arrays import Bools, Doubles
from subsetlab.methods.base import Problem, Steps
from subsetlab.parameters import Switch
from subsetlab.scoring.objective import Objective, single_flips

FINISH = (
    Switch(
        "polish", "Polish the result", True,
        "After the search, add and drop single columns for as long as that helps.", advanced=True,
    ),
    Switch(
        "prune", "Drop noise columns", True,
        "At the end, drop the columns that raised the score without clearly improving the predicted probabilities. "
        "This removes most noise, and may remove weak but real columns too.",
    ),
)  # fmt: skip
UNFINISHED = {parameter.key: False for parameter in FINISH}

#: The search's share of a budget, and then the polish's share of the rest.
_SEARCH_SHARE, _POLISH_SHARE = 0.8, 0.5
# Limits on work.
_MAX_FLIPS = 256
_MAX_ROUNDS = 100
#: The standard errors by which a column must improve the Brier loss: the one-standard-error rule.
_MIN_Z_SCORE = 1.0
#: Pruning drops at once a quarter of the columns beyond 20, and at least one.
_ONE_BY_ONE, _DROP_DIVISOR = 20, 4


def begin_search(problem: Problem, held_back: int = 0) -> None:
    """Begin the stage that `finish` follows, and leave it a part of the budget if it has work to do."""
    finishing = any(problem.settings[key] for key in UNFINISHED)
    problem.budget.begin_stage(_SEARCH_SHARE if finishing else 1.0, held_back)


def finish(problem: Problem, weights: Doubles) -> Steps:
    """`weights` is only passed on."""
    objective, prunes = problem.objective, problem.settings["prune"]
    if problem.settings["polish"]:
        problem.budget.begin_stage(_POLISH_SHARE if prunes else 1.0)
        for mean_fitness in _polish(objective, problem.generator):
            yield problem.step("polish", mean_fitness, weights, 1.0)
    problem.budget.begin_stage()
    while prunes and (mask := _pruned(objective)) is not None:
        yield problem.final_step("prune", mask, weights)
        if problem.budget.out_of_time():
            return


def _polish(objective: Objective, generator: np.random.Generator) -> Iterator[float]:
    """Population searches end near a good subset, but rarely on it. Each round tries single flips, then the helpful
    ones together, best first."""
    optional = np.flatnonzero(~objective.required)
    for _ in range(_MAX_ROUNDS if len(optional) else 0):
        if objective.budget.exhausted():
            return
        start = objective.best
        columns = generator.permutation(optional)[:_MAX_FLIPS]
        flips = single_flips(columns, objective.width)
        rating = objective(start.mask ^ flips)
        helpful = (rating.fitness > start.fitness) | ((rating.fitness == start.fitness) & start.mask[columns])
        ranked = np.flatnonzero(helpful)[np.argsort(-rating.fitness[helpful], kind="stable")]
        if len(ranked) > 1:
            objective(start.mask ^ np.logical_or.accumulate(flips[ranked]))
        if objective.best is start:
            return
        yield rating.mean


def _pruned(objective: Objective) -> Bools | None:
    """The best subset without its weakest columns, or None if all pass the test.

    Among thousands of subsets, some noise column always flips a few borderline predictions. It rarely improves the
    probabilities too, which the search did not optimise.
    """
    mask = objective.best.mask.copy()
    optional = np.flatnonzero(mask & ~objective.required).tolist()
    # The test also rates the subset itself, and the caller rates the pruned one.
    if mask.sum() == 1 or not optional or not len(columns := np.array(objective.budget.evenly(optional, extra=2))):
        return None
    z_scores = objective.paired_z_scores(mask, mask ^ single_flips(columns, objective.width))
    # Few at a time, because each of two near-copies looks redundant while the other is there.
    weakest = np.argsort(z_scores, kind="stable")[: max(1, (len(optional) - _ONE_BY_ONE) // _DROP_DIVISOR)]
    mask[columns[weakest[z_scores[weakest] < _MIN_Z_SCORE]]] = False
    return mask if mask.sum() < objective.best.size else None
