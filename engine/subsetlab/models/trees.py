"""Random forests (Breiman, 2001) on binned columns, for prediction and for Gini importance."""

from dataclasses import dataclass, replace
from functools import reduce
from math import isqrt
from operator import iadd
from typing import NamedTuple

import numpy as np

from subsetlab.arrays import Bools, Bytes, Doubles, Ints, RandomState, Singles
from subsetlab.data.sample import Prepared
from subsetlab.kernels.forest import BINS, bin_columns, grow_trees
from subsetlab.kernels.rng import new_state
from subsetlab.tasks import TaskRunner

TREES, QUICK_TREES = 100, 40
# Cells handled between two checks for Stop.
_TASK_CELLS = 500_000
# The most tasks that share a forest's trees. Each holds its own vote totals, which take memory.
_MAX_TASKS = 4
# Two splits isolate any of this many categories, so they need no ordering.
_FEW_CATEGORIES = 3
#: The leaf sizes that pruning tries, besides 1, as divisors of the number of rows.
_LEAF_DIVISORS = (5, 20, 100)
_UNPRUNED = np.ones(1, np.int64)


class ForestOutput(NamedTuple):
    #: [query, class]
    probabilities: Doubles
    #: Each column's share of the Gini gain.
    importance: Doubles


@dataclass(frozen=True, eq=False)
class Forest:
    """Training rows and query rows, binned once, on which any number of forests can be grown."""

    #: [column, row] and [column, query].
    bins: Bytes
    query_bins: Bytes
    #: The columns whose categories each tree puts in an order of its own.
    unordered: Bools
    labels: Ints
    class_weights: Doubles

    @classmethod
    def of(
        cls, training: Prepared, runner: TaskRunner, queries: Singles | None = None, max_bins: int = BINS
    ) -> "Forest":
        """`queries` are [column, query] values. Fewer bins for numbers make coarser splits, found sooner."""
        values, most = training.values, np.where(training.levels > 0, BINS, max_bins)
        query_values = values[:, :0] if queries is None else queries
        bins, query_bins = np.empty(values.shape, np.uint8), np.empty(query_values.shape, np.uint8)

        def bin_block(block: slice) -> None:
            ordered, others = np.sort(values[block], axis=1), np.ascontiguousarray(query_values[block])
            bin_columns(ordered, most[block], values[block], bins[block], others, query_bins[block])

        runner.map_blocks(bin_block, len(values), _TASK_CELLS // (values.shape[1] + query_values.shape[1]))
        return cls(
            bins, query_bins, training.levels > _FEW_CATEGORIES, training.labels, training.target.stratum_weights
        )

    def select_columns(self, indices: Ints | Bools) -> "Forest":
        return replace(
            self, bins=self.bins[indices], query_bins=self.query_bins[indices], unordered=self.unordered[indices]
        )

    def with_shadows(self, indices: Ints, shadows: Bytes) -> "Forest":
        """These columns, and after them the `shadows`: the bins of `indices` with their training rows shuffled."""
        wider = self.select_columns(np.concatenate([np.arange(len(self.bins)), indices]))
        wider.bins[len(self.bins) :] = shadows
        return wider

    def grow(
        self, generator: np.random.Generator, runner: TaskRunner, trees: int | Bools = TREES, depth: int | None = None
    ) -> ForestOutput:
        """`trees` is their number, or a [tree, column] mask of the columns that each may use. `depth` limits them."""
        allowed = trees if isinstance(trees, np.ndarray) else np.zeros((trees, 0), bool)
        votes, _, gains = self._grow(np.ascontiguousarray(allowed), depth, _UNPRUNED, 0, generator, runner)
        gains = np.maximum(gains, 0)  # rounding can make a useless split's gain slightly negative
        return ForestOutput(votes[0] / len(allowed), gains / max(gains.sum(), 1e-300))

    def single_tree(self, generator: np.random.Generator, runner: TaskRunner) -> Doubles:
        """The [query, class] probabilities of one fully grown tree, which takes every row and tries every column."""
        return self._grow(np.zeros((1, 0), bool), None, _UNPRUNED, 0, generator, runner, randomised=False)[0][0]

    def pruned_probabilities(self, generator: np.random.Generator, runner: TaskRunner, trees: int = TREES) -> Doubles:
        """The [query, class] probabilities.

        On one or two columns, fully grown trees only memorise their rows. So the trees are pruned to the leaf size
        with the lowest out-of-bag Brier loss.
        """
        rows = len(self.labels)
        leaf_sizes = np.array([*(rows // divisor for divisor in _LEAF_DIVISORS), 1])
        votes, oob_votes, _ = self._grow(np.zeros((trees, 0), bool), None, leaf_sizes, rows, generator, runner)
        totals = np.maximum(oob_votes[0].sum(axis=1), 1e-100)
        squares, own = np.einsum("lrc,lrc->lr", oob_votes, oob_votes), oob_votes[:, np.arange(rows), self.labels]
        brier = squares / totals**2 - 2 * own / totals
        return votes[(brier * self.class_weights[self.labels]).sum(axis=1).argmin()] / trees

    def _grow(
        self, allowed: Bools, depth: int | None, leaf_sizes: Ints, oob_rows: int, generator: np.random.Generator,
        runner: TaskRunner, randomised: bool = True,
    ) -> list[Doubles]:  # fmt: skip
        """The votes, the out-of-bag votes and the gains. A mask without columns allows them all."""
        (columns, rows), classes = self.bins.shape, len(self.class_weights)
        batch = max(1, _TASK_CELLS // (rows * (isqrt(columns) + 4)))
        parts = np.array_split(allowed, min(-(-len(allowed) // batch), _MAX_TASKS))

        def grow_part(task: tuple[Bools, RandomState]) -> tuple[Doubles, Doubles, Doubles]:
            masks, state = task
            bins, query_bins = (each.copy() if self.unordered.any() else each for each in (self.bins, self.query_bins))
            votes, oob_votes = (np.zeros((len(leaf_sizes), n, classes)) for n in (query_bins.shape[1], oob_rows))
            gains = np.zeros(columns)
            for start in range(0, len(masks), batch):
                runner.token.checkpoint()
                grow_trees(
                    bins, self.unordered, self.labels, self.class_weights, masks[start : start + batch], randomised,
                    depth or rows, leaf_sizes, state, query_bins, votes, oob_votes, gains,
                )  # fmt: skip
            return votes, oob_votes, gains

        grown = runner.map(grow_part, [(masks, new_state(generator)) for masks in parts])
        return [reduce(iadd, arrays) for arrays in zip(*grown, strict=True)]
