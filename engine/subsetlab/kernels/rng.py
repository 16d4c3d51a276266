"""SplitMix64 on a one-word state: cheap to hand to a kernel, and the same on any thread."""

import numpy as np

from subsetlab.arrays import RandomState
from subsetlab.kernels.compiler import helper


def new_state(generator: np.random.Generator) -> RandomState:
    return generator.integers(0, 2**64, size=1, dtype=np.uint64)


@helper
def _next(state: RandomState) -> np.uint64:
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    word = state[0]
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@helper
def uniform(state: RandomState) -> float:
    return float(np.int64(_next(state) >> np.uint64(11))) * 2.0**-53


@helper
def below(state: RandomState, count: int) -> int:
    return int(np.int64(((_next(state) >> np.uint64(32)) * np.uint64(count)) >> np.uint64(32)))


@helper
def normal(state: RandomState) -> float:
    return np.sqrt(-2.0 * np.log(1.0 - uniform(state))) * np.cos(2.0 * np.pi * uniform(state))
