"""A random forest: the judge of held-out scores, and a ranker for screening."""

from dataclasses import dataclass
from math import isqrt

import numpy as np

from subsetlab.arrays import Bytes, Doubles, Singles
from subsetlab.control import Crew
from subsetlab.data.sample import Prepared
from subsetlab.kernels.chance import new_state
from subsetlab.kernels.forest import bin_columns, grow_trees

TREES = 100
# Cells handled between two checks for Stop.
_TASK_CELLS = 500_000


@dataclass(frozen=True)
class ForestOutcome:
    #: [query row, class], each row summing to 1.
    votes: Doubles
    #: Each column's share of the Gini gain.
    importance: Doubles


def run_forest(
    training: Prepared, queries: Singles | None, balanced: bool, generator: np.random.Generator, crew: Crew,
    trees: int = TREES,
) -> ForestOutcome:  # fmt: skip
    """Grow a forest, and classify the [column, row] queries. With `balanced`, every class carries equal weight."""
    columns, rows = training.values.shape
    bins, query_bins = _bin(training.values, training.values[:, :0] if queries is None else queries, crew)
    counts = np.bincount(training.labels, minlength=training.class_count)
    class_weights = counts.max() / np.maximum(counts, 1) if balanced else np.ones(len(counts))
    tried = isqrt(columns)

    def grow(batch: tuple[int, np.ndarray]) -> tuple[Doubles, Doubles]:
        votes, importance = np.zeros((query_bins.shape[1], len(counts))), np.zeros(columns)
        grow_trees(bins, training.labels, class_weights, tried, *batch, query_bins, votes, importance)
        return votes, importance

    a_task = max(1, _TASK_CELLS // (rows * tried))
    batches = [(min(a_task, trees - grown), new_state(generator)) for grown in range(0, trees, a_task)]
    votes, importance = np.zeros((query_bins.shape[1], len(counts))), np.zeros(columns)
    for start in range(0, len(batches), 8):  # a few at a time, because each holds its own votes
        for more_votes, more_importance in crew.map(grow, batches[start : start + 8]):
            votes += more_votes
            importance += more_importance
    return ForestOutcome(votes / trees, importance / max(importance.sum(), 1e-300))


def _bin(training: Singles, queries: Singles, crew: Crew) -> tuple[Bytes, Bytes]:
    bins, query_bins = np.empty(training.shape, np.uint8), np.empty(queries.shape, np.uint8)
    step = max(1, _TASK_CELLS // training.shape[1])

    def bin_block(start: int) -> None:
        block = slice(start, start + step)
        ordered = np.sort(training[block], axis=1)
        bin_columns(ordered, training[block], bins[block])
        bin_columns(ordered, np.ascontiguousarray(queries[block]), query_bins[block])

    crew.map(bin_block, range(0, len(training), step))
    return bins, query_bins
