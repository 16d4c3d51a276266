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
    where_unequal,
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
def _head_start(own_folds: Any, folds: Singles, row: int) -> Any:
    """Infinitely far if the candidate is in the query's own fold, or is padding."""
    return where_unequal(own_folds, load_one(folds, row), spread(0), spread(np.inf))


@helper
def _measure(packed: Singles, folds: Singles, start: int, first: int, numeric: int, size: int) -> Any:
    """Squared distances from the tile of queries at row `start` to the eight candidates from row `first`."""
    queries, candidates, own = start * size, (first & -LANES) * size + (first & (LANES - 1)), load(folds, start)
    a, b = _head_start(own, folds, first), _head_start(own, folds, first + 1)
    c, d = _head_start(own, folds, first + 2), _head_start(own, folds, first + 3)
    e, f = _head_start(own, folds, first + 4), _head_start(own, folds, first + 5)
    g, h = _head_start(own, folds, first + 6), _head_start(own, folds, first + 7)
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
    return a, b, c, d, e, f, g, h


@helper
def _smaller(left: Any, right: Any) -> Any:
    return where_less(left, right, left, right)


@helper
def _sift(distance: Any, moving: Any, held: Any) -> Any:
    """One place of a sorted list meets one candidate. Both are (distance, label); returns them, swapped where due.

    `moving` is the candidate or what it has displaced. Comparing the candidate's own `distance` keeps the earlier
    row ahead among equals.
    """
    return (
        (where_less(moving[0], held[0], held[0], moving[0]), where_less(distance, held[0], held[1], moving[1])),
        (_smaller(moving[0], held[0]), where_less(distance, held[0], moving[1], held[1])),
    )


@helper
def _insert(distances: Any, labels: Singles, first: int, nearest: Singles, votes: Singles) -> None:
    """Put eight candidates into each lane's sorted list. Branches would be mispredicted, so there is only one."""
    a, b, c, d, e, f, g, h = distances
    closest = _smaller(_smaller(_smaller(a, b), _smaller(c, d)), _smaller(_smaller(e, f), _smaller(g, h)))
    if not any_less(closest, load(nearest, nearest.size - LANES)):
        return
    s, t = (a, load_one(labels, first)), (b, load_one(labels, first + 1))
    u, v = (c, load_one(labels, first + 2)), (d, load_one(labels, first + 3))
    w, x = (e, load_one(labels, first + 4)), (f, load_one(labels, first + 5))
    y, z = (g, load_one(labels, first + 6)), (h, load_one(labels, first + 7))
    for at in range(0, nearest.size, LANES):
        held = load(nearest, at), load(votes, at)
        s, held = _sift(a, s, held)
        t, held = _sift(b, t, held)
        u, held = _sift(c, u, held)
        v, held = _sift(d, v, held)
        w, held = _sift(e, w, held)
        x, held = _sift(f, x, held)
        y, held = _sift(g, y, held)
        z, held = _sift(h, z, held)
        store(nearest, at, held[0])
        store(votes, at, held[1])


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

    `folds` and `labels` are padded to whole tiles with NaN. Unless it is empty, `closeness` gets one minus the
    Brier score of each [subset, row].
    """
    rows = len(credits)
    spare = np.empty(tiles.size + LANES, np.float32)
    packed = spare[(-spare.ctypes.data // 4) % LANES :]  # aligned, so that no vector straddles two cache lines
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
            for first in range(0, rows, _STRIDE):
                if folds[min(start, first)] != folds[min(max(start + LANES, first + _STRIDE), rows) - 1]:
                    _insert(_measure(packed, folds, start, first, numeric, size), labels, first, nearest, votes)
            _elect(votes, winners)
            for row in range(start, min(start + LANES, rows)):
                hits[subset] += credits[row] * (winners[row - start] == labels[row])
                if closeness.size:
                    closeness[subset, row] = _closeness(votes, row - start, labels[row])
