"""How the population searches move from one iteration to the next."""

import numpy as np

from subsetlab.arrays import Bools, Doubles, RandomState
from subsetlab.kernels.chance import below, normal, uniform
from subsetlab.kernels.compiler import kernel
from subsetlab.kernels.subsets import list_columns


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
            place = picked + below(state, count - picked)
            column = pool[place]
            pool[place] = pool[picked]
            masks[subset, column] = uniform(state) < min(max(shares[column], 1.0 - cap), cap)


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
            masks[particle, column] = uniform(state) * (1.0 + np.exp(-speed)) < 1.0
