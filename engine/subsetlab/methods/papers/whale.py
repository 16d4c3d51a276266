"""The whale optimiser, plain or adaptive, and the search that it makes with any scorer."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from subsetlab.arrays import Doubles
from subsetlab.kernels.chance import new_state
from subsetlab.kernels.whales import move_whales
from subsetlab.methods.base import ITERATIONS, POPULATION, Family, Method, Problem, Step
from subsetlab.methods.finish import FINISH, finish
from subsetlab.parameters import Settings, Switch
from subsetlab.scoring.objective import Objective

POD = (
    replace(POPULATION, label="Whales", default=50),
    replace(ITERATIONS, default=50, step=10),
    Switch(
        "adaptive", "Adaptive inertia", True,
        "Weaken the leader's pull over the last two thirds of the search. Off is the plain whale search.",
        advanced=True,
    ),
)  # fmt: skip


def inertia(done: float, generator: np.random.Generator) -> float:
    """The paper's ω, when this share of the iterations is done."""
    falling = 1 - ((3 * done - 1) / 2) ** 2
    return 1.0 if done <= 1 / 3 else falling if done <= 2 / 3 else generator.random() * falling


def swim(
    rate: Callable[[Doubles], Doubles], dimensions: int, settings: Settings, generator: np.random.Generator
) -> Iterator[tuple[Doubles, float]]:
    """Maximise over [-1, 1] in each dimension. Yields the best position and the mean fitness in each iteration."""
    positions, state = generator.uniform(-1, 1, (settings["population"], dimensions)), new_state(generator)
    leader, highest = positions[0], -np.inf
    for iteration in range(settings["iterations"]):
        fitness = rate(positions)
        if fitness.max() > highest:
            leader, highest = positions[fitness.argmax()].copy(), fitness.max()
        yield leader, float(fitness.mean())
        done = iteration / settings["iterations"]
        move_whales(positions, leader, 2 * (1 - done), inertia(done, generator) if settings["adaptive"] else 1.0, state)


def hunt(problem: Problem, objective: Objective) -> Iterator[tuple[Doubles, float]]:
    """A whale holds the columns in which it is above zero. Yields the share that hold each, and the mean fitness."""
    masks = np.empty((problem.settings["population"], objective.width), bool)

    def rate(positions: Doubles) -> Doubles:
        np.greater(positions, 0, out=masks)
        fitness = objective(masks).fitness
        np.copysign(positions, masks - 0.5, out=positions)  # a whale learns how its subset was repaired
        return fitness

    for _, mean_fitness in swim(rate, objective.width, problem.settings, problem.generator):
        yield masks.mean(axis=0), mean_fitness


def search(problem: Problem) -> Iterator[Step]:
    for iteration, (shares, mean_fitness) in enumerate(hunt(problem, problem.objective), start=1):
        yield Step("search", problem.objective.best, mean_fitness, shares, iteration / problem.settings["iterations"])
    yield from finish(problem, shares)


METHOD = Method(
    id="whale",
    name="Whale search",
    family=Family.SEARCH,
    summary="Subsets circle in on the best one found. Pick it to try the whale optimiser with a scorer of your choice.",
    weights_title="Whales: the share that hold a column",
    search=search,
    parameters=(*POD, *FINISH),
)
