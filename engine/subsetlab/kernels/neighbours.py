"""Cross-validated k-nearest-neighbour accuracy.

Rows come in tiles, as [tile, column, lane], sorted by fold. Each lane follows one query row, and meets eight candidate
rows at a time, so that distances never leave the registers.
"""

from typing import Any

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints, Singles
from subsetlab.kernels.compiler import helper, kernel
from subsetlab.kernels.vectors import (
    LANES,
    add_square,
    any_less,
    load,
    load_one,
    spread,
    store,
    where_equal,
    where_less,
)

_STRIDE = 8


@helper
def _pack(tiles: Singles, masks: Bools, subset: int, nominal: Bools, packed: Singles) -> tuple[int, int]:
    """Copy the subset's columns side by side, numeric ones first. Returns how many are numeric, and how many in all."""
    size = 0
    for column in range(len(nominal)):
        size += masks[subset, column]
    numeric, last = 0, size
    for column in range(len(nominal)):
        if masks[subset, column]:
            if nominal[column]:
                last -= 1
                place = last
            else:
                place = numeric
                numeric += 1
            for tile in range(tiles.shape[0]):
                store(packed, (tile * size + place) * LANES, load(tiles, (tile * len(nominal) + column) * LANES))
    return numeric, size


@helper
def _numeric_step(total: Any, query: Any, packed: Singles, at: int) -> Any:
    return add_square(total, query - load_one(packed, at))


@helper
def _nominal_step(total: Any, query: Any, packed: Singles, at: int) -> Any:
    return where_equal(query, load_one(packed, at), total, total + spread(1))


@helper
def _measure(packed: Singles, queries: int, candidates: int, numeric: int, size: int, distances: Singles) -> None:
    """Squared distances from a tile of queries to eight candidates; both are given as offsets into `packed`."""
    a = b = c = d = e = f = g = h = spread(0)
    for place in range(numeric):
        query, at = load(packed, queries + place * LANES), candidates + place * LANES
        a, b = _numeric_step(a, query, packed, at), _numeric_step(b, query, packed, at + 1)
        c, d = _numeric_step(c, query, packed, at + 2), _numeric_step(d, query, packed, at + 3)
        e, f = _numeric_step(e, query, packed, at + 4), _numeric_step(f, query, packed, at + 5)
        g, h = _numeric_step(g, query, packed, at + 6), _numeric_step(h, query, packed, at + 7)
    for place in range(numeric, size):
        query, at = load(packed, queries + place * LANES), candidates + place * LANES
        a, b = _nominal_step(a, query, packed, at), _nominal_step(b, query, packed, at + 1)
        c, d = _nominal_step(c, query, packed, at + 2), _nominal_step(d, query, packed, at + 3)
        e, f = _nominal_step(e, query, packed, at + 4), _nominal_step(f, query, packed, at + 5)
        g, h = _nominal_step(g, query, packed, at + 6), _nominal_step(h, query, packed, at + 7)
    store(distances, 0, a)
    store(distances, LANES, b)
    store(distances, 2 * LANES, c)
    store(distances, 3 * LANES, d)
    store(distances, 4 * LANES, e)
    store(distances, 5 * LANES, f)
    store(distances, 6 * LANES, g)
    store(distances, 7 * LANES, h)


@helper
def _insert(distance: Any, label: Any, nearest: Singles, votes: Singles) -> None:
    """Put a candidate in each lane's sorted list. Among equal distances the earlier row stays ahead."""
    ahead, ahead_label = spread(-1), label
    for at in range(0, nearest.size, LANES):
        held, held_label = load(nearest, at), load(votes, at)
        store(nearest, at, where_less(distance, held, where_less(distance, ahead, ahead, distance), held))
        store(votes, at, where_less(distance, held, where_less(distance, ahead, ahead_label, label), held_label))
        ahead, ahead_label = held, held_label


@helper
def _elect(votes: Singles, winners: Singles) -> None:
    """The commonest label in each lane; on a tie, the one with the nearer row. Unfilled places hold NaN."""
    most, winner = spread(0), spread(-1)
    for at in range(0, votes.size, LANES):
        label, count = load(votes, at), spread(0)
        for other in range(at, votes.size, LANES):
            count = where_equal(label, load(votes, other), count + spread(1), count)
        winner = where_less(most, count, label, winner)
        most = where_less(most, count, count, most)
    store(winners, 0, winner)


@helper
def _closeness(votes: Singles, lane: int, label: float) -> float:
    cast, own, agreements = 0, 0, 0
    for at in range(lane, votes.size, LANES):
        cast += votes[at] >= 0
        own += votes[at] == label
        for other in range(lane, votes.size, LANES):
            agreements += votes[at] == votes[other]
    return 2.0 * own / cast - agreements / cast**2


@kernel
def count_hits(
    tiles: Singles, nominal: Bools, folds: Singles, labels: Singles, credits: Ints, neighbours: int,
    masks: Bools, hits: Ints, closeness: Doubles,
) -> None:  # fmt: skip
    """Add up, for each subset, the credits of the rows that their neighbours in other folds classify correctly.

    `folds` is padded to whole tiles; `labels` and `credits` are not. Unless it is empty, `closeness` gets one minus
    the Brier score of each [subset, row].
    """
    rows = len(labels)
    spare = np.empty(tiles.size + LANES, np.float32)
    packed = spare[(-spare.ctypes.data // 4) % LANES :]  # aligned, so that no vector straddles two cache lines
    distances = np.empty(_STRIDE * LANES, np.float32)
    nearest = np.empty(neighbours * LANES, np.float32)
    votes = np.empty(neighbours * LANES, np.float32)
    winners = np.empty(LANES, np.float32)
    for subset in range(masks.shape[0]):
        numeric, size = _pack(tiles, masks, subset, nominal, packed)
        hits[subset] = 0
        for start in range(0, rows, LANES):
            for at in range(0, nearest.size, LANES):
                store(nearest, at, spread(np.inf))
                store(votes, at, spread(np.nan))
            own_folds = load(folds, start)
            for first in range(0, rows, _STRIDE):
                if folds[min(start, first)] == folds[max(start + LANES, first + _STRIDE) - 1]:
                    continue
                _measure(packed, start * size, first // LANES * LANES * size + first % LANES, numeric, size, distances)
                for row in range(first, min(first + _STRIDE, rows)):
                    distance = load(distances, (row - first) * LANES)
                    distance = where_equal(own_folds, load_one(folds, row), spread(np.inf), distance)
                    if any_less(distance, load(nearest, nearest.size - LANES)):
                        _insert(distance, load_one(labels, row), nearest, votes)
            _elect(votes, winners)
            for row in range(start, min(start + LANES, rows)):
                hits[subset] += credits[row] * (winners[row - start] == labels[row])
                if closeness.size:
                    closeness[subset, row] = _closeness(votes, row - start, labels[row])
