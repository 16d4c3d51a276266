"""Turning a measurement into a few classes."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from subsetlab.arrays import Doubles, Ints
from subsetlab.errors import InputError

MAX_BINS = 20


def quantile_cuts(values: Doubles, count: int) -> tuple[float, ...]:
    """Cuts that give classes of about equal size. Equal values stay together, so there may be fewer classes."""
    if not 2 <= count <= MAX_BINS:
        raise InputError(f"The number of bins must be from 2 to {MAX_BINS}, not {count}.")
    distinct, counts = np.unique(values, return_counts=True)
    below = np.cumsum(counts)[:-1]
    indices = {int(np.abs(below - len(values) * part / count).argmin()) for part in range(1, count)}
    return tuple(_shortest_between(distinct[index], distinct[index + 1]) for index in sorted(indices))


def _shortest_between(low: float, high: float) -> float:
    """The number of fewest digits that is above `low` and not above `high`."""
    near = (float(f"{value:.{digits}g}") for digits in range(1, 16) for value in (high, (low + high) / 2))
    return next((value for value in near if low < value <= high), float(high))


def bin_names(cuts: Sequence[float]) -> tuple[str, ...]:
    spelled = [f"{cut:.15g}" for cut in cuts]
    between = (f"{low} to under {high}" for low, high in pairwise(spelled))
    return (f"under {spelled[0]}", *between, f"{spelled[-1]} or more")


def bin_indices(values: Doubles, cuts: Sequence[float]) -> Ints:
    """Each value's index in `bin_names`."""
    return np.searchsorted(cuts, values, side="right")
