"""The second binary grey wolf optimiser of Emary, Zawbaa and Hassanien (2016)."""

import numpy as np

from subsetlab.arrays import Bools, RandomState
from subsetlab.kernels.moves import move_wolves
from subsetlab.methods.base import Problem
from subsetlab.methods.searches.population import Move, population_method

_LEADERS = 3


def start(problem: Problem, masks: Bools, state: RandomState) -> Move:
    leaders, leader_fitness = masks[np.arange(_LEADERS) % len(masks)], np.full(_LEADERS, -np.inf)
    return lambda fitness, done: move_wolves(masks, fitness, leaders, leader_fitness, 2.0 * (1.0 - done), state)


METHOD = population_method(
    "grey-wolf",
    "Grey wolf",
    "A pack that closes in on the three best subsets found. Pick it for a good answer in few iterations.",
    "Pack",
    start,
)
