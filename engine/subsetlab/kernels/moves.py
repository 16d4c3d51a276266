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
def _copy_row(source: np.ndarray, origin: int, target: np.ndarray, index: int) -> None:
    for column in range(source.shape[1]):
        target[index, column] = source[origin, column]


@kernel
def column_frequencies(masks: Bools, frequencies: Doubles) -> None:
    """Fill in the share of the subsets that hold each column."""
    for column in range(masks.shape[1]):
        count = 0
        for subset in range(masks.shape[0]):
            count += masks[subset, column]
        frequencies[column] = count / masks.shape[0]


@kernel
def redraw_bits(
    masks: Bools, frequencies: Doubles, cap: float, spread: float, slope: float, state: RandomState
) -> None:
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
            masks[subset, column] = uniform(state) < min(max(frequencies[column], 1.0 - cap), cap)


@kernel
def draw_subsets(masks: Bools, state: RandomState) -> None:
    """Draw each subset uniformly at random."""
    for subset in range(masks.shape[0]):
        for column in range(masks.shape[1]):
            masks[subset, column] = uniform(state) < 0.5


@helper
def _keep_fitter(members: np.ndarray, fitness: Doubles, best: np.ndarray, best_fitness: Doubles) -> None:
    for index in range(len(members)):
        if fitness[index] > best_fitness[index]:
            best_fitness[index] = fitness[index]
            _copy_row(members, index, best, index)


@kernel
def move_particles(
    masks: Bools, fitness: Doubles, velocity: Doubles, personal_best: Bools, best_fitness: Doubles, global_best: Bools,
    max_speed: float, state: RandomState,
) -> None:  # fmt: skip
    """Kennedy and Eberhart's binary particle swarm move, after updating each particle's personal best."""
    _keep_fitter(masks, fitness, personal_best, best_fitness)
    for particle in range(masks.shape[0]):
        for column in range(masks.shape[1]):
            here = 1.0 * masks[particle, column]
            speed = velocity[particle, column]
            speed += 2.0 * uniform(state) * (personal_best[particle, column] - here)
            speed += 2.0 * uniform(state) * (global_best[column] - here)
            speed = min(max(speed, -max_speed), max_speed)
            velocity[particle, column] = speed
            masks[particle, column] = _sigmoid_bit(speed, state)


@kernel
def lay_eggs(
    masks: Bools, fitness: Doubles, eggs: Doubles, nests: Doubles, nest_fitness: Doubles, flights: Doubles,
    abandoned: int, bound: float, state: RandomState,
) -> None:  # fmt: skip
    """Binary cuckoo search. `eggs` are the positions from which `masks` were drawn; a fitter egg takes over its nest.

    Each nest then lays one egg: a step from `flights` away, or anywhere within `bound` if it is among the worst.
    """
    count, width = masks.shape
    _keep_fitter(eggs, fitness, nests, nest_fitness)
    for _ in range(abandoned):
        worst, lowest = 0, np.inf
        for nest in range(count):
            if -np.inf < nest_fitness[nest] < lowest:
                worst, lowest = nest, nest_fitness[nest]
        nest_fitness[worst] = -np.inf
    for nest in range(count):
        for column in range(width):
            if nest_fitness[nest] == -np.inf:
                position = bound * (2.0 * uniform(state) - 1.0)
            else:
                position = min(max(nests[nest, column] + flights[below(state, len(flights))], -bound), bound)
            eggs[nest, column] = position
            masks[nest, column] = _sigmoid_bit(position, state)


@helper
def _promote(masks: Bools, wolf: int, fitness: float, leaders: Bools, leader_fitness: Doubles) -> None:
    """Put a wolf among the leaders, fittest first, if it is fit enough and its subset is not there already."""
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
        _copy_row(leaders, index - 1, leaders, index)
        index -= 1
    leader_fitness[index] = fitness
    _copy_row(masks, wolf, leaders, index)


@kernel
def move_wolves(
    masks: Bools, fitness: Doubles, leaders: Bools, leader_fitness: Doubles, amplitude: float, state: RandomState
) -> None:
    """Emary's second binary grey wolf move. `amplitude` is his a, which falls from 2 to 0."""
    for wolf in range(masks.shape[0]):
        _promote(masks, wolf, fitness[wolf], leaders, leader_fitness)
    for wolf in range(masks.shape[0]):
        for column in range(masks.shape[1]):
            total = 0.0
            for leader in range(len(leaders)):
                prey = 1.0 * leaders[leader, column]
                distance = abs(2.0 * uniform(state) * prey - masks[wolf, column])
                total += prey - amplitude * (2.0 * uniform(state) - 1.0) * distance
            masks[wolf, column] = _sigmoid_bit(10.0 * (total / len(leaders) - 0.5), state)


@helper
def _tournament(fitness: Doubles, tournament: int, state: RandomState) -> int:
    winner = below(state, len(fitness))
    for _ in range(tournament - 1):
        other = below(state, len(fitness))
        if fitness[other] > fitness[winner]:
            winner = other
    return winner


@kernel
def breed(
    masks: Bools,
    fitness: Doubles,
    parents: Bools,
    tournament: int,
    crossover: float,
    mutation: float,
    state: RandomState,
) -> None:
    """One generation. The fittest subset survives at index 0, unless it is alone. `parents` is working space."""
    elite = 0
    for subset in range(len(masks)):
        _copy_row(masks, subset, parents, subset)
        if fitness[subset] > fitness[elite]:
            elite = subset
    _copy_row(parents, elite, masks, 0)
    for child in range(min(1, len(masks) - 1), len(masks)):
        mother = _tournament(fitness, tournament, state)
        father = _tournament(fitness, tournament, state) if uniform(state) < crossover else mother
        for column in range(masks.shape[1]):
            parent = mother + (father - mother) * below(state, 2)
            masks[child, column] = parents[parent, column] != (uniform(state) < mutation)


@kernel
def move_whales(positions: Doubles, leader: Doubles, amplitude: float, inertia: float, state: RandomState) -> None:
    """Whale optimisation of [whale, dimension] positions in [-1, 1]. `amplitude` is the paper's k, `inertia` its ω."""
    for whale in range(positions.shape[0]):
        other, circling = below(state, positions.shape[0]), uniform(state) < 0.5
        for dimension in range(positions.shape[1]):
            here, best = positions[whale, dimension], leader[dimension]
            step, weight = amplitude * (2.0 * uniform(state) - 1.0), 2.0 * uniform(state)
            if abs(step) >= 1.0:
                there = positions[other, dimension]
                here = there - step * abs(weight * there - here)
            elif circling:
                here = inertia * best - step * abs(weight * best - here)
            else:
                turn = 2.0 * uniform(state) - 1.0
                here = abs(best - here) * np.exp(turn) * np.cos(2.0 * np.pi * turn) + inertia * best
            positions[whale, dimension] = min(max(here, -1.0), 1.0)
