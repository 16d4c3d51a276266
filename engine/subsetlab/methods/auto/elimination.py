"""From a shortlist to a subset: drop columns by the smooth score, and choose a size."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.methods.auto.nca import NcaScore

#: Larger subsets are only passed through.
LARGEST = 60
#: What a column costs, and what multiplying the size by e costs, as shares of the best score.
_COLUMN_COST = 0.001
_GROWTH_COST = 0.035


class Stage(NamedTuple):
    #: Places in the shortlist, the most needed first.
    columns: Ints
    score: float


def _ladder(nca: NcaScore, size: int) -> Doubles:
    """The sharpnesses at which a subset may be scored. Few rows get only blunt ones.

    A blunt vote is never quite sure, so it goes on rewarding columns that confirm the others. Where a few lucky
    columns can part the classes perfectly, that is what carries over to new rows.
    """
    return np.clip(nca.voter_count / 125, 0.25, 8) / np.sqrt(size) / 2.0 ** np.arange(5)


def eliminate(nca: NcaScore, required: Bools) -> Iterator[Stage]:
    """Every subset from the whole shortlist down. Starting from all keeps columns that only matter together."""
    kept, fewest = np.arange(len(required)), max(int(required.sum()), 1)
    for column in kept.tolist():
        nca.add(column)
    while len(kept) > fewest:
        # Blunter than the ladder allows: only the order matters here, and blunt scores are steadier.
        sharpness = min(nca.voter_count / 200, 2) / np.sqrt(len(kept) - 1)
        without = nca.with_each(kept, -1.0, sharpness).sum(axis=1)
        kept = kept[np.argsort(np.where(required[kept], -np.inf, without), kind="stable")]
        for _ in range(min(max(1, len(kept) // 10), len(kept) - fewest)):
            yield _stage(nca, kept, fewest)
            nca.add(int(kept[-1]), -1.0)
            kept = kept[:-1]
    yield _stage(nca, kept, fewest)


def _stage(nca: NcaScore, kept: Ints, fewest: int) -> Stage:
    scored = len(kept) < fewest + LARGEST
    return Stage(kept, float(nca.at(_ladder(nca, len(kept))).sum(axis=1).max()) if scored else -np.inf)


def choose(stages: list[Stage], cost: float | None) -> Stage:
    """The stage whose score best repays its size; the smallest among equals."""
    scores, sizes = np.array([(stage.score, len(stage.columns)) for stage in stages]).T
    costs = _COLUMN_COST * sizes + _GROWTH_COST * np.log(sizes) if cost is None else cost * sizes
    return stages[np.lexsort((sizes, costs * abs(scores.max()) - scores))[0]]
