"""Gradient-boosted trees (Friedman, 2001): Newton steps, histogram splits and best-first growth.

Each tree learns from a sample of rows that favours large gradients (minimal variance sampling: Ibragimov and Gusev,
2019). routing.py describes the nodes.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from subsetlab.arrays import Bools, Bytes, Doubles, Ints, RandomState, Singles
from subsetlab.kernels.compiler import helper, kernel
from subsetlab.kernels.rng import below
from subsetlab.kernels.routing import BLOCK, COLUMN, CUT, LEFT, SHIFT, Nodes, goes_right, sweep

#: The losses, each with its canonical link.
SQUARED, LOGISTIC, POISSON = range(3)
#: A gradient and a Hessian, as one complex number, which the processor adds in one instruction.
Pairs = NDArray[np.complex64]
#: The column of a node that its tree does not need.
UNUSED = -2
#: The rows of a ledger of what each feature's splits do on left-out rows. GAIN is the fall in deviance. For the squared
#: loss, SQUARES / WEIGHT is the variance of the residuals that the splits met, without their own effects.
GAIN, SQUARES, WEIGHT = range(3)
_LARGEST_STEP = 3.0


class Binned(NamedTuple):
    #: [column, row], and the same as [row, column].
    by_column: Bytes
    by_row: Bytes
    #: Each column's number of bins. Bin 0 holds the blanks.
    sizes: Ints
    nominal: Bools


class Growth(NamedTuple):
    learning_rate: float
    #: The expected share of the rows, and the number of columns, that a tree gets.
    row_share: float
    columns: int
    #: The ridge penalty on a leaf's value, and the least weight of a leaf, in rows of the mean Hessian.
    ridge: float
    least_rows: float
    #: The least gain of a split, as a χ² statistic.
    least_gain: float
    #: A feature that no tree has used has its gain multiplied by the discount, and must then repay the price, as a χ².
    discount: float = 1.0
    price: float = 0.0


@helper
def _exp(value: np.float32) -> np.float32:
    """Right to five digits, and unlike the library's it vectorises."""
    t = min(max(value, np.float32(-20)), np.float32(20)) * np.float32(1 / 64)
    t = np.float32(1) + t * (np.float32(1) + t * (np.float32(0.5) + t * (np.float32(1 / 6) + t * np.float32(1 / 24))))
    for _ in range(6):
        t *= t
    return np.float32(t)


@helper
def _derivatives(loss: int, scores: Singles, targets: Singles, gradients: Singles, hessians: Singles) -> None:
    if loss == SQUARED:
        for row in range(len(scores)):
            gradients[row], hessians[row] = targets[row] - scores[row], 1
    elif loss == LOGISTIC:
        for row in range(len(scores)):
            mean = np.float32(1) / (np.float32(1) + _exp(-scores[row]))
            gradients[row], hessians[row] = targets[row] - mean, mean * (np.float32(1) - mean)
    else:
        for row in range(len(scores)):
            mean = _exp(scores[row])
            gradients[row], hessians[row] = targets[row] - mean, mean


