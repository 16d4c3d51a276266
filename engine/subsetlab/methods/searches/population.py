"""The loop that the population searches share. Each iteration rates one population, so equal settings cost the same."""

from collections.abc import Callable
from functools import partial

import numpy as np

from subsetlab.arrays import Bools, Doubles, RandomState
from subsetlab.kernels.moves import column_frequencies
from subsetlab.kernels.rng import new_state
from subsetlab.methods.base import ITERATIONS, POPULATION, TRAINING_ACCURACY_PROTOCOL, Family, Method, Problem, Steps
from subsetlab.methods.finish import FINISH, UNFINISHED, begin_search, finish
from subsetlab.parameters import Parameter

#: Turns the population into the next one, in place, given its fitness and the share of the search that is done.
Move = Callable[[Doubles, float], None]
#: Sets up a search's own state around the first population, which is random, and returns its move.
Start = Callable[[Problem, Bools, RandomState], Move]


def evolve(start: Start, problem: Problem) -> Steps:
    objective, state = problem.objective, new_state(problem.generator)
    masks = problem.generator.random((problem.settings["population"], objective.width)) < 0.5
    move = start(problem, masks, state)
    begin_search(problem)
    for done in problem.budget.schedule(problem.settings["iterations"], len(masks)):
        rating, frequencies = objective(masks), np.empty(objective.width)
        column_frequencies(masks, frequencies)
        yield problem.step("search", rating.mean, frequencies, done)
        move(rating.fitness, done)
    yield from finish(problem, frequencies)


def population_method(id: str, name: str, summary: str, members: str, start: Start, *parameters: Parameter) -> Method:
    """`members` is the method's word for its population."""
    return Method(
        id=id,
        name=name,
        family=Family.SEARCH,
        summary=summary,
        weights_title=f"{members}: the share of subsets that hold a column",
        search=partial(evolve, start),
        parameters=(POPULATION, ITERATIONS, *parameters, *FINISH),
        presets={"published": {**TRAINING_ACCURACY_PROTOCOL, **UNFINISHED, "iterations": 300}},
    )
