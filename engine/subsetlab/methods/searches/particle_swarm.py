"""Binary particle swarm (Kennedy and Eberhart, 1997)."""

import numpy as np

from subsetlab.arrays import Bools, RandomState
from subsetlab.kernels.moves import move_particles
from subsetlab.methods.base import Problem
from subsetlab.methods.searches.population import Move, population_method

#: The limit on a velocity, which leaves every bit some chance to change.
_MAX_SPEED = 6.0


def start(problem: Problem, masks: Bools, state: RandomState) -> Move:
    velocity, personal_best, best_fitness = np.zeros(masks.shape), masks.copy(), np.full(len(masks), -np.inf)
    return lambda fitness, done: move_particles(
        masks, fitness, velocity, personal_best, best_fitness, problem.objective.best.mask, _MAX_SPEED, state
    )


METHOD = population_method(
    "particle-swarm",
    "Particle swarm",
    "A swarm of subsets drawn towards the best found. Pick it when columns may only matter together.",
    "Swarm",
    start,
)
