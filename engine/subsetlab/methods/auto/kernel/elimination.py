"""Backward elimination on a kernel score."""

from collections.abc import Iterator

import numpy as np

from subsetlab.arrays import Bools, Ints
from subsetlab.methods.auto.kernel import constants
from subsetlab.methods.auto.kernel.kernel_score import KernelScore


def eliminate(score: KernelScore, required: Bools) -> Iterator[Ints]:
    """Every subset from the whole shortlist down, the most important column first. `score` holds each in turn.

    It must begin with them all, which keeps columns that only matter together.
    """
    kept, min_size = np.arange(len(required)), max(int(required.sum()), 1)
    while len(kept) > min_size:
        gamma = min(score.reference_count / constants.RANK_GAMMA_ROWS, constants.RANK_GAMMA_MAX)
        without = score.scores_with_each(kept, -1.0, gamma / np.sqrt(len(kept) - 1))
        kept = kept[np.argsort(np.where(required[kept], -np.inf, without), kind="stable")]
        for _ in range(min(max(1, len(kept) // constants.DROP_DIVISOR), len(kept) - min_size)):
            yield kept
            score.add(int(kept[-1]), -1.0)
            kept = kept[:-1]
    yield kept
