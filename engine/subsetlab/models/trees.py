"""Random forests (Breiman, 2001) on binned columns, for prediction and for impurity importance."""

from dataclasses import dataclass, replace
from functools import reduce
from math import isqrt
from operator import iadd
from typing import NamedTuple

import numpy as np

from subsetlab.arrays import Bools, Bytes, Doubles, Ints, RandomState, Singles
from subsetlab.data.sample import Prepared
from subsetlab.data.target_encoding import target_encoded
from subsetlab.kernels.forest import BINS, ROWS, SHARE, bin_columns, grow_trees
from subsetlab.kernels.rng import new_state
from subsetlab.targets.quantity import Quantity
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
#: On a number, a forest does not split nodes of this many rows or fewer.
_NUMBER_LEAF = 4
_NO_GROUPS, _NO_FRACTIONS = np.zeros(0, np.int64), np.zeros(0)


class ForestOutput(NamedTuple):
    #: [query, class]. For a number, the [query] predictions.
    probabilities: Doubles
    #: Each column's share of the gain in purity.
    importance: Doubles


class PrunedForest(NamedTuple):
    #: Of the queries.
    outputs: Doubles
    #: [row, class]
    oob_votes: Doubles
    leaf_size: int
    #: If asked for, each tree's [node, field] record before pruning.
    trees: list[Singles]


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
    #: A numeric target, in place of the labels.
    numbers: Doubles | None = None

    @classmethod
    def of(
        cls, training: Prepared, runner: TaskRunner, queries: Singles | None = None, max_bins: int = BINS
    ) -> "Forest":
        """`queries` are [column, query] values. Fewer bins for numbers make coarser splits, found sooner."""
        training, query_values = target_encoded(training, queries, BINS - 1)  # more would share bins at random
        values, most = training.values, np.where(training.levels > 0, BINS, max_bins)
        bins, query_bins = np.empty(values.shape, np.uint8), np.empty(query_values.shape, np.uint8)

        def bin_block(block: slice) -> None:
            ordered, others = np.sort(values[block], axis=1), np.ascontiguousarray(query_values[block])
            bin_columns(ordered, most[block], values[block], bins[block], others, query_bins[block])

        runner.map_blocks(bin_block, len(values), _TASK_CELLS // (values.shape[1] + query_values.shape[1]))
        target, unordered = training.target, training.levels > _FEW_CATEGORIES
        numbers = target.standardised if isinstance(target, Quantity) else None
        return cls(bins, query_bins, unordered, training.labels, target.stratum_weights, numbers)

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
        votes, _, gains, _ = self._grow(np.ascontiguousarray(allowed), depth, self._leaf_sizes[-1:], generator, runner)
        gains = np.maximum(gains, 0)  # rounding can make a useless split's gain slightly negative
        return ForestOutput(self.outputs(votes[0] / len(allowed)), gains / max(gains.sum(), 1e-300))

    def single_tree(self, generator: np.random.Generator, runner: TaskRunner) -> Doubles:
        """The outputs of one fully grown tree, which takes every row and tries every column."""
        votes = self._grow(np.zeros((1, 0), bool), None, self._leaf_sizes[-1:], generator, runner, randomised=False)[0]
        return self.outputs(votes[0])

    def pruned(
        self, generator: np.random.Generator, runner: TaskRunner, trees: int = TREES, groups: Ints | None = None,
        record: bool = False,
    ) -> PrunedForest:  # fmt: skip
        """On one or two columns, fully grown trees only memorise their rows. So the trees are pruned to the leaf size
        with the lowest out-of-bag Brier loss. The bootstrap draws whole `groups`."""
        rows, leaf_sizes = len(self.labels), self._leaf_sizes
        numbered = _NO_GROUPS if groups is None else np.unique(groups, return_inverse=True)[1]
        votes, oob_votes, _, nodes = self._grow(
            np.zeros((trees, 0), bool), None, leaf_sizes, generator, runner, rows, numbered, record
        )
        totals = np.maximum(oob_votes[0].sum(axis=1), 1e-100)
        if self.numbers is None:
            squares, own = np.einsum("lrc,lrc->lr", oob_votes, oob_votes), oob_votes[:, np.arange(rows), self.labels]
            losses = (squares / totals**2 - 2 * own / totals) * self.class_weights[self.labels]
        else:
            losses = (oob_votes[:, :, 1] / totals - self._fractions) ** 2
        best = losses.sum(axis=1).argmin()
        return PrunedForest(self.outputs(votes[best] / trees), oob_votes[best], int(leaf_sizes[best]), nodes)

    def outputs(self, shares: Doubles) -> Doubles:
        """From [row, class] shares of the votes."""
        return shares if self.numbers is None else self.numbers.min() + np.ptp(self.numbers) * shares[:, 1]

    @property
    def _fractions(self) -> Doubles:
        numbers = self.numbers
        return _NO_FRACTIONS if numbers is None else (numbers - numbers.min()) / (np.ptp(numbers) or 1.0)

    @property
    def _leaf_sizes(self) -> Ints:
        smallest = 1 if self.numbers is None else _NUMBER_LEAF
        return np.maximum([*(len(self.labels) // divisor for divisor in _LEAF_DIVISORS), 1], smallest)

    def _grow(
        self, allowed: Bools, depth: int | None, leaf_sizes: Ints, generator: np.random.Generator, runner: TaskRunner,
        oob_rows: int = 0, groups: Ints = _NO_GROUPS, record: bool = False, randomised: bool = True,
    ) -> tuple[Doubles, Doubles, Doubles, list[Singles]]:  # fmt: skip
        """The votes, the out-of-bag votes, the gains and each tree's nodes. A mask without columns allows them all."""
        (columns, rows), fractions = self.bins.shape, self._fractions
        labels, weights = (
            (np.zeros(rows, np.int64), np.ones(2)) if len(fractions) else (self.labels, self.class_weights)
        )
        batch = max(1, _TASK_CELLS // (rows * (isqrt(columns) + 4)))
        parts = np.array_split(allowed, min(-(-len(allowed) // batch), _MAX_TASKS))

        def grow_part(task: tuple[Bools, RandomState]) -> tuple[Doubles, Doubles, Doubles, list[Singles]]:
            masks, state = task
            bins, query_bins = (each.copy() if self.unordered.any() else each for each in (self.bins, self.query_bins))
            votes, oob_votes = (np.zeros((len(leaf_sizes), n, len(weights))) for n in (query_bins.shape[1], oob_rows))
            gains, trees = np.zeros(columns), []
            for start in range(0, len(masks), batch):
                runner.token.checkpoint()
                own = masks[start : start + batch]
                nodes = np.zeros((len(own) * record, 2 * rows, SHARE + 1), np.float32)
                grow_trees(
                    bins, self.unordered, labels, fractions, weights, groups, own, randomised, depth or rows,
                    leaf_sizes, state, query_bins, votes, oob_votes, gains, nodes,
                )  # fmt: skip
                trees += [tree[: np.count_nonzero(tree[:, ROWS])].copy() for tree in nodes]
            return votes, oob_votes, gains, trees

        grown = runner.map(grow_part, [(masks, new_state(generator)) for masks in parts])
        votes, oob_votes, gains, trees = (reduce(iadd, arrays) for arrays in zip(*grown, strict=True))
        return votes, oob_votes, gains, trees
