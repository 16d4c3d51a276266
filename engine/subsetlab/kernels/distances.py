"""Squared distances on a subset: Euclidean on numbers, overlap on categories.

Rows come in tiles, as [tile, column, lane]. Each lane follows one query row, and meets eight candidate rows at a time,
so that distances never leave the registers.
"""

from typing import Any

import numpy as np

from subsetlab.arrays import Bools, Singles
from subsetlab.kernels.compiler import helper
from subsetlab.kernels.vectors import (
    LANES,
    add_square,
    load,
    load_one,
    padded,
    spread,
    store,
    where_equal,
    where_unequal,
)

STRIDE = 8


def as_tiles(values: Singles) -> Singles:
    """From [column, row] values, padded with zeros to whole tiles."""
    return np.ascontiguousarray(padded(values, LANES).reshape(len(values), -1, LANES).transpose(1, 0, 2))


@helper
def room_for(size: int) -> Singles:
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
def _numeric_step(total: Any, query: Any, packed: Singles, at: int) -> Any:
    return add_square(total, query - load_one(packed, at))


@helper
def _nominal_step(total: Any, query: Any, packed: Singles, at: int) -> Any:
    return where_equal(query, load_one(packed, at), total, total + spread(1))


@helper
def _head_start(own_folds: Any, folds: Singles, row: int) -> Any:
    """Infinitely far if the candidate is in the query's own fold, or is padding."""
    return where_unequal(own_folds, load_one(folds, row), spread(0), spread(np.inf))


@helper
def measure(packed: Singles, folds: Singles, own: Any, start: int, first: int, numeric: int, size: int) -> Any:
    """Squared distances from the tile of queries at row `start` (in the folds `own`) to eight rows from `first`."""
    queries, candidates = start * size, (first & -LANES) * size + (first & (LANES - 1))
    a, b = _head_start(own, folds, first), _head_start(own, folds, first + 1)
    c, d = _head_start(own, folds, first + 2), _head_start(own, folds, first + 3)
    e, f = _head_start(own, folds, first + 4), _head_start(own, folds, first + 5)
    g, h = _head_start(own, folds, first + 6), _head_start(own, folds, first + 7)
    for index in range(numeric):
        query, at = load(packed, queries + index * LANES), candidates + index * LANES
        a, b = _numeric_step(a, query, packed, at), _numeric_step(b, query, packed, at + 1)
        c, d = _numeric_step(c, query, packed, at + 2), _numeric_step(d, query, packed, at + 3)
        e, f = _numeric_step(e, query, packed, at + 4), _numeric_step(f, query, packed, at + 5)
        g, h = _numeric_step(g, query, packed, at + 6), _numeric_step(h, query, packed, at + 7)
    for index in range(numeric, size):
        query, at = load(packed, queries + index * LANES), candidates + index * LANES
        a, b = _nominal_step(a, query, packed, at), _nominal_step(b, query, packed, at + 1)
        c, d = _nominal_step(c, query, packed, at + 2), _nominal_step(d, query, packed, at + 3)
        e, f = _nominal_step(e, query, packed, at + 4), _nominal_step(f, query, packed, at + 5)
        g, h = _nominal_step(g, query, packed, at + 6), _nominal_step(h, query, packed, at + 7)
    return a, b, c, d, e, f, g, h
