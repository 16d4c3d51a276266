"""The whale optimiser's move."""

import numpy as np

from subsetlab.arrays import Doubles, RandomState
from subsetlab.kernels.compiler import kernel
from subsetlab.kernels.rng import below, uniform


@kernel
def move_whales(positions: Doubles, leader: Doubles, reach: float, inertia: float, state: RandomState) -> None:
    """Move [whale, dimension] positions within [-1, 1]. `reach` is the paper's k, and `inertia` its ω."""
    for whale in range(positions.shape[0]):
        other, circling = below(state, positions.shape[0]), uniform(state) < 0.5
        for dimension in range(positions.shape[1]):
            here, best = positions[whale, dimension], leader[dimension]
            step, pull = reach * (2.0 * uniform(state) - 1.0), 2.0 * uniform(state)
            if abs(step) >= 1.0:
                there = positions[other, dimension]
                here = there - step * abs(pull * there - here)
            elif circling:
                here = inertia * best - step * abs(pull * best - here)
            else:
                turn = 2.0 * uniform(state) - 1.0
                here = abs(best - here) * np.exp(turn) * np.cos(2.0 * np.pi * turn) + inertia * best
            positions[whale, dimension] = min(max(here, -1.0), 1.0)
