"""ReliefF: how much more each column differs between near rows of other classes than between near rows of one.

Points are [row, column]: numbers scaled to [0, 1] first, then category codes, then zeros up to a whole vector. Rows are
sorted by class, and each class is padded to whole vectors. As in `neighbours`, each lane follows one query row.
"""

from typing import Any

import numpy as np

from subsetlab.arrays import Doubles, Ints, Singles
from subsetlab.kernels.compiler import helper, kernel
from subsetlab.kernels.distances import room_for
from subsetlab.kernels.neighbours import insert_nearest, smaller
from subsetlab.kernels.vectors import LANES, load, load_one, spread, store, where_equal, where_less


@helper
def _numeric_step(total: Any, query: Any, points: Singles, at: int) -> Any:
    return total - smaller(query, load_one(points, at))


@helper
def _nominal_step(total: Any, query: Any, points: Singles, at: int) -> Any:
    return where_equal(query, load_one(points, at), total, total + spread(0.5))


@helper
def _head_start(own: Any, numbers: Singles, halves: Singles, row: int) -> Any:
    return where_equal(own, load_one(numbers, row), spread(np.inf), load_one(halves, row))


@helper
def _measure(
    points: Singles, queries: Singles, own: Any, numbers: Singles, halves: Singles, first: int, numeric: int, width: int
) -> Any:
    """Half the Manhattan distance to the eight rows from `first`, less a constant for each query.

    |x - y| = x + y - 2·min(x, y), so starting from half the row's sum leaves two operations for each column.
    """
    step = points.shape[1]
    a, b = _head_start(own, numbers, halves, first), _head_start(own, numbers, halves, first + 1)
    c, d = _head_start(own, numbers, halves, first + 2), _head_start(own, numbers, halves, first + 3)
    e, f = _head_start(own, numbers, halves, first + 4), _head_start(own, numbers, halves, first + 5)
    g, h = _head_start(own, numbers, halves, first + 6), _head_start(own, numbers, halves, first + 7)
    for column in range(numeric):
        query, at = load(queries, column * LANES), first * step + column
        a, b = _numeric_step(a, query, points, at), _numeric_step(b, query, points, at + step)
        c, d = _numeric_step(c, query, points, at + 2 * step), _numeric_step(d, query, points, at + 3 * step)
        e, f = _numeric_step(e, query, points, at + 4 * step), _numeric_step(f, query, points, at + 5 * step)
        g, h = _numeric_step(g, query, points, at + 6 * step), _numeric_step(h, query, points, at + 7 * step)
    for column in range(numeric, width):
        query, at = load(queries, column * LANES), first * step + column
        a, b = _nominal_step(a, query, points, at), _nominal_step(b, query, points, at + step)
        c, d = _nominal_step(c, query, points, at + 2 * step), _nominal_step(d, query, points, at + 3 * step)
        e, f = _nominal_step(e, query, points, at + 4 * step), _nominal_step(f, query, points, at + 5 * step)
        g, h = _nominal_step(g, query, points, at + 6 * step), _nominal_step(h, query, points, at + 7 * step)
    return a, b, c, d, e, f, g, h


@helper
def _add_differences(points: Singles, row: int, found: Singles, lane: int, count: int, sums: Singles) -> None:
    """Sum each column's difference between a row and its neighbours. Two categories differ by 1, as extremes do."""
    step = points.shape[1]
    for at in range(0, step, LANES):
        own, total = load(points, row * step + at), spread(0)
        for rank in range(count):
            other = load(points, int(found[np.uint64(rank * LANES + lane)]) * step + at)
            total += smaller(where_less(own, other, other, own) - smaller(own, other), spread(1))
        store(sums, at, total)


@kernel
def place_points(
    values: Singles, columns: Ints, numeric: int, seats: Ints, lows: Singles, highs: Singles,
    points: Singles, halves: Singles,
) -> None:  # fmt: skip
    """Write each row at its seat, with half the sum of its numbers. A blank is the mean, or one more category."""
    for row in range(len(seats)):
        seat, total = np.uint64(seats[row]), 0.0
        for index in range(len(columns)):
            column = np.uint64(columns[index])
            value = values[column, row]
            if index < numeric:
                span = highs[column] - lows[column]
                value = np.float32(0) if np.isnan(value) else value
                value = (value - lows[column]) / span if span > 0 else np.float32(0)
                total += float(value)
            points[seat, index] = np.float32(-1) if np.isnan(value) else value
        halves[seat] = total / 2


@kernel
def add_relief(
    points: Singles, numbers: Singles, halves: Singles, numeric: int, starts: Ints, sizes: Ints, neighbours: int,
    tiles: Ints, weights: Doubles,
) -> None:  # fmt: skip
    """Add what the query rows of the tiles that start at `tiles` give to each column's weight.

    Class c has sizes[c] rows from starts[c]. `numbers` numbers the rows, and `halves` is infinite for padding.
    """
    width, rows = len(weights), 0
    for size in sizes:
        rows += size
    queries, sums = room_for(width * LANES), room_for(points.shape[1])
    nearest, found = room_for(neighbours * LANES), room_for(neighbours * LANES)
    for tile in tiles:
        label = 0
        while starts[label + 1] <= tile:
            label += 1
        for lane in range(LANES):
            for column in range(width):
                queries[column * LANES + lane] = points[tile + lane, column]
        for other in range(len(sizes)):
            count = min(neighbours, sizes[other] - (other == label))
            if count < 1:
                continue
            for at in range(0, nearest.size, LANES):
                store(nearest, at, spread(np.inf))
            for first in range(starts[other], starts[other] + sizes[other], 8):
                distances = _measure(points, queries, load(numbers, tile), numbers, halves, first, numeric, width)
                insert_nearest(distances, numbers, first, nearest, found, 0, nearest.size)
            share = (-1.0 if other == label else sizes[other] / (rows - sizes[label])) / (count * rows)
            for lane in range(min(LANES, starts[label] + sizes[label] - tile)):
                _add_differences(points, tile + lane, found, lane, count, sums)
                for column in range(width):
                    weights[column] += share * sums[column]
