"""Binary particle swarm (Kennedy and Eberhart, 1997)."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from subsetlab.kernels.chance import new_state
from subsetlab.kernels.moves import fly_swarm
from subsetlab.methods.base import ITERATIONS, POPULATION, TRAINING_ACCURACY_PROTOCOL, Family, Method, Problem, Step
from subsetlab.methods.finish import FINISH, UNFINISHED, finish

_TOP_SPEED = 6.0


def search(problem: Problem) -> Iterator[Step]:
    objective, iterations = problem.objective, problem.settings["iterations"]
    state = new_state(problem.generator)
    masks = problem.generator.random((problem.settings["population"], objective.width)) < 0.5
    velocity = np.zeros(masks.shape)
    own_best, own_fitness = masks.copy(), np.full(len(masks), -np.inf)

    for iteration in range(1, iterations + 1):
        rating = objective(masks)
        improved = rating.fitness > own_fitness
        own_best[improved], own_fitness[improved] = masks[improved], rating.fitness[improved]
        shares = masks.mean(axis=0)
        yield Step("search", objective.best, rating.mean, shares, iteration / iterations)
        fly_swarm(masks, velocity, own_best, objective.best.mask, _TOP_SPEED, state)
    yield from finish(problem, shares)


METHOD = Method(
    id="particle-swarm",
    name="Particle swarm",
    family=Family.SEARCH,
    summary="A swarm of subsets drawn towards the best found. Pick it when columns may only matter together.",
    weights_title="Swarm: the share of subsets that hold a column",
    search=search,
    parameters=(POPULATION, replace(ITERATIONS, default=100), *FINISH),
    defaults={"scorer": "knn"},
    presets={"published": {**TRAINING_ACCURACY_PROTOCOL, **UNFINISHED, "iterations": 300}},
)
