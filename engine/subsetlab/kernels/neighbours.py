"""Cross-validated k-nearest-neighbour classification and regression, on rows that are sorted by fold."""

from typing import Any

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints, Singles
from subsetlab.kernels.compiler import helper, kernel
from subsetlab.kernels.distances import STRIDE, aligned_empty, measure_eight, pack
from subsetlab.kernels.vectors import LANES, bits_less, load, load_one, splat, store, transpose, where_equal, where_less


@helper
def minimum(left: Any, right: Any) -> Any:
    return where_less(left, right, left, right)


@helper
def _compare_swap(distance: Any, moving: Any, held: Any) -> Any:
    """One step of insertion into a sorted list. Returns the two (distance, label) pairs, with the nearer one held.

    `moving` is the candidate or what it has displaced. Comparing the candidate's own `distance` keeps the earlier
    row ahead among equals.
    """
    return (
        (where_less(moving[0], held[0], held[0], moving[0]), where_less(distance, held[0], held[1], moving[1])),
        (minimum(moving[0], held[0]), where_less(distance, held[0], moving[1], held[1])),
    )


@helper
def insert_nearest(
    distances: Any, labels: Singles, first: int, nearest: Singles, top_labels: Singles, begin: int, end: int
) -> None:
    """Put eight candidates into each lane's sorted list, which lies from `begin` to `end`.

    Branches would be mispredicted, so there is only one.
    """
    a, b, c, d, e, f, g, h = distances
    closest = minimum(minimum(minimum(a, b), minimum(c, d)), minimum(minimum(e, f), minimum(g, h)))
    if not bits_less(closest, load(nearest, end - LANES)):
        return
    s, t = (a, load_one(labels, first)), (b, load_one(labels, first + 1))
    u, v = (c, load_one(labels, first + 2)), (d, load_one(labels, first + 3))
    w, x = (e, load_one(labels, first + 4)), (f, load_one(labels, first + 5))
    y, z = (g, load_one(labels, first + 6)), (h, load_one(labels, first + 7))
    for at in range(begin, end, LANES):
        held = load(nearest, at), load(top_labels, at)
        s, held = _compare_swap(a, s, held)
        t, held = _compare_swap(b, t, held)
        u, held = _compare_swap(c, u, held)
        v, held = _compare_swap(d, v, held)
        w, held = _compare_swap(e, w, held)
        x, held = _compare_swap(f, x, held)
        y, held = _compare_swap(g, y, held)
        z, held = _compare_swap(h, z, held)
        store(nearest, at, held[0])
        store(top_labels, at, held[1])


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
def _majority_vote(top_labels: Singles, predicted: Singles) -> None:
    """The commonest label in each lane; on a tie, the one with the nearer row. Unfilled entries hold NaN."""
    most, winner = splat(0), splat(-1)
    for at in range(0, top_labels.size, LANES):
        label, count = load(top_labels, at), splat(0)
        for other in range(at, top_labels.size, LANES):
            count = where_equal(label, load(top_labels, other), count + splat(1), count)
        winner = where_less(most, count, label, winner)
        most = where_less(most, count, count, most)
    store(predicted, 0, winner)


@helper
def _negative_brier(top_labels: Singles, lane: int, label: float) -> float:
    count, own, agreements = 0, 0, 0
    for at in range(lane, top_labels.size, LANES):
        count += top_labels[at] >= 0
        own += top_labels[at] == label
        for other in range(lane, top_labels.size, LANES):
            agreements += top_labels[at] == top_labels[other]
    return 2.0 * own / count - agreements / count**2


@helper
def _clear(nearest: Singles, top_labels: Singles) -> None:
    for at in range(0, nearest.size, LANES):
        store(nearest, at, splat(np.inf))
        store(top_labels, at, splat(np.nan))


@helper
def _complete_tile(
    packed: Singles, numeric: int, size: int, folds: Singles, labels: Singles, rows: int, neighbours: int, start: int,
    square: Singles, nearest: Singles, top_labels: Singles,
) -> None:  # fmt: skip
    """Complete the lists of the tile at row `start`, once the earlier tiles are done.

    Distances are symmetric, so each pair of tiles is measured once. Candidates still arrive in row order.
    """
    for other in range(start, rows, LANES):
        if folds[start] == folds[min(other + LANES, rows) - 1]:
            continue
        for row in range(0, LANES, STRIDE):
            distances = measure_eight(packed, folds, load(folds, start), start, other + row, numeric, size)
            _store_eight(square, row, distances)
            begin, end = start * neighbours, (start + LANES) * neighbours
            insert_nearest(distances, labels, other + row, nearest, top_labels, begin, end)
        if other > start:
            transpose(square)
            begin, end = other * neighbours, (other + LANES) * neighbours
            for row in range(0, LANES, STRIDE):
                insert_nearest(_load_eight(square, row), labels, start + row, nearest, top_labels, begin, end)


@kernel
def count_correct(
    tiles: Singles, nominal: Bools, folds: Singles, labels: Singles, neighbours: int, weights: Ints,
    masks: Bools, correct: Ints, negative_brier: Doubles,
) -> None:  # fmt: skip
    """Add up, for each subset, the weights of the rows that their neighbours in other folds classify correctly.

    `folds` and `labels` are padded to whole tiles with NaN. Unless it is empty, `negative_brier` gets the negative
    Brier loss of each [subset, row], plus 1.
    """
    rows = len(weights)
    packed, square = aligned_empty(tiles.size), aligned_empty(LANES * LANES)
    nearest, top_labels = aligned_empty(len(folds) * neighbours), aligned_empty(len(folds) * neighbours)
    predicted = np.empty(LANES, np.float32)
    for subset in range(masks.shape[0]):
        numeric, size = pack(tiles, masks, subset, nominal, packed)
        correct[subset] = 0
        _clear(nearest, top_labels)
        for start in range(0, rows, LANES):
            _complete_tile(packed, numeric, size, folds, labels, rows, neighbours, start, square, nearest, top_labels)
            tile_labels = top_labels[start * neighbours : (start + LANES) * neighbours]
            _majority_vote(tile_labels, predicted)
            for row in range(start, min(start + LANES, rows)):
                correct[subset] += weights[row] * (predicted[row - start] == labels[row])
                if negative_brier.size:
                    negative_brier[subset, row] = _negative_brier(tile_labels, row - start, labels[row])


@kernel
def average_neighbours(
    tiles: Singles, nominal: Bools, folds: Singles, targets: Singles, neighbours: int, masks: Bools, means: Doubles
) -> None:
    """Fill in the mean target of each [subset, row]'s neighbours in other folds. Padding is as in `count_correct`."""
    rows = means.shape[1]
    packed, square = aligned_empty(tiles.size), aligned_empty(LANES * LANES)
    nearest, found = aligned_empty(len(folds) * neighbours), aligned_empty(len(folds) * neighbours)
    for subset in range(masks.shape[0]):
        numeric, size = pack(tiles, masks, subset, nominal, packed)
        _clear(nearest, found)
        for start in range(0, rows, LANES):
            _complete_tile(packed, numeric, size, folds, targets, rows, neighbours, start, square, nearest, found)
            for row in range(start, min(start + LANES, rows)):
                total, count = 0.0, 0
                for at in range(start * neighbours + row - start, (start + LANES) * neighbours, LANES):
                    if not np.isnan(found[at]):
                        total, count = total + found[at], count + 1
                means[subset, row] = total / max(count, 1)
