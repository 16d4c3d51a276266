"""The whale optimisation algorithm (Mirjalili and Lewis, 2016), plain or adaptive, with any scorer."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np

from subsetlab.arrays import Doubles
from subsetlab.kernels.moves import move_whales
from subsetlab.kernels.rng import new_state
from subsetlab.methods.base import ITERATIONS, POPULATION, Family, Method, Problem, Steps
from subsetlab.methods.finish import FINISH, begin_search, finish
from subsetlab.parameters import Settings, Switch
from subsetlab.scoring.objective import Objective

WHALE_PARAMETERS = (
    replace(POPULATION, label="Whales", default=50),
    replace(ITERATIONS, default=50, step=10),
    Switch(
        "adaptive", "Adaptive inertia", True,
        "Weaken the best subset's influence over the last two thirds of the search. Off is the plain whale search.",
        advanced=True,
    ),
)  # fmt: skip


def inertia(done: float, generator: np.random.Generator) -> float:
    """The paper's ω, when this share of the iterations is done."""
    falling = 1 - ((3 * done - 1) / 2) ** 2
    return 1.0 if done <= 1 / 3 else falling if done <= 2 / 3 else generator.random() * falling


def optimise(
    rate: Callable[[Doubles], Doubles], dimensions: int, schedule: Iterable[float], settings: Settings,
    generator: np.random.Generator,
) -> Iterator[tuple[Doubles, float]]:  # fmt: skip
    """Maximise over [-1, 1] in each dimension. Each iteration yields the best position and its share in `schedule`."""
    positions, state = generator.uniform(-1, 1, (settings["population"], dimensions)), new_state(generator)
    leader, highest, before = positions[0], -np.inf, 0.0
    for done in schedule:
        fitness = rate(positions)
        if fitness.max() > highest:
            leader, highest = positions[fitness.argmax()].copy(), fitness.max()
        yield leader, done
        weight = inertia(before, generator) if settings["adaptive"] else 1.0
        move_whales(positions, leader, 2 * (1 - before), weight, state)
        before = done


def whale_search(problem: Problem, objective: Objective, extra_cost: int = 0) -> Iterator[tuple[Doubles, float, float]]:
    """A whale holds the columns in which it is above zero.

    Yields the share that hold each column, the mean fitness and the progress. The caller spends `extra_cost`
    evaluations of its own in each iteration.
    """
    settings = problem.settings
    masks, mean_fitness = np.empty((settings["population"], objective.width), bool), 0.0

    def rate(positions: Doubles) -> Doubles:
        nonlocal mean_fitness
        np.greater(positions, 0, out=masks)
        fitness, _, mean_fitness = objective(masks)
        np.copysign(positions, masks - 0.5, out=positions)  # the position follows the repaired subset
        return fitness

    schedule = problem.budget.schedule(settings["iterations"], len(masks) + extra_cost)
    for _, done in optimise(rate, objective.width, schedule, settings, problem.generator):
        yield masks.mean(axis=0), mean_fitness, done


def search(problem: Problem) -> Steps:
    begin_search(problem)
    for shares, mean_fitness, done in whale_search(problem, problem.objective):
        yield problem.step("search", mean_fitness, shares, done)
    yield from finish(problem, shares)


METHOD = Method(
    id="whale",
    name="Whale search",
    family=Family.SEARCH,
    summary="Subsets circle in on the best one found. Pick it to try the whale optimiser with a scorer of your choice.",
    weights_title="Whales: the share that hold a column",
    search=search,
    parameters=(*WHALE_PARAMETERS, *FINISH),
)
