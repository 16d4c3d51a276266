"""The graph of similar columns, and its communities."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from subsetlab.arrays import Doubles, Ints, Singles
from subsetlab.data.sample import category_offsets
from subsetlab.data.similarity import Similarity
from subsetlab.kernels.communities import merge_communities, move_nodes
from subsetlab.tasks import CancellationToken, TaskRunner

#: Only this many of each column's similarities are kept, so that memory grows with the columns and not their square.
STRONGEST = 100
_TASK_COST = 10**9
_TASK_STEPS = 5_000_000


def softmax_scaled(values: Doubles) -> Doubles:
    """Softmax scaling: the logistic function of the z-scores."""
    return expit((values - values.mean()) / max(values.std(), 1e-300))


@dataclass(frozen=True)
class Graph:
    #: [column, rank]: each column's most similar others, strongest first.
    neighbours: Ints
    strengths: Singles
    #: Of the similarities of all pairs.
    mean: float
    deviation: float

    @classmethod
    def of(cls, similarity: Similarity, runner: TaskRunner) -> "Graph":
        width = similarity.width
        kept, pairs = min(STRONGEST, width - 1), max(width * (width - 1), 1)

        def strongest(columns: Ints) -> tuple[Ints, Singles, Doubles]:
            block, own = similarity.of(columns), (np.arange(len(columns)), columns)
            block[own] = 0
            sums = np.array([block.sum(dtype=float), np.square(block).sum(dtype=float)])
            block[own] = -1
            indices = np.argpartition(block, width - kept - 1, axis=1)[:, width - kept :]
            order = np.lexsort((indices, -np.take_along_axis(block, indices, 1)), axis=1)
            indices = np.take_along_axis(indices, order, 1)
            return indices, np.take_along_axis(block, indices, 1), sums

        blocks = min(width, width * (similarity.cost + 500 * width) // _TASK_COST + 1)
        indices, strengths, sums = zip(*runner.map(strongest, np.array_split(np.arange(width), blocks)), strict=True)
        mean, mean_square = np.sum(sums, axis=0) / pairs
        return cls(np.concatenate(indices), np.concatenate(strengths), mean, np.sqrt(max(mean_square - mean**2, 0)))

    def links(self, level: float) -> tuple[Ints, Ints]:
        """Both ends of each link, both ways round and sorted, where the softmax-scaled similarity reaches `level`."""
        sources, ranks = np.nonzero(self.strengths >= self.mean + max(self.deviation, 1e-6) * logit(level))
        targets, width = self.neighbours[sources, ranks], len(self.neighbours)
        return np.divmod(np.union1d(sources * width + targets, targets * width + sources), width)


def find_communities(size: int, sources: Ints, targets: Ints, token: CancellationToken) -> Ints:
    """Each node's community, numbered from 0. A graph without links is one community."""
    if len(sources) == 0:
        return np.zeros(size, np.int64)
    starts, labels, next_node = category_offsets(np.bincount(sources, minlength=size)), np.arange(size), np.arange(size)
    totals, bounds = _totals(labels, sources, targets), np.full(size, np.inf)
    merges, done, ended = np.empty((size, 3)), 0, False
    while not ended:
        token.checkpoint()
        done, ended = merge_communities(starts, targets, labels, next_node, totals, bounds, _TASK_STEPS, merges, done)

    labels, best = np.arange(size), np.argmax([0, *np.cumsum(merges[:done, 2])])
    for kept, absorbed in merges[:best, :2].astype(int)[::-1]:
        labels[absorbed] = labels[kept]
    totals = _totals(labels, sources, targets)
    while move_nodes(starts, targets, labels, totals):
        token.checkpoint()
    return np.unique(labels, return_inverse=True)[1]


def _totals(labels: Ints, sources: Ints, targets: Ints) -> Ints:
    ends = labels[sources]
    nodes, inner_ends, degrees = (
        np.bincount(each, minlength=len(labels)) for each in (labels, ends[ends == labels[targets]], ends)
    )
    return np.column_stack([nodes, inner_ends // 2, degrees])
