"""Kernel sums for the NCA score, on subsets that differ from the current one by one column.

Squared distances are sums over columns, so they are kept, as [tile of queries, reference row, lane], and a change
costs one pass. A column adds its squared difference, but no more than its `cap`.
"""

from typing import Any

import numpy as np

from subsetlab.arrays import Ints, Singles
from subsetlab.kernels.compiler import helper, kernel
from subsetlab.kernels.vectors import LANES, load, load_one, splat, store, where_less


@helper
def _updated(distance: Any, difference: Any, cap: Any, weight: Any) -> Any:
    square = difference * difference
    return distance + weight * where_less(square, cap, square, cap)


@kernel
def add_column(distances: Singles, queries: Singles, references: Singles, cap: float, weight: float) -> None:
    """Add one column's values to the distances, or with a negative `weight` take them out."""
    for tile in range(len(distances)):
        query = load(queries, tile * LANES)
        for row in range(len(references)):
            at, difference = (tile * len(references) + row) * LANES, query - load_one(references, row)
            store(distances, at, _updated(load(distances, at), difference, splat(cap), splat(weight)))


@kernel
def sum_kernels(
    distances: Singles, queries: Singles, references: Singles, caps: Singles, class_starts: Ints, first: int, last: int,
    columns: Ints, weight: float, gammas: Singles, sums: Singles,
) -> None:  # fmt: skip
    """Fill in the [variant, class, query] sums for the tiles from `first` to `last`. References are sorted by class.

    Variant v adds columns[v] at this `weight`. A reference row whose squared distance exceeds the nearest one's by d
    adds (1 - gammas[v]·d/16)¹⁶, which is close to the Gaussian kernel exp(-gammas[v]·d) and takes four products.
    """
    count = references.shape[1]
    updated = np.empty(count * LANES, np.float32)
    floor = splat(0.01)  # its sixteenth power is still a normal number; smaller ones are slow
    for tile in range(first, last):
        for variant in range(len(columns)):
            column, nearest = columns[variant], splat(np.inf)
            query, cap = load(queries, column * queries.shape[1] + tile * LANES), load_one(caps, column)
            for row in range(count):
                difference = query - load_one(references, column * count + row)
                distance = _updated(load(distances, (tile * count + row) * LANES), difference, cap, splat(weight))
                store(updated, row * LANES, distance)
                nearest = where_less(distance, nearest, distance, nearest)
            slope = splat(gammas[variant] / 16)
            for label in range(len(class_starts) - 1):
                total = splat(0)
                for row in range(class_starts[label], class_starts[label + 1]):
                    value = splat(1) - slope * (load(updated, row * LANES) - nearest)
                    value = where_less(floor, value, value, floor)
                    for _ in range(4):
                        value = value * value
                    total += value
                store(sums, (variant * sums.shape[1] + label) * sums.shape[2] + (tile - first) * LANES, total)
