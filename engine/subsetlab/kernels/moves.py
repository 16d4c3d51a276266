"""How the population searches move from one iteration to the next."""

import numpy as np

from subsetlab.arrays import Bools, Doubles, RandomState
from subsetlab.kernels.compiler import helper, kernel
from subsetlab.kernels.rng import below, normal, uniform
from subsetlab.kernels.subsets import list_columns


@helper
def _sigmoid_bit(position: float, state: RandomState) -> bool:
    return uniform(state) * (1.0 + np.exp(-position)) < 1.0


@helper
def _copy_subset(source: Bools, origin: int, target: Bools, index: int) -> None:
    for column in range(source.shape[1]):
        target[index, column] = source[origin, column]


@kernel
def count_shares(masks: Bools, shares: Doubles) -> None:
    """Fill in the share of the subsets that hold each column."""
    for column in range(masks.shape[1]):
        count = 0
        for subset in range(masks.shape[0]):
            count += masks[subset, column]
        shares[column] = count / masks.shape[0]


@kernel
def redraw_bits(masks: Bools, shares: Doubles, cap: float, spread: float, slope: float, state: RandomState) -> None:
    """The memory search's move: redraw some of each subset's ones, or some of its zeros.

    A redrawn bit is set with its column's share of past leaders, clipped to [1 - cap, cap].
    """
    pool = np.empty(masks.shape[1], np.int64)
    for subset in range(masks.shape[0]):
        step = spread * normal(state)
        count = list_columns(masks, subset, step < 0, pool)
        for picked in range(int(count * abs(np.tanh(slope * step)) + 0.5)):
            index = picked + below(state, count - picked)
            column = pool[index]
            pool[index] = pool[picked]
            masks[subset, column] = uniform(state) < min(max(shares[column], 1.0 - cap), cap)


@kernel
def draw_subsets(masks: Bools, state: RandomState) -> None:
    """Make every subset equally likely."""
    for subset in range(masks.shape[0]):
        for column in range(masks.shape[1]):
            masks[subset, column] = uniform(state) < 0.5


@kernel
def note_own_best(masks: Bools, fitness: Doubles, own_best: Bools, own_fitness: Doubles) -> None:
    for particle in range(masks.shape[0]):
        if fitness[particle] > own_fitness[particle]:
            own_fitness[particle] = fitness[particle]
            _copy_subset(masks, particle, own_best, particle)


@kernel
def fly_swarm(
    masks: Bools, velocity: Doubles, own_best: Bools, swarm_best: Bools, top_speed: float, state: RandomState
) -> None:
    """Kennedy and Eberhart's binary particle swarm move."""
    for particle in range(masks.shape[0]):
        for column in range(masks.shape[1]):
            here = 1.0 * masks[particle, column]
            speed = velocity[particle, column]
            speed += 2.0 * uniform(state) * (own_best[particle, column] - here)
            speed += 2.0 * uniform(state) * (swarm_best[column] - here)
            speed = min(max(speed, -top_speed), top_speed)
            velocity[particle, column] = speed
            masks[particle, column] = _sigmoid_bit(speed, state)


@kernel
def lay_eggs(
    masks: Bools, fitness: Doubles, eggs: Doubles, nests: Doubles, nest_fitness: Doubles, flights: Doubles,
    abandoned: int, reach: float, state: RandomState,
) -> None:  # fmt: skip
    """Binary cuckoo search. `eggs` are the positions from which `masks` were drawn; a fitter egg takes over its nest.

    Each nest then lays one egg: a step from `flights` away, or anywhere within `reach` if it is among the worst.
    """
    count, width = masks.shape
    for nest in range(count):
        if fitness[nest] > nest_fitness[nest]:
            nest_fitness[nest] = fitness[nest]
            for column in range(width):
                nests[nest, column] = eggs[nest, column]
    for _ in range(abandoned):
        worst, lowest = 0, np.inf
        for nest in range(count):
            if -np.inf < nest_fitness[nest] < lowest:
                worst, lowest = nest, nest_fitness[nest]
        nest_fitness[worst] = -np.inf
    for nest in range(count):
        for column in range(width):
            if nest_fitness[nest] == -np.inf:
                position = reach * (2.0 * uniform(state) - 1.0)
            else:
                position = min(max(nests[nest, column] + flights[below(state, len(flights))], -reach), reach)
            eggs[nest, column] = position
            masks[nest, column] = _sigmoid_bit(position, state)


@helper
def _promote(masks: Bools, wolf: int, fitness: float, leaders: Bools, leader_fitness: Doubles) -> None:
    """Put a wolf among the leaders, fittest first, if it earns a place and its subset is not there already."""
    index = len(leaders)
    if fitness <= leader_fitness[index - 1]:
        return
    for leader in range(len(leaders)):
        differences = 0
        for column in range(masks.shape[1]):
            differences += masks[wolf, column] != leaders[leader, column]
        if differences == 0 and leader_fitness[leader] > -np.inf:
            return
    index -= 1
    while index > 0 and fitness > leader_fitness[index - 1]:
        leader_fitness[index] = leader_fitness[index - 1]
        _copy_subset(leaders, index - 1, leaders, index)
        index -= 1
    leader_fitness[index] = fitness
    _copy_subset(masks, wolf, leaders, index)


@kernel
def hunt(
    masks: Bools, fitness: Doubles, leaders: Bools, leader_fitness: Doubles, boldness: float, state: RandomState
) -> None:
    """Emary's second binary grey wolf move. `boldness` is his a, which falls from 2 to 0."""
    for wolf in range(masks.shape[0]):
        _promote(masks, wolf, fitness[wolf], leaders, leader_fitness)
    for wolf in range(masks.shape[0]):
        for column in range(masks.shape[1]):
            pulls = 0.0
            for leader in range(len(leaders)):
                prey = 1.0 * leaders[leader, column]
                distance = abs(2.0 * uniform(state) * prey - masks[wolf, column])
                pulls += prey - boldness * (2.0 * uniform(state) - 1.0) * distance
            masks[wolf, column] = _sigmoid_bit(10.0 * (pulls / len(leaders) - 0.5), state)


@helper
def _tournament(fitness: Doubles, entrants: int, state: RandomState) -> int:
    winner = below(state, len(fitness))
    for _ in range(entrants - 1):
        rival = below(state, len(fitness))
        if fitness[rival] > fitness[winner]:
            winner = rival
    return winner


@kernel
def breed(
    masks: Bools, fitness: Doubles, parents: Bools, entrants: int, crossover: float, mutation: float, state: RandomState
) -> None:
    """One generation. The fittest subset survives in first place, unless it is alone. `parents` is working space."""
    elite = 0
    for subset in range(len(masks)):
        _copy_subset(masks, subset, parents, subset)
        if fitness[subset] > fitness[elite]:
            elite = subset
    _copy_subset(parents, elite, masks, 0)
    for child in range(min(1, len(masks) - 1), len(masks)):
        mother = _tournament(fitness, entrants, state)
        father = _tournament(fitness, entrants, state) if uniform(state) < crossover else mother
        for column in range(masks.shape[1]):
            parent = mother + (father - mother) * below(state, 2)
            masks[child, column] = parents[parent, column] != (uniform(state) < mutation)
