"""Stored trees whose leaves add up, be they boosted or a forest."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from subsetlab.arrays import Bytes, Doubles, Ints, Singles
from subsetlab.data.sample import category_offsets
from subsetlab.kernels.routing import COLUMN, CUT, SHIFT, Nodes, add_trees
from subsetlab.tasks import TaskRunner

#: Leaf values are rounded to this many decimals, so that a stored model is short and the very same.
LEAF_DECIMALS = 6
# Rows times trees between two checks for Stop.
_TASK_SIZE = 3_000_000


@dataclass(frozen=True, eq=False)
class TreeSum:
    #: Each output's value before any tree.
    base: Doubles
    #: [node, field], as kernels/routing.py describes. A node's column is a feature's index.
    nodes: Nodes
    #: A leaf adds its value to its output.
    values: Singles
    outputs: Nodes
    #: Where each tree's nodes start, and where the last one's end.
    starts: Ints

    @classmethod
    def side_by_side(cls, parts: Sequence[Self]) -> Self:
        """One output for each part, which has one."""
        return cls(
            np.concatenate([part.base for part in parts]),
            np.concatenate([part.nodes for part in parts]),
            np.concatenate([part.values for part in parts]),
            np.concatenate([part.outputs + np.int32(index) for index, part in enumerate(parts)]),
            category_offsets(np.concatenate([np.diff(part.starts) for part in parts])),
        )

    @property
    def features(self) -> Ints:
        return np.flatnonzero(np.bincount(self.nodes[:, COLUMN] + 1)[1:])

    def with_blanks_in(self, bins: Ints) -> Self:
        """A split that learned nothing of blanks sends them left, with the lowest values. Here they go with each
        feature's entry in `bins`."""
        nodes = self.nodes.copy()
        moved = (nodes[:, SHIFT] == 0) & (nodes[:, CUT] > 0) & (nodes[:, CUT] < np.append(bins, 0)[nodes[:, COLUMN]])
        nodes[:, SHIFT] += moved
        nodes[:, CUT] -= moved
        return replace(self, nodes=nodes)

    def for_storing(self, kept: Ints) -> Self:
        """For the bins of these features alone, which are sorted and include its own."""
        nodes = self.nodes.copy()
        nodes[:, COLUMN] = np.where(nodes[:, COLUMN] < 0, -1, np.searchsorted(kept, nodes[:, COLUMN]))
        leaf, values = nodes[:, COLUMN] < 0, self.values.astype(float).round(LEAF_DECIMALS).astype(np.float32)
        return replace(self, nodes=nodes, values=np.where(leaf, values, 0), outputs=self.outputs * leaf)

    def scores(self, bins: Bytes, runner: TaskRunner) -> Doubles:
        """[output, row]"""

        def add_block(block: slice) -> Doubles:
            sums = np.repeat(self.base[:, None], block.stop - block.start, axis=1)
            add_trees(self.nodes, self.values, self.outputs, self.starts, np.ascontiguousarray(bins[:, block]), sums)
            return sums

        return np.hstack(runner.map_blocks(add_block, bins.shape[1], max(_TASK_SIZE // len(self.starts), 1024)))
