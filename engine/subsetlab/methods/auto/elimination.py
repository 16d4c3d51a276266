"""Backward elimination on a kernel score, and the choice of a size by a penalised score."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from subsetlab.arrays import Bools, Ints
from subsetlab.methods.auto import constants
from subsetlab.methods.auto.kernel_score import KernelScore


class ScoredSubset(NamedTuple):
    #: Indices in the shortlist, the most important first.
    columns: Ints
    #: Minus infinity for a subset that is too large to be chosen.
    score: float


def eliminate(score: KernelScore, required: Bools) -> Iterator[ScoredSubset]:
    """Every subset from the whole shortlist down. Starting from all keeps columns that only matter together."""
    kept, min_size = np.arange(len(required)), max(int(required.sum()), 1)
    for column in kept.tolist():
        score.add(column)
    while len(kept) > min_size:
        gamma = min(score.reference_count / constants.RANK_GAMMA_ROWS, constants.RANK_GAMMA_MAX)
        without = score.scores_with_each(kept, -1.0, gamma / np.sqrt(len(kept) - 1))
        kept = kept[np.argsort(np.where(required[kept], -np.inf, without), kind="stable")]
        for _ in range(min(max(1, len(kept) // constants.DROP_DIVISOR), len(kept) - min_size)):
            yield _scored(score, kept, min_size)
            score.add(int(kept[-1]), -1.0)
            kept = kept[:-1]
    yield _scored(score, kept, min_size)


def _scored(score: KernelScore, kept: Ints, min_size: int) -> ScoredSubset:
    """The best score over a grid of kernel widths. With few rows, the grid has only wide kernels.

    A wide kernel never gives a probability near 1, so it still rewards a column that agrees with the others. That
    generalises better where a few columns separate the training rows by chance.
    """
    if len(kept) >= min_size + constants.MAX_SUBSET:
        return ScoredSubset(kept, -np.inf)
    largest = np.clip(score.reference_count / constants.SCORE_GAMMA_ROWS, *constants.SCORE_GAMMA_RANGE)
    gammas = largest / np.sqrt(len(kept)) / 2.0 ** np.arange(constants.SCORE_GAMMA_STEPS)
    return ScoredSubset(kept, float(score.scores(gammas).max()))


def best_subset(path: list[ScoredSubset], penalty: float | None) -> Ints:
    """The columns of the subset with the highest penalised score; the smallest among equals."""
    scores, sizes = np.array([(subset.score, len(subset.columns)) for subset in path]).T
    default = constants.SIZE_PENALTY * sizes + constants.LOG_SIZE_PENALTY * np.log(sizes)
    penalties = default if penalty is None else penalty * sizes
    return path[np.lexsort((sizes, penalties * abs(scores.max()) - scores))[0]].columns
