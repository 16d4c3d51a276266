"""Squared distances on a subset: Euclidean on numbers, overlap on categories.

Rows come in tiles, as [tile, column, lane]. Each lane holds one query row, which is compared with eight candidate rows
at a time, so that the running sums stay in registers.
"""

from typing import Any

import numpy as np

from subsetlab.arrays import Bools, Singles
from subsetlab.kernels.compiler import helper
from subsetlab.kernels.vectors import LANES, add_square, load, load_one, splat, store, where_equal, where_unequal

STRIDE = 8


@helper
def aligned_empty(size: int) -> Singles:
    spare = np.empty(size + LANES, np.float32)
    start = (-spare.ctypes.data // 4) % LANES  # aligned, so that no vector straddles two cache lines
    return spare[start : start + size]


@helper
def pack(tiles: Singles, masks: Bools, subset: int, nominal: Bools, packed: Singles) -> tuple[int, int]:
    """Copy the subset's columns side by side, numeric ones first. Returns how many are numeric, and how many in all."""
    size = 0
    for column in range(len(nominal)):
        size += masks[subset, column]
    numeric, last = 0, size
    for column in range(len(nominal)):
        if masks[subset, column]:
            if nominal[column]:
                last -= 1
                index = last
            else:
                index = numeric
                numeric += 1
            for tile in range(tiles.shape[0]):
                store(packed, (tile * size + index) * LANES, load(tiles, (tile * len(nominal) + column) * LANES))
    return numeric, size


@helper
def update_eight(step: Any, totals: Any, query: Any, values: Singles, at: int, stride: int) -> Any:
    """`step(total, query, value)` for each of eight totals, on the values that lie `stride` apart from `at`."""
    a, b, c, d, e, f, g, h = totals
    a, b = step(a, query, load_one(values, at)), step(b, query, load_one(values, at + stride))
    c, d = step(c, query, load_one(values, at + 2 * stride)), step(d, query, load_one(values, at + 3 * stride))
    e, f = step(e, query, load_one(values, at + 4 * stride)), step(f, query, load_one(values, at + 5 * stride))
    g, h = step(g, query, load_one(values, at + 6 * stride)), step(h, query, load_one(values, at + 7 * stride))
    return a, b, c, d, e, f, g, h


@helper
def _numeric_step(total: Any, query: Any, value: Any) -> Any:
    return add_square(total, query - value)


@helper
def _nominal_step(total: Any, query: Any, value: Any) -> Any:
    return where_equal(query, value, total, total + splat(1))


@helper
def _exclude_own_fold(total: Any, own: Any, fold: Any) -> Any:
    """Infinitely far if the candidate is in the query's own fold, or is padding."""
    return where_unequal(own, fold, total, splat(np.inf))


@helper
def measure_eight(packed: Singles, folds: Singles, own: Any, start: int, first: int, numeric: int, size: int) -> Any:
    """Squared distances from the tile of queries at row `start`, in the folds `own`, to eight rows from `first`."""
    queries, candidates, zero = start * size, (first & -LANES) * size + (first & (LANES - 1)), splat(0)
    totals = update_eight(_exclude_own_fold, (zero, zero, zero, zero, zero, zero, zero, zero), own, folds, first, 1)
    for at in range(0, numeric * LANES, LANES):
        totals = update_eight(_numeric_step, totals, load(packed, queries + at), packed, candidates + at, 1)
    for at in range(numeric * LANES, size * LANES, LANES):
        totals = update_eight(_nominal_step, totals, load(packed, queries + at), packed, candidates + at, 1)
    return totals
