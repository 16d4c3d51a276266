"""ReliefF: how much more each column differs between near rows of other classes than between near rows of one.

RReliefF, for a number, has one class, and counts two rows as different by how far apart their targets are.

Points are [row, column]: numbers scaled to [0, 1] first, then category codes, then zeros up to a whole vector. Rows are
sorted by class, and each class is padded to whole vectors. As in `neighbours`, each lane holds one query row.
"""

from typing import Any

import numpy as np

from subsetlab.arrays import Doubles, Ints, Singles
from subsetlab.kernels.compiler import helper, kernel
from subsetlab.kernels.distances import aligned_empty, update_eight
from subsetlab.kernels.neighbours import insert_nearest, minimum
from subsetlab.kernels.vectors import LANES, load, load_one, splat, store, where_equal, where_less


@helper
def _numeric_step(total: Any, query: Any, value: Any) -> Any:
    return total - minimum(query, value)


@helper
def _nominal_step(total: Any, query: Any, value: Any) -> Any:
    return where_equal(query, value, total, total + splat(0.5))


@helper
def _start_value(own: Any, row_ids: Singles, half_sums: Singles, row: int) -> Any:
    return where_equal(own, load_one(row_ids, row), splat(np.inf), load_one(half_sums, row))


@helper
def _measure(
    points: Singles, queries: Singles, own: Any, row_ids: Singles, half_sums: Singles,
    first: int, numeric: int, width: int,
) -> Any:  # fmt: skip
    """Half the Manhattan distance to the eight rows from `first`, less a constant for each query.

    |x - y| = x + y - 2·min(x, y), so starting from half the row's sum leaves two operations for each column.
    """
    a, b = _start_value(own, row_ids, half_sums, first), _start_value(own, row_ids, half_sums, first + 1)
    c, d = _start_value(own, row_ids, half_sums, first + 2), _start_value(own, row_ids, half_sums, first + 3)
    e, f = _start_value(own, row_ids, half_sums, first + 4), _start_value(own, row_ids, half_sums, first + 5)
    g, h = _start_value(own, row_ids, half_sums, first + 6), _start_value(own, row_ids, half_sums, first + 7)
    totals, step = (a, b, c, d, e, f, g, h), points.shape[1]
    for column in range(numeric):
        totals = update_eight(_numeric_step, totals, load(queries, column * LANES), points, first * step + column, step)
    for column in range(numeric, width):
        totals = update_eight(_nominal_step, totals, load(queries, column * LANES), points, first * step + column, step)
    return totals


@helper
def _load_queries(points: Singles, tile: int, width: int, queries: Singles) -> None:
    for lane in range(LANES):
        for column in range(width):
            queries[column * LANES + lane] = points[tile + lane, column]


@helper
def _find_nearest(
    points: Singles, row_ids: Singles, half_sums: Singles, numeric: int, queries: Singles, tile: int,
    start: int, end: int, nearest: Singles, found: Singles,
) -> None:  # fmt: skip
    """Fill `found` with the [rank, lane] nearest rows to the tile's queries, among those from `start` to `end`."""
    width = queries.size // LANES
    for at in range(0, nearest.size, LANES):
        store(nearest, at, splat(np.inf))
    for first in range(start, end, 8):
        distances = _measure(points, queries, load(row_ids, tile), row_ids, half_sums, first, numeric, width)
        insert_nearest(distances, row_ids, first, nearest, found, 0, nearest.size)


@helper
def _difference(own: Any, other: Any) -> Any:
    """Two categories differ by 1, as extremes do."""
    return minimum(where_less(own, other, other, own) - minimum(own, other), splat(1))


@helper
def _add_differences(points: Singles, row: int, found: Singles, lane: int, count: int, sums: Singles) -> None:
    """Sum each column's difference between a row and its neighbours."""
    step = points.shape[1]
    for at in range(0, step, LANES):
        own, total = load(points, row * step + at), splat(0)
        for rank in range(count):
            other = load(points, int(found[np.uint64(rank * LANES + lane)]) * step + at)
            total += _difference(own, other)
        store(sums, at, total)


