"""Sending binned rows down stored trees.

A node is (column, shift, cut, left child); a leaf's column is -1, and the right child follows the left. A row goes
right if its bin less the shift, modulo 256, is above the cut. So a shift of 1 sends blanks right, and a shift of a
category's bin with a cut of 0 parts that category from the others. Children are numbered within their tree.
"""

import numpy as np
from numpy.typing import NDArray

from subsetlab.arrays import Bytes, Doubles, Ints, Singles
from subsetlab.kernels.compiler import helper, kernel

Nodes = NDArray[np.int32]
COLUMN, SHIFT, CUT, LEFT = range(4)
#: Rows that are routed together, so that their work stays in the cache.
BLOCK = 4096
#: A tree of at most this many nodes is applied split by split, which vectorises. Each row walks down a larger one.
MAX_SWEPT = 255


@helper
def goes_right(value: np.uint8, shift: np.uint8, cut: np.uint8) -> bool:
    return bool(np.uint8(value - shift) > cut)


@helper
def sweep(nodes: Nodes, bins: Bytes, start: int, reached: Bytes) -> None:
    """The leaf that each row from `start` on reaches."""
    for row in range(len(reached)):
        reached[row] = 0
    for node in range(len(nodes)):
        if nodes[node, COLUMN] >= 0:
            values = bins[nodes[node, COLUMN], start : start + len(reached)]
            own, shift, cut = np.uint8(node), np.uint8(nodes[node, SHIFT]), np.uint8(nodes[node, CUT])
            left, right = np.uint8(nodes[node, LEFT]), np.uint8(nodes[node, LEFT] + 1)
            for row in range(len(reached)):
                child = right if goes_right(values[row], shift, cut) else left
                reached[row] = child if reached[row] == own else reached[row]


@kernel
def add_trees(nodes: Nodes, values: Singles, outputs: Nodes, starts: Ints, bins: Bytes, sums: Doubles) -> None:
    """Add each row's leaf value to the leaf's output in the [output, row] sums. `bins` is [column, row]."""
    scratch = np.empty(BLOCK, np.uint8)
    for start in range(0, bins.shape[1], BLOCK):
        reached = scratch[: min(BLOCK, bins.shape[1] - start)]
        for tree in range(len(starts) - 1):
            first, own = starts[tree], nodes[starts[tree] : starts[tree + 1]]
            if len(own) <= MAX_SWEPT:
                sweep(own, bins, start, reached)
            for row in range(len(reached)):
                node = np.int64(reached[row]) if len(own) <= MAX_SWEPT else 0
                while len(own) > MAX_SWEPT and own[node, COLUMN] >= 0:
                    value = bins[own[node, COLUMN], start + row]
                    node = own[node, LEFT] + goes_right(value, np.uint8(own[node, SHIFT]), np.uint8(own[node, CUT]))
                leaf = np.uint64(first + node)
                sums[np.uint64(outputs[leaf]), np.uint64(start + row)] += values[leaf]