@helper
def _sample(
    gradients: Singles, hessians: Singles, first: int, end: int, share: float, dither: Singles, state: RandomState,
    rows: NDArray[np.uint32], pairs: Pairs,
) -> int:  # fmt: skip
    """Draw from the rows outside `first` to `end`, weight them by their inverse chances, and return their number."""
    total, seen, count = 0.0, 0, np.uint64(0)
    for row in range(0, len(gradients), 1 + len(gradients) // 1000):
        if not first <= row < end:
            total, seen = total + abs(gradients[row]), seen + 1
    floor = np.float32(0.5 * total / seen + 1e-12) if seen else np.float32(1)
    factor, turn = np.float32(share / (3 * floor)), np.uint64(below(state, len(dither) - len(gradients)))
    for low, high in ((0, first), (end, len(gradients))):
        for row in range(np.uint64(low), np.uint64(high)):
            rows[count] = row
            count += np.uint64(dither[turn + row] < (abs(gradients[row]) + floor) * factor)
    for index in range(count):
        row = rows[index]
        weight = max(np.float32(1) / ((abs(gradients[row]) + floor) * factor), np.float32(1))
        pairs[row] = complex(gradients[row] * weight, hessians[row] * weight)
    return int(np.int64(count))


@helper
def _tally(
    by_row: Bytes, columns: NDArray[np.uint64], offsets: NDArray[np.uint64], rows: NDArray[np.uint32], pairs: Pairs,
    histogram: Pairs,
) -> None:  # fmt: skip
    for slot in range(offsets[len(columns)]):
        histogram[slot] = 0
    # Two rows at a time, which halves the reading of the columns and offsets.
    for index in range(1, len(rows), 2):
        one, other = by_row[rows[index - 1]], by_row[rows[index]]
        first, second = pairs[rows[index - 1]], pairs[rows[index]]
        for used in range(len(columns)):
            column, offset = columns[used], offsets[used]
            histogram[offset + np.uint64(one[column])] += first
            histogram[offset + np.uint64(other[column])] += second
    for used in range(len(columns) * (len(rows) % 2)):
        histogram[offsets[used] + np.uint64(by_row[rows[-1], columns[used]])] += pairs[rows[-1]]


@helper
def _best_cut(
    histogram: Pairs, nominal: bool, total: np.complex64, ridge: np.float32, least: np.float32, lefts: Singles
) -> tuple[float, int, int]:
    """The highest sum over both sides of gradient² / (Hessian + ridge), with its shift and cut."""
    size, best, best_shift, best_cut = len(histogram), np.float32(0), 0, 0
    for shift in range(1 if nominal or histogram[0].imag < least / 8 else 2):
        gradient = hessian = np.float32(0)
        for slot in range(size - shift):
            pair = histogram[np.uint64(slot + shift)]
            gradient, hessian = (pair.real, pair.imag) if nominal else (gradient + pair.real, hessian + pair.imag)
            lefts[0, slot], lefts[1, slot] = gradient, hessian
        # Floats of one sign sort as their bits do. With the slot in the last byte, an integer maximum finds both.
        for slot in range(size - shift):
            gradient, hessian = lefts[0, slot], lefts[1, slot]
            rest, other = total.real - gradient, total.imag - hessian
            gain = gradient * gradient / (hessian + ridge) + rest * rest / (other + ridge)
            lefts[2, slot] = gain if min(hessian, other) >= least else np.float32(0)
        bits, top = lefts[2].view(np.int32), np.int32(0)
        for slot in range(size - shift):
            top = max(top, np.int32(bits[slot] & np.int32(-256) | np.int32(slot)))
        if lefts[2, top & 255] > best:
            best = lefts[2, top & 255]
            best_shift, best_cut = (np.int64(top & 255), 0) if nominal else (shift, np.int64(top & 255))  # type: ignore[assignment]
    return float(best), int(best_shift), int(best_cut)


@helper
def _credit(
    nodes: Nodes, steps: Doubles, rate: float, sums: NDArray[np.complex128], squares: Doubles, ledger: Doubles
) -> None:
    """Credit each split to its feature. `sums` and `squares` hold each leaf's totals over the left-out rows."""
    for node in range(len(nodes) - 1, -1, -1):
        for side in range(2 if nodes[node, COLUMN] >= 0 else 0):
            child, feature = nodes[node, LEFT] + side, nodes[node, COLUMN]
            gradient, hessian = sums[child].real, sums[child].imag
            sums[node] += sums[child]
            squares[node] += squares[child]
            change, middle = steps[child] - steps[node], (steps[child] + steps[node]) / 2
            effect = change / rate
            ledger[GAIN, feature] += 2 * change * (gradient - middle * hessian)
            ledger[SQUARES, feature] += change**2 * (squares[child] - effect * (2 * gradient - effect * hessian))
            ledger[WEIGHT, feature] += change**2 * hessian


@kernel
def boost(
    data: Binned, features: Ints, loss: int, targets: Singles, first: int, end: int, growth: Growth, dither: Singles,
    state: RandomState, scores: Singles, nodes: Nodes, values: Singles, ledger: Doubles, unused: Bools,
) -> None:  # fmt: skip
    """Grow a tree into each [node, field] entry of `nodes` and `values`, and add it to every row's score.

    It splits on the given `features`, which are then no longer `unused`. The rows from `first` to `end` are not learned
    from, and what a split does on them is added to the `ledger`. `dither` has more uniform numbers than there are rows.
    """
    width, count, capacity = len(features), len(targets), nodes.shape[1]
    gradients, hessians, pairs = np.empty(count, np.float32), np.empty(count, np.float32), np.empty(count, np.complex64)
    rows, spare, reached = np.empty(count + 1, np.uint32), np.empty(count + 1, np.uint32), np.empty(BLOCK, np.uint8)
    order, offsets = np.empty(width, np.uint64), np.zeros(growth.columns + 1, np.uint64)
    most_bins = 0
    for column in range(width):
        order[column], most_bins = features[column], max(most_bins, data.sizes[features[column]])
    # Each leaf owns a histogram. On a split the larger child takes its parent's, less the smaller child's.
    histograms = np.empty((capacity // 2 + 1, growth.columns * most_bins), np.complex64)
    owned, spans = np.empty(capacity, np.int64), np.empty((capacity, 2), np.int64)
    lefts = np.empty((3, 256), np.float32)
    totals, merits, splits = np.empty(capacity, np.complex64), np.empty(capacity), np.empty((capacity, 3), np.int64)
    steps, left_squares, left_out = np.empty(capacity), np.empty(capacity), np.empty(capacity, np.complex128)
    columns = order[: growth.columns]

    for tree in range(len(nodes)):
        _derivatives(loss, scores, targets, gradients, hessians)
        drawn = _sample(gradients, hessians, first, end, growth.row_share, dither, state, rows, pairs)
        for used in range(growth.columns):
            pick = used + below(state, width - used)
            order[used], order[pick] = order[pick], order[used]
            offsets[used + 1] = offsets[used] + np.uint64(data.sizes[order[used]])
        weight, squares = 1e-30, 1e-30
        for index in range(drawn):
            weight, squares = weight + pairs[rows[index]].imag, squares + pairs[rows[index]].real ** 2
        mean_hessian, null_gain = weight / (count - (end - first)), squares / weight
        ridge, least = np.float32(growth.ridge * mean_hessian), np.float32(growth.least_rows * mean_hessian)

        size, fresh, smaller, owned[0], spans[0, 0], spans[0, 1] = 1, 0, 0, 0, 0, drawn
        while True:
            own = histograms[owned[smaller]]
            _tally(data.by_row, columns, offsets, rows[spans[smaller, 0] : spans[smaller, 1]], pairs, own)
            if size > 1:
                larger = histograms[owned[2 * fresh + 1 - smaller]]
                for slot in range(offsets[-1]):
                    larger[slot] -= own[slot]
            for node in range(fresh, size):
                histogram, total = histograms[owned[node]], np.complex64(0)
                for slot in range(offsets[1]):
                    total += histogram[slot]
                totals[node], merits[node], nodes[tree, node, COLUMN] = total, 0.0, -1
                unsplit = total.real**2 / (total.imag + ridge)
                for used in range(growth.columns if size < capacity and total.imag >= 2 * least else 0):
                    gain, shift, cut = _best_cut(
                        histogram[offsets[used] : offsets[used + 1]], data.nominal[columns[used]], total, ridge, least,
                        lefts,
                    )  # fmt: skip
                    merit = gain - unsplit - growth.least_gain * null_gain
                    if unused[columns[used]]:
                        merit = growth.discount * (merit - growth.price * null_gain)
                    if merit > merits[node]:
                        merits[node] = merit
                        splits[node, 0], splits[node, 1], splits[node, 2] = columns[used], shift, cut

            parent = 0
            for node in range(size):
                parent = node if merits[node] > merits[parent] else parent
            if size == capacity or merits[parent] <= 0:
                break
            column, shift, cut = splits[parent, 0], splits[parent, 1], splits[parent, 2]
            merits[parent], unused[column] = 0.0, False
            record = nodes[tree, parent]
            record[COLUMN], record[SHIFT], record[CUT], record[LEFT] = column, shift, cut, size
            low, high, bins = spans[parent, 0], spans[parent, 1], data.by_column[column]
            kept, moved = np.uint64(low), np.uint64(0)
            for index in range(np.uint64(low), np.uint64(high)):
                row = rows[index]
                right = np.uint64(goes_right(bins[row], np.uint8(shift), np.uint8(cut)))
                rows[kept], spare[moved] = row, row
                kept, moved = kept + (np.uint64(1) - right), moved + right
            for index in range(moved):
                rows[kept + index] = spare[index]
            fresh, middle = size, np.int64(kept)
            spans[size, 0], spans[size, 1], spans[size + 1, 0], spans[size + 1, 1] = low, middle, middle, high
            smaller = size + (high - middle < middle - low)
            owned[smaller], owned[2 * size + 1 - smaller] = size // 2 + 1, owned[parent]
            size += 2

        leaves = values[tree]
        for node in range(capacity):
            leaves[node], left_out[node], left_squares[node] = 0, 0, 0
            if node >= size:
                nodes[tree, node, COLUMN] = UNUSED
            else:
                step = totals[node].real / (totals[node].imag + ridge)
                step = step if loss == SQUARED else min(max(step, -_LARGEST_STEP), _LARGEST_STEP)
                leaves[node] = steps[node] = growth.learning_rate * step
        for start in range(0, count, BLOCK):
            block = scores[start : start + BLOCK]
            sweep(nodes[tree, :size], data.by_column, start, reached[: len(block)])
            for row in range(len(block)):
                block[row] += leaves[reached[row]]
            for row in range(max(first, start), min(end, start + BLOCK)):
                left_out[reached[row - start]] += complex(gradients[row], hessians[row])
                left_squares[reached[row - start]] += gradients[row] ** 2
        _credit(nodes[tree, :size], steps, growth.learning_rate, left_out, left_squares, ledger)
