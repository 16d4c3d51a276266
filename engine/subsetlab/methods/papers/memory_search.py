"""Population random search with memory (K. S. Sarin, 2019). docs/memory-search.md describes it."""

import numpy as np

from subsetlab.arrays import Bools, Doubles, RandomState
from subsetlab.kernels.moves import redraw_bits
from subsetlab.kernels.rng import new_state
from subsetlab.methods.base import ITERATIONS, POPULATION, TRAINING_ACCURACY_PROTOCOL, Family, Method, Problem, Steps
from subsetlab.methods.finish import FINISH, UNFINISHED, begin_search, finish
from subsetlab.parameters import Choice, Number, Switch
from subsetlab.scoring.objective import Objective

_MAX_REDRAWS = 20


def search(problem: Problem) -> Steps:
    objective, settings = problem.objective, problem.settings
    cap, state = settings["memory_cap"], new_state(problem.generator)
    begin_search(problem)
    masks = _first_population(problem)
    memory, uniform = np.zeros(objective.width), np.full(objective.width, 0.5)
    visited = set(objective.repair(masks)[1])

    for iteration, done in enumerate(problem.budget.schedule(settings["iterations"], len(masks)), start=1):
        rating = objective(masks)
        memory += masks[rating.leader]
        shares = memory / iteration
        yield problem.step("search", rating.mean, shares, done)

        probabilities = shares if iteration >= settings["memory_from"] else uniform
        spread = settings["spread"] * (1 - settings["spread_fall"] * done)
        slope = 1 - settings["slope_fall"] * done
        redraw_bits(masks, probabilities, cap, spread, slope, state)
        if settings["avoid_repeats"]:
            _redraw_visited(masks, visited, objective, probabilities, cap, settings["spread"], state)
    yield from finish(problem, shares)


def _first_population(problem: Problem) -> Bools:
    count, width, generator = problem.settings["population"], problem.objective.width, problem.generator
    if problem.settings["start"] == "sobol":
        return _sobol_points(count, width, generator) < 0.5
    if problem.settings["start"] == "chaotic":
        masks = _logistic_points(count, width, generator) < 0.5
        with_opposites = np.concatenate([masks, ~masks])
        return with_opposites[np.argsort(-problem.objective(with_opposites).fitness, kind="stable")[:count]]
    return generator.random((count, width)) < 0.5


def _sobol_points(count: int, width: int, generator: np.random.Generator) -> Doubles:
    from scipy.stats.qmc import Sobol  # slow to import, and only this option needs it

    widths = [min(Sobol.MAXDIM, width - start) for start in range(0, width, Sobol.MAXDIM)]
    return np.hstack([Sobol(part, rng=generator).random_base2((count - 1).bit_length())[:count] for part in widths])


def _logistic_points(count: int, width: int, generator: np.random.Generator) -> Doubles:
    """Successive values of the chaotic map x ← 4x(1 - x), one orbit for each column."""
    points = np.empty((count, width))
    points[0] = generator.uniform(0.01, 0.99, width)
    for index in range(1, count):
        points[index] = 4 * points[index - 1] * (1 - points[index - 1])
    return points


def _redraw_visited(
    masks: Bools, visited: set[bytes], objective: Objective, probabilities: Doubles, cap: float, spread: float,
    state: RandomState,
) -> None:  # fmt: skip
    """Move subsets on until they are new. Gives up after a few tries, since a small space can be used up."""
    waiting = np.arange(len(masks))
    for attempt in range(_MAX_REDRAWS + 1):
        moved, repeats = masks[waiting], []
        if attempt:
            redraw_bits(moved, probabilities, cap, spread, 1.0, state)
        for index, key in zip(waiting, objective.repair(moved)[1], strict=True):
            if key in visited:
                repeats.append(index)
            visited.add(key)
        masks[waiting] = moved
        if not repeats:
            return
        waiting = np.array(repeats)


METHOD = Method(
    id="memory-search",
    name="Memory search",
    family=Family.PAPER,
    summary="Tries thousands of subsets, favouring the columns that did well before. A good plain search.",
    weights_title="Memory: how often a column was in the leading subset",
    search=search,
    parameters=(
        POPULATION,
        ITERATIONS,
        Number(
            "spread", "Step size", 2.0, "How much of a subset is redrawn in one move (σg in the paper).",
            0.01, 10, whole=False, step=0.25, advanced=True,
        ),
        Number(
            "memory_cap", "Trust in memory", 0.75,
            "The highest chance that memory can give a column; one minus this is the lowest (pg in the paper).",
            0.5, 1, whole=False, step=0.05, advanced=True,
        ),
        Number(
            "memory_from", "Use memory from", 1, "The first iteration that uses the memory (tg in the paper).",
            1, 20_000, advanced=True,
        ),
        Choice(
            "start", "First subsets", "random",
            "Quasi-random subsets cover the columns evenly. Chaotic opposition keeps the better half of a chaotic "
            "population and its opposites.",
            {"random": "Random", "sobol": "Quasi-random (Sobol)", "chaotic": "Chaotic opposition"}, advanced=True,
        ),
        Number(
            "spread_fall", "Step size falls by", 0.0, "The share of the step size that is gone by the last iteration.",
            0, 1, whole=False, step=0.1, advanced=True,
        ),
        Number(
            "slope_fall", "Slope falls by", 0.0,
            "The share of the slope of tanh, which turns a step into a number of columns, that is gone by the last "
            "iteration.",
            0, 1, whole=False, step=0.1, advanced=True,
        ),
        Switch("avoid_repeats", "Avoid repeats", False, "Redraw subsets that were already visited.", advanced=True),
        *FINISH,
    ),
    presets={"published": {**TRAINING_ACCURACY_PROTOCOL, **UNFINISHED, "iterations": 300}},
)  # fmt: skip
