"""Cross-validated k-nearest-neighbour accuracy, on rows that are sorted by fold."""

from typing import Any

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints, Singles
from subsetlab.kernels.compiler import helper, kernel
from subsetlab.kernels.distances import STRIDE, measure, pack, room_for
from subsetlab.kernels.vectors import (
    LANES,
    bits_less,
    load,
    load_one,
    spread,
    store,
    transpose,
    where_equal,
    where_less,
)


@helper
def smaller(left: Any, right: Any) -> Any:
    return where_less(left, right, left, right)


@helper
def _sift(distance: Any, moving: Any, held: Any) -> Any:
    """One place of a sorted list meets one candidate. Both are (distance, label); returns them, swapped where due.

    `moving` is the candidate or what it has displaced. Comparing the candidate's own `distance` keeps the earlier
    row ahead among equals.
    """
    return (
        (where_less(moving[0], held[0], held[0], moving[0]), where_less(distance, held[0], held[1], moving[1])),
        (smaller(moving[0], held[0]), where_less(distance, held[0], moving[1], held[1])),
    )


@helper
def insert_nearest(
    distances: Any, labels: Singles, first: int, nearest: Singles, votes: Singles, begin: int, end: int
) -> None:
    """Put eight candidates into each lane's sorted list, which lies from `begin` to `end`.

    Branches would be mispredicted, so there is only one.
    """
    a, b, c, d, e, f, g, h = distances
    closest = smaller(smaller(smaller(a, b), smaller(c, d)), smaller(smaller(e, f), smaller(g, h)))
    if not bits_less(closest, load(nearest, end - LANES)):
        return
    s, t = (a, load_one(labels, first)), (b, load_one(labels, first + 1))
    u, v = (c, load_one(labels, first + 2)), (d, load_one(labels, first + 3))
    w, x = (e, load_one(labels, first + 4)), (f, load_one(labels, first + 5))
    y, z = (g, load_one(labels, first + 6)), (h, load_one(labels, first + 7))
    for at in range(begin, end, LANES):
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
def _store_eight(square: Singles, row: int, vectors: Any) -> None:
    for index in range(STRIDE):
        store(square, (row + index) * LANES, vectors[index])


@helper
def _load_eight(square: Singles, row: int) -> Any:
    at = row * LANES
    return (
        load(square, at), load(square, at + LANES), load(square, at + 2 * LANES), load(square, at + 3 * LANES),
        load(square, at + 4 * LANES), load(square, at + 5 * LANES), load(square, at + 6 * LANES),
        load(square, at + 7 * LANES),
    )  # fmt: skip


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
    masks: Bools, hits: Ints, negative_brier: Doubles,
) -> None:  # fmt: skip
    """Add up, for each subset, the credits of the rows that their neighbours in other folds classify correctly.

    `folds` and `labels` are padded to whole tiles with NaN. Unless it is empty, `negative_brier` gets one minus the
    Brier score of each [subset, row].
    """
    rows = len(credits)
    packed, square = room_for(tiles.size), room_for(LANES * LANES)
    nearest, votes = room_for(len(folds) * neighbours), room_for(len(folds) * neighbours)
    winners = np.empty(LANES, np.float32)
    for subset in range(masks.shape[0]):
        numeric, size = pack(tiles, masks, subset, nominal, packed)
        hits[subset] = 0
        for at in range(0, len(folds) * neighbours, LANES):
            store(nearest, at, spread(np.inf))
            store(votes, at, spread(np.nan))
        # Each pair of tiles is measured once, and serves both. Every row still meets its candidates in their order.
        for start in range(0, rows, LANES):
            for other in range(start, rows, LANES):
                if folds[start] == folds[min(other + LANES, rows) - 1]:
                    continue
                for row in range(0, LANES, STRIDE):
                    distances = measure(packed, folds, load(folds, start), start, other + row, numeric, size)
                    _store_eight(square, row, distances)
                    begin, end = start * neighbours, (start + LANES) * neighbours
                    insert_nearest(distances, labels, other + row, nearest, votes, begin, end)
                if other > start:
                    transpose(square)
                    begin, end = other * neighbours, (other + LANES) * neighbours
                    for row in range(0, LANES, STRIDE):
                        insert_nearest(_load_eight(square, row), labels, start + row, nearest, votes, begin, end)
            ballots = votes[start * neighbours : (start + LANES) * neighbours]
            _elect(ballots, winners)
            for row in range(start, min(start + LANES, rows)):
                hits[subset] += credits[row] * (winners[row - start] == labels[row])
                if negative_brier.size:
                    negative_brier[subset, row] = _closeness(ballots, row - start, labels[row])
