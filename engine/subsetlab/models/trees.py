"""Random forests on binned columns, for prediction and for importance."""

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

TREES = 100
# Cells handled between two checks for Stop.
_TASK_CELLS = 500_000
# A grove is the trees that one thread grows in turn. Each adds up votes of its own, so there are few.
_MOST_GROVES = 4
# Two cuts single out any of this many categories, in whatever order they lie.
_FEW_CATEGORIES = 3
_UNPRUNED = np.ones(1, np.int64)


class Grown(NamedTuple):
    #: The [query, class] probabilities.
    votes: Doubles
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
        cls,
        training: Prepared,
        runner: TaskRunner,
        queries: Singles | None = None,
        most_bins: int = BINS,
    ) -> "Forest":
        """`queries` are [column, query] values.

        Fewer bins for numbers make coarser cuts, which are quicker to find.
        """
        values, most = training.values, np.where(training.levels > 0, BINS, most_bins)
        asked = values[:, :0] if queries is None else queries
        bins, query_bins = np.empty(values.shape, np.uint8), np.empty(asked.shape, np.uint8)
        step = max(1, _TASK_CELLS // (values.shape[1] + asked.shape[1]))

        def bin_block(start: int) -> None:
            block = slice(start, start + step)
            ordered, others = np.sort(values[block], axis=1), np.ascontiguousarray(asked[block])
            bin_columns(ordered, most[block], values[block], bins[block], others, query_bins[block])

        runner.map(bin_block, range(0, len(values), step))
        return cls(
            bins, query_bins, training.levels > _FEW_CATEGORIES, training.labels, training.target.stratum_weights
        )

    def select_columns(self, indices: Ints | Bools) -> "Forest":
        return replace(
            self, bins=self.bins[indices], query_bins=self.query_bins[indices], unordered=self.unordered[indices]
        )

    def with_shadows(self, indices: Ints, generator: np.random.Generator) -> "Forest":
        """These columns, and after them a copy of each of `indices` with its training rows shuffled."""
        wider = self.select_columns(np.concatenate([np.arange(len(self.bins)), indices]))
        shadows = wider.bins[len(self.bins) :]
        generator.permuted(shadows, axis=1, out=shadows)
        return wider

    def grow(
        self, generator: np.random.Generator, runner: TaskRunner, trees: int = TREES, depth: int | None = None
    ) -> Grown:
        """Trees on every column, fully grown unless a `depth` is given."""
        return self._grow_plain(np.zeros((trees, 0), bool), depth, generator, runner)

    def grow_on_subsets(self, allowed: Bools, generator: np.random.Generator, runner: TaskRunner) -> Grown:
        """One fully grown tree for each row of a [tree, column] mask, on the columns that the row allows."""
        return self._grow_plain(np.ascontiguousarray(allowed), None, generator, runner)

    def single_tree(self, generator: np.random.Generator, runner: TaskRunner) -> Doubles:
        """The [query, class] probabilities of one fully grown tree, which takes every row and tries every column."""
        return self._grow(np.zeros((1, 0), bool), None, _UNPRUNED, 0, generator, runner, randomised=False)[0][0]

    def pruned_probabilities(self, generator: np.random.Generator, runner: TaskRunner, trees: int = TREES) -> Doubles:
        """The [query, class] probabilities.

        On one or two columns, fully grown trees only memorise their rows. So the trees are cut back to the leaf size
        that best predicts the training rows that each of them left out.
        """
        rows = len(self.labels)
        leaf_sizes = np.array([rows // 5, rows // 20, rows // 100, 1])
        votes, oob_votes, _ = self._grow(np.zeros((trees, 0), bool), None, leaf_sizes, rows, generator, runner)
        cast = np.maximum(oob_votes[0].sum(axis=1), 1e-100)
        squares, own = np.einsum("lrc,lrc->lr", oob_votes, oob_votes), oob_votes[:, np.arange(rows), self.labels]
        brier = squares / cast**2 - 2 * own / cast
        return votes[(brier * self.class_weights[self.labels]).sum(axis=1).argmin()] / trees

    def _grow_plain(
        self, allowed: Bools, depth: int | None, generator: np.random.Generator, runner: TaskRunner
    ) -> Grown:
        votes, _, gains = self._grow(allowed, depth, _UNPRUNED, 0, generator, runner)
        gains = np.maximum(gains, 0)  # rounding can leave a useless split just below nothing
        return Grown(votes[0] / len(allowed), gains / max(gains.sum(), 1e-300))

    def _grow(
        self, allowed: Bools, depth: int | None, leaf_sizes: Ints, oob_rows: int, generator: np.random.Generator,
        runner: TaskRunner, randomised: bool = True,
    ) -> list[Doubles]:  # fmt: skip
        """The votes, the out-of-bag votes and the gains. A mask without columns allows them all."""
        (columns, rows), classes = self.bins.shape, len(self.class_weights)
        batch = max(1, _TASK_CELLS // (rows * (isqrt(columns) + 4)))
        groves = np.array_split(allowed, min(-(-len(allowed) // batch), _MOST_GROVES))

        def grow_grove(task: tuple[Bools, RandomState]) -> tuple[Doubles, Doubles, Doubles]:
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

        grown = runner.map(grow_grove, [(masks, new_state(generator)) for masks in groves])
        return [reduce(iadd, parts) for parts in zip(*grown, strict=True)]


def forest_importance(
    training: Prepared, generator: np.random.Generator, runner: TaskRunner, trees: int = TREES, depth: int | None = None
) -> Doubles:
    """Each column's share of the Gini gain in one forest."""
    return Forest.of(training, runner).grow(generator, runner, trees, depth).importance
