"""Recursive elimination by forest importance, against shuffled copies of the columns: Boruta's shadow features."""

from collections.abc import Iterator
from math import isqrt

import numpy as np

from subsetlab.arrays import Bytes, Doubles, Ints
from subsetlab.methods.auto.kernel import constants
from subsetlab.models.trees import Forest
from subsetlab.tasks import TaskRunner


def round_sizes(width: int) -> list[int]:
    """How many columns and shadows enter each round."""
    sizes = [2 * width]
    while sizes[-1] > constants.LAST_ROUND_SIZE:
        sizes.append(max(sizes[-1] // constants.ROUND_DIVISOR, constants.LAST_ROUND_SIZE))
    return sizes


def rank_in_rounds(
    forest: Forest, shadows: Bytes, generator: np.random.Generator, runner: TaskRunner
) -> Iterator[tuple[Ints, Doubles]]:
    """After each round, those that entered it, best first, and their importances. Shadows follow the real columns.

    It takes rounds because among thousands of columns a forest tries each too rarely to rank the best ones well.
    Shadows go through every round, so they have the same selection bias as the noise columns that remain.
    """
    both = forest.with_shadows(np.arange(len(shadows)), shadows)
    ranked = np.arange(len(both.bins))
    for size in round_sizes(len(shadows)):
        columns = generator.permutation(ranked[:size])  # so that ties favour neither side
        trees = max(constants.MIN_TREES, constants.TREES_PER_ROOT * isqrt(size))
        trees = trees if size > constants.LAST_ROUND_SIZE else constants.LAST_ROUND_TREES
        importance = both.select_columns(columns).grow(generator, runner, trees, constants.FOREST_DEPTH).importance
        order = np.argsort(-importance, kind="stable")
        ranked = columns[order]
        yield ranked, importance[order]


def above_shadows(ranked: Ints, width: int, rows: int) -> Ints:
    """The real columns in the longest prefix of the ranking that has few shadows, or else the best one.

    Each shadow estimates one false discovery, as in a knockoff filter. A wider table needs more real columns for each,
    because the best of many noise columns fit the rows too well for the later stages to reject them.
    """
    real, ratio = ranked < width, constants.SHADOW_RATIO + constants.SHADOW_SLOPE * np.log1p(width // rows)
    passing = np.flatnonzero(np.cumsum(real) >= constants.SHADOW_OFFSET + ratio * np.cumsum(~real))
    return ranked[real][: real[: passing[-1] + 1].sum() if len(passing) else 1]
