"""Binary particle swarm (Kennedy and Eberhart, 1997)."""

import numpy as np

from subsetlab.arrays import Bools, Doubles, RandomState
from subsetlab.kernels.moves import fly_swarm, note_own_best
from subsetlab.methods.base import Problem
from subsetlab.methods.searches.population import Move, population_method

_TOP_SPEED = 6.0


def start(problem: Problem, masks: Bools, state: RandomState) -> Move:
    velocity, own_best, own_fitness = np.zeros(masks.shape), masks.copy(), np.full(len(masks), -np.inf)

    def move(fitness: Doubles, done: float) -> None:
        note_own_best(masks, fitness, own_best, own_fitness)
        fly_swarm(masks, velocity, own_best, problem.objective.best.mask, _TOP_SPEED, state)

    return move


METHOD = population_method(
    "particle-swarm",
    "Particle swarm",
    "A swarm of subsets drawn towards the best found. Pick it when columns may only matter together.",
    "Swarm",
    start,
)
