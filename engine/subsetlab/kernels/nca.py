"""Kernel sums for the NCA score and kernel regression, on subsets that differ from the current one by one column.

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


@helper
def _measure_variant(
    distances: Singles, queries: Singles, references: Singles, caps: Singles, tile: int, column: int, weight: float,
    updated: Singles,
) -> Any:  # fmt: skip
    """Fill in a tile's distances with one more column at this `weight`. Returns each query's smallest."""
    count, nearest = references.shape[1], splat(np.inf)
    query, cap = load(queries, column * queries.shape[1] + tile * LANES), load_one(caps, column)
    for row in range(count):
        difference = query - load_one(references, column * count + row)
        distance = _updated(load(distances, (tile * count + row) * LANES), difference, cap, splat(weight))
        store(updated, row * LANES, distance)
        nearest = where_less(distance, nearest, distance, nearest)
    return nearest


@helper
def _kernel_value(excess: Any, slope: Any) -> Any:
    value = splat(1) - slope * excess
    floor = splat(0.01)  # its sixteenth power is still a normal number; smaller ones are slow
    value = where_less(floor, value, value, floor)
    for _ in range(4):
        value = value * value
    return value


@kernel
def sum_kernels(
    distances: Singles, queries: Singles, references: Singles, caps: Singles, class_starts: Ints, first: int, last: int,
    columns: Ints, weight: float, gammas: Singles, sums: Singles,
) -> None:  # fmt: skip
    """Fill in the [variant, class, query] sums for the tiles from `first` to `last`. References are sorted by class.

    Variant v adds columns[v] at this `weight`. A reference row whose squared distance exceeds the nearest one's by d
    adds (1 - gammas[v]·d/16)¹⁶, which is close to the Gaussian kernel exp(-gammas[v]·d) and takes four products.
    """
    updated = np.empty(references.shape[1] * LANES, np.float32)
    for tile in range(first, last):
        for variant in range(len(columns)):
            nearest = _measure_variant(distances, queries, references, caps, tile, columns[variant], weight, updated)
            slope = splat(gammas[variant] / 16)
            for label in range(len(class_starts) - 1):
                total = splat(0)
                for row in range(class_starts[label], class_starts[label + 1]):
                    total += _kernel_value(load(updated, row * LANES) - nearest, slope)
                store(sums, (variant * sums.shape[1] + label) * sums.shape[2] + (tile - first) * LANES, total)


@kernel
def weigh_targets(
    distances: Singles, queries: Singles, references: Singles, caps: Singles, targets: Singles, first: int, last: int,
    columns: Ints, weight: float, gammas: Singles, sums: Singles,
) -> None:  # fmt: skip
    """As `sum_kernels`, but each [variant, :, query] gets two sums: of the kernel times the target, and alone."""
    updated = np.empty(len(targets) * LANES, np.float32)
    for tile in range(first, last):
        for variant in range(len(columns)):
            nearest = _measure_variant(distances, queries, references, caps, tile, columns[variant], weight, updated)
            slope, weighted, total = splat(gammas[variant] / 16), splat(0), splat(0)
            for row in range(len(targets)):
                value = _kernel_value(load(updated, row * LANES) - nearest, slope)
                weighted += value * load_one(targets, row)
                total += value
            at = 2 * variant * sums.shape[2] + (tile - first) * LANES
            store(sums, at, weighted)
            store(sums, at + sums.shape[2], total)
