"""A random forest: the judge of held-out scores, and a ranker for screening."""

from math import isqrt

import numpy as np

from subsetlab.arrays import Bytes, Doubles, Ints, Singles
from subsetlab.control import Crew
from subsetlab.data.sample import Prepared
from subsetlab.kernels.chance import new_state
from subsetlab.kernels.forest import bin_columns, grow_trees

TREES = 100
# Cells handled between two checks for Stop.
_TASK_CELLS = 500_000


def forest_importance(training: Prepared, balanced: bool, generator: np.random.Generator, crew: Crew) -> Doubles:
    """Each column's share of the Gini gain. With `balanced`, every class carries equal weight."""
    weights, nothing = _class_weights(training, balanced), training.values[:, :0]
    _, _, gains = _grow(training, nothing, weights, np.zeros(0, np.int64), TREES, generator, crew)
    return gains / max(gains.sum(), 1e-300)


def forest_votes(
    training: Prepared, queries: Singles, balanced: bool, generator: np.random.Generator, crew: Crew, trees: int = TREES
) -> Doubles:
    """The [query, class] probabilities for [column, query] values.

    On one or two columns, fully grown trees only memorise their rows. So the trees are cut back to the leaf size
    that best predicts the training rows that each of them left out.
    """
    weights, rows = _class_weights(training, balanced), len(training.labels)
    leaf_sizes = np.array([rows // 5, rows // 20, rows // 100, 1])
    votes, spare_votes, _ = _grow(training, queries, weights, leaf_sizes, trees, generator, crew)
    shares = spare_votes / np.maximum(spare_votes.sum(axis=2, keepdims=True), 1e-300)
    brier = (shares**2).sum(axis=2) - 2 * shares[:, np.arange(rows), training.labels]
    return votes[(brier * weights[training.labels]).sum(axis=1).argmin()] / trees


def _class_weights(training: Prepared, balanced: bool) -> Doubles:
    counts = np.bincount(training.labels, minlength=training.class_count)
    return counts.max() / np.maximum(counts, 1) if balanced else np.ones(len(counts))


def _grow(
    training: Prepared, queries: Singles, weights: Doubles, leaf_sizes: Ints, trees: int,
    generator: np.random.Generator, crew: Crew,
) -> tuple[Doubles, Doubles, Doubles]:  # fmt: skip
    """The votes, the out-of-bag votes and the gains. Trees grow in turn, since folds already fill the threads."""
    columns, rows = training.values.shape
    bins, query_bins = _bin(training.values, queries, crew)
    votes, spare_votes = (np.zeros((len(leaf_sizes), count, len(weights))) for count in (queries.shape[1], rows))
    gains, tried, state = np.zeros(columns), isqrt(columns), new_state(generator)
    batch = max(1, _TASK_CELLS // (rows * (tried + 4)))
    for grown in range(0, trees, batch):
        crew.control.checkpoint()
        grow_trees(
            bins, training.labels, weights, tried, leaf_sizes, min(batch, trees - grown), state,
            query_bins, votes, spare_votes, gains,
        )  # fmt: skip
    return votes, spare_votes, gains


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
