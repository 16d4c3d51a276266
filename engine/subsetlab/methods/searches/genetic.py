"""A genetic algorithm: tournaments, uniform crossover, bit mutation and elitism."""

import numpy as np

from subsetlab.arrays import Bools, RandomState
from subsetlab.kernels.moves import breed
from subsetlab.methods.base import Problem
from subsetlab.methods.searches.population import Move, population_method
from subsetlab.parameters import Number


def start(problem: Problem, masks: Bools, state: RandomState) -> Move:
    settings, parents = problem.settings, np.empty_like(masks)
    tournament, crossover = settings["tournament"], settings["crossover"]
    mutation = min(settings["mutations"] / masks.shape[1], 0.5)
    return lambda fitness, done: breed(masks, fitness, parents, tournament, crossover, mutation, state)


METHOD = population_method(
    "genetic",
    "Genetic algorithm",
    "Breeds new subsets from pairs of good ones. A dependable all-round search when there are dozens of columns.",
    "Population",
    start,
    Number("tournament", "Tournament size", 3, "Each parent is the best of this many subsets.", 1, 100, advanced=True),
    Number(
        "crossover", "Crossover rate", 0.9, "The share of new subsets that mix two parents; the rest copy one.",
        0, 1, whole=False, step=0.05, advanced=True,
    ),
    Number(
        "mutations", "Mutations", 1.0, "How many columns of a new subset are flipped, on average.",
        0, 100, whole=False, step=0.5, advanced=True,
    ),
)  # fmt: skip
