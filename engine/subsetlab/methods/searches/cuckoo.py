"""Binary cuckoo search (Yang and Deb, 2009; Rodrigues and others, 2013)."""

from math import gamma, pi, sin

import numpy as np

from subsetlab.arrays import Bools, Doubles, RandomState
from subsetlab.kernels.moves import lay_eggs
from subsetlab.methods.base import Problem
from subsetlab.methods.searches.population import Move, population_method
from subsetlab.parameters import Number

#: The exponent of the Lévy distribution.
_BETA = 1.5
#: Positions stay within this of zero, so that every bit keeps some chance to change.
_BOUND = 6.0
# A step costs more to draw than the rest of a move, so a run draws this many once and picks among them.
_FLIGHTS = 4096


def levy_steps(count: int, generator: np.random.Generator) -> Doubles:
    """Mantegna's algorithm: mostly short steps, and a few very long ones."""
    ratio = gamma(1 + _BETA) * sin(pi * _BETA / 2) / (gamma((1 + _BETA) / 2) * _BETA * 2 ** ((_BETA - 1) / 2))
    return generator.normal(0, ratio ** (1 / _BETA), count) / np.abs(generator.normal(size=count)) ** (1 / _BETA)


def start(problem: Problem, masks: Bools, state: RandomState) -> Move:
    flights = problem.settings["flight"] * levy_steps(_FLIGHTS, problem.generator)
    eggs = np.where(masks, _BOUND, -_BOUND) * problem.generator.random(masks.shape)
    nests, nest_fitness = eggs.copy(), np.full(len(masks), -np.inf)
    abandoned = int(problem.settings["abandon"] * len(masks))
    return lambda fitness, done: lay_eggs(masks, fitness, eggs, nests, nest_fitness, flights, abandoned, _BOUND, state)


METHOD = population_method(
    "cuckoo",
    "Cuckoo search",
    "Improves each subset by small steps and rare long jumps. Pick it when other searches settle too early.",
    "Nests",
    start,
    Number(
        "flight", "Step size", 0.1, "The scale of the Lévy flights.", 0.001, 10, whole=False, step=0.05, advanced=True
    ),
    Number(
        "abandon", "Nests abandoned", 0.25, "The share of the subsets, worst first, that each iteration draws afresh.",
        0, 0.9, whole=False, step=0.05, advanced=True,
    ),
)  # fmt: skip