@kernel
def arrange_points(
    values: Singles, columns: Ints, numeric: int, positions: Ints, lows: Singles, highs: Singles,
    points: Singles, half_sums: Singles,
) -> None:  # fmt: skip
    """Write each row at its position, with half the sum of its numbers. A blank is the mean, or one more category."""
    for row in range(len(positions)):
        position, total = np.uint64(positions[row]), 0.0
        for index in range(len(columns)):
            column = np.uint64(columns[index])
            value = values[column, row]
            if index < numeric:
                span = highs[column] - lows[column]
                value = np.float32(0) if np.isnan(value) else value
                value = (value - lows[column]) / span if span > 0 else np.float32(0)
                total += float(value)
            points[position, index] = np.float32(-1) if np.isnan(value) else value
        half_sums[position] = total / 2


@kernel
def add_relief(
    points: Singles, row_ids: Singles, half_sums: Singles, numeric: int, starts: Ints, sizes: Ints, neighbours: int,
    tiles: Ints, weights: Doubles,
) -> None:  # fmt: skip
    """Add what the query rows of the tiles that start at `tiles` give to each column's weight.

    Class c has sizes[c] rows from starts[c]. `row_ids` numbers the rows, and `half_sums` is infinite for padding.
    """
    width, rows = len(weights), 0
    for size in sizes:
        rows += size
    queries, sums = aligned_empty(width * LANES), aligned_empty(points.shape[1])
    nearest, found = aligned_empty(neighbours * LANES), aligned_empty(neighbours * LANES)
    for tile in tiles:
        label = 0
        while starts[label + 1] <= tile:
            label += 1
        _load_queries(points, tile, width, queries)
        for other in range(len(sizes)):
            count = min(neighbours, sizes[other] - (other == label))
            if count < 1:
                continue
            start, end = starts[other], starts[other] + sizes[other]
            _find_nearest(points, row_ids, half_sums, numeric, queries, tile, start, end, nearest, found)
            share = (-1.0 if other == label else sizes[other] / (rows - sizes[label])) / (count * rows)
            for lane in range(min(LANES, starts[label] + sizes[label] - tile)):
                _add_differences(points, tile + lane, found, lane, count, sums)
                for column in range(width):
                    weights[column] += share * sums[column]


@kernel
def add_regression_relief(
    points: Singles, row_ids: Singles, half_sums: Singles, numeric: int, targets: Doubles, neighbours: int,
    tiles: Ints, sums: Doubles,
) -> None:  # fmt: skip
    """Add up the differences between the tiles' query rows and their neighbours. `targets` run from 0 to 1.

    `sums` is [2, column]: each column's differences, weighted by those of the targets, and by 1 less those. Its last
    column is for the weights themselves.
    """
    width, step, count = sums.shape[1] - 1, points.shape[1], min(neighbours, len(targets) - 1)
    queries, differences = aligned_empty(width * LANES), aligned_empty(step)
    nearest, found = aligned_empty(neighbours * LANES), aligned_empty(neighbours * LANES)
    for tile in tiles:
        _load_queries(points, tile, width, queries)
        _find_nearest(points, row_ids, half_sums, numeric, queries, tile, 0, len(targets), nearest, found)
        for row in range(tile, min(tile + LANES, len(targets))):
            for rank in range(count):
                other = int(found[rank * LANES + row - tile])
                for at in range(0, step, LANES):
                    store(differences, at, _difference(load(points, row * step + at), load(points, other * step + at)))
                apart = abs(targets[row] - targets[other])
                for column in range(width):
                    sums[0, column] += apart * differences[column]
                    sums[1, column] += (1 - apart) * differences[column]
                sums[0, width] += apart
                sums[1, width] += 1 - apart
