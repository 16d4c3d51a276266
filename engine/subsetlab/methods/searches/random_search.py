"""Uniformly random subsets: the baseline that any search should beat."""

from subsetlab.arrays import Bools, RandomState
from subsetlab.kernels.moves import draw_subsets
from subsetlab.methods.base import Problem
from subsetlab.methods.searches.population import Move, population_method


def start(problem: Problem, masks: Bools, state: RandomState) -> Move:
    return lambda fitness, done: draw_subsets(masks, state)


METHOD = population_method(
    "random",
    "Random search",
    "Draws subsets at random. Pick it as the baseline that any other search should beat.",
    "Draws",
    start,
)
