"""A short climb from a search's best subset, by adding and dropping columns.

Population searches end near a good subset but rarely on it: the memory search, for one, keeps a quarter of the
useless columns switched on.
"""

from collections.abc import Iterator

import numpy as np

from subsetlab.arrays import Doubles
from subsetlab.methods.base import Problem, Step
from subsetlab.parameters import Switch

POLISH = Switch(
    "polish", "Polish the result", True,
    "After the search, add and drop single columns for as long as that helps.", advanced=True,
)  # fmt: skip

_MOST_FLIPS = 256
_MOST_ROUNDS = 100


def polish(problem: Problem, weights: Doubles) -> Iterator[Step]:
    """Each round tries single flips, then the helpful ones together, best first. `weights` is only passed on."""
    objective = problem.objective
    optional = np.flatnonzero(~objective.required)
    if not problem.settings["polish"] or len(optional) == 0:
        return
    for _ in range(_MOST_ROUNDS):
        start = objective.best
        columns = problem.generator.permutation(optional)[:_MOST_FLIPS]
        flips = np.zeros((len(columns), objective.width), bool)
        flips[np.arange(len(columns)), columns] = True
        rating = objective(start.mask ^ flips)
        helpful = (rating.fitness > start.fitness) | ((rating.fitness == start.fitness) & start.mask[columns])
        ranked = np.flatnonzero(helpful)[np.argsort(-rating.fitness[helpful], kind="stable")]
        if len(ranked) > 1:
            objective(start.mask ^ np.logical_or.accumulate(flips[ranked]))
        if objective.best is start:
            return
        yield Step("polish", objective.best, rating.mean, weights, 1.0)
