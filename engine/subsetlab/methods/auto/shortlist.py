"""The columns that a forest ranks among columns that are known to be noise, and above most of them."""

from collections.abc import Iterator
from dataclasses import replace
from math import isqrt

import numpy as np

from subsetlab.arrays import Bytes, Doubles, Ints
from subsetlab.models.trees import Forest
from subsetlab.tasks import TaskRunner

#: Real columns and shadows in the last round.
_FINALISTS = 200
# Deeper splits mostly fit noise, and favour columns with many values.
_DEPTH = 6


def round_sizes(width: int) -> list[int]:
    """How many columns and shadows enter each round."""
    sizes = [2 * width]
    while sizes[-1] > _FINALISTS:
        sizes.append(max(sizes[-1] // 4, _FINALISTS))
    return sizes


def contest(
    forest: Forest, shadows: Bytes, generator: np.random.Generator, runner: TaskRunner
) -> Iterator[tuple[Ints, Doubles]]:
    """After each round, those that entered it, best first, and their importances. Shadows follow the real columns.

    It takes rounds because among thousands of columns a forest tries each too rarely to rank the best ones well.
    Shadows go through every round, so those that last are as lucky as the noise that does.
    """
    both = replace(
        forest.select_columns(np.tile(np.arange(len(shadows)), 2)), bins=np.concatenate([forest.bins, shadows])
    )
    ranked = np.arange(len(both.bins))
    for size in round_sizes(len(shadows)):
        entrants = generator.permutation(ranked[:size])  # so that ties favour neither side
        trees = 200 if size <= _FINALISTS else max(100, 4 * isqrt(size))
        importance = both.select_columns(entrants).grow(generator, runner, trees, _DEPTH).importance
        order = np.argsort(-importance, kind="stable")
        ranked = entrants[order]
        yield ranked, importance[order]


def ahead_of_shadows(ranked: Ints, width: int, rows: int) -> Ints:
    """The real columns in the longest start of the ranking that has few shadows, or else the best one.

    Each shadow stands for one lucky column, and must be outnumbered two to one. The wider the table, the more must
    outnumber it, since the luckiest of many columns are too lucky for the later stages to see through.
    """
    real, odds = ranked < width, 2 + np.log1p(width // rows) / 2
    passing = np.flatnonzero(np.cumsum(real) >= 2 + odds * np.cumsum(~real))
    return ranked[real][: real[: passing[-1] + 1].sum() if len(passing) else 1]
