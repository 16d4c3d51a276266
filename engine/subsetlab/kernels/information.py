"""Fayyad-Irani discretisation and mutual information, in bits.

Entropies come from `count_logs`, a table of c·log2(c) for every count c, so no kernel takes a logarithm for each row.
"""

import numpy as np
from numpy.typing import NDArray

from subsetlab.arrays import Doubles, Ints, Singles
from subsetlab.kernels.compiler import helper, kernel
from subsetlab.kernels.vectors import popcount

Codes = NDArray[np.uint16]

_MAX_CUTS = 254
_LOW_HALF = 2**32 - 1
#: Gains that differ by less than this many bits a row differ only by rounding.
_ROUNDING = 1e-11


@helper
def _rank(value: float) -> int:
    """A whole number that sorts as the float32 does. Adding zero makes the two zeros one."""
    bits = np.int64(np.float32(np.float32(value) + np.float32(0)).view(np.int32))
    return int(bits ^ ((bits >> 31) & 0x7FFFFFFF))


@kernel
def pair_with_labels(values: Singles, labels: Ints, keys: Ints) -> None:
    """One key for each cell, which sorts by value and then by label. Blanks come last."""
    for column in range(values.shape[0]):
        for row in range(values.shape[1]):
            value = values[column, row]
            keys[column, row] = (_rank(np.inf if np.isnan(value) else value) << 32) | labels[row]


@helper
def _describe(counts: Ints, count_logs: Doubles) -> tuple[int, int, float]:
    """The rows, the classes present, and the sum of their `count_logs`."""
    rows, present, logs = 0, 0, 0.0
    for count in counts:
        rows, present, logs = rows + count, present + (count > 0), logs + count_logs[count]
    return rows, present, logs


@helper
def _count_classes(runs: Ints, lengths: Ints, start: int, end: int, counts: Ints) -> None:
    for label in range(len(counts)):
        counts[label] = 0
    for run in range(np.uint64(start), np.uint64(end)):  # unsigned indices skip the check for negative ones
        counts[np.uint64(runs[run] & _LOW_HALF)] += lengths[run]


@helper
def _accepted_cut(runs: Ints, lengths: Ints, start: int, end: int, left: Ints, right: Ints, count_logs: Doubles) -> int:
    """The first run after the cut that leaves the least entropy, or 0 if the cut fails the MDL criterion."""
    _count_classes(runs, lengths, 0, 0, left)
    _count_classes(runs, lengths, start, end, right)
    rows, classes, logs = _describe(right, count_logs)
    whole = count_logs[rows] - logs
    least, cut, passed = whole, 0, 0
    for run in range(np.uint64(start), np.uint64(end - 1 if classes > 1 else start)):
        label, length = np.uint64(runs[run] & _LOW_HALF), lengths[run]
        before, after = left[label], right[label]
        left[label], right[label], passed = before + length, after - length, passed + length
        logs += (count_logs[np.uint64(before + length)] - count_logs[np.uint64(before)]) + (
            count_logs[np.uint64(after - length)] - count_logs[np.uint64(after)]
        )
        remaining = count_logs[np.uint64(passed)] + count_logs[np.uint64(rows - passed)] - logs
        if remaining < least - _ROUNDING * rows and runs[run] >> 32 != runs[run + np.uint64(1)] >> 32:
            least, cut = remaining, int(np.int64(run)) + 1
    cost = np.log2(rows - 1.0) + classes * np.log2(3.0) + np.log2(1 - 2 * 3.0**-classes) - classes * whole / rows
    if cut == 0 or whole - least <= cost:  # the rest of the cost is never negative
        return 0
    for first, last in ((start, cut), (cut, end)):
        _count_classes(runs, lengths, first, last, left)
        size, present, logs = _describe(left, count_logs)
        cost += present * (count_logs[size] - logs) / size
    return cut if whole - least > cost else 0


@kernel
def discretise(
    values: Singles, levels: Ints, keys: Ints, classes: int, count_logs: Doubles, codes: Codes, bins: Ints
) -> None:
    """Code each cell: a number by its interval, a category as itself, and a blank as one more bin.

    `keys` are those of `pair_with_labels`, sorted, and are overwritten. `bins` gets each column's number of codes.
    """
    rows = values.shape[1]
    lengths, left, right = np.empty(rows, np.int64), np.empty(classes, np.int64), np.empty(classes, np.int64)
    ends = np.empty(_MAX_CUTS + 1, np.int64)
    for column in range(values.shape[0]):
        runs, filled = keys[column], rows
        while filled and runs[filled - 1] >> 32 == _rank(np.inf):
            filled -= 1
        count, previous, length = 0, runs[0] - 1, 0
        for row in range(filled if levels[column] == 0 else 0):
            key = runs[row]
            count, length, previous = count + (key != previous), length * (key == previous) + 1, key
            runs[np.uint64(count - 1)], lengths[np.uint64(count - 1)] = key, length

        for row in range(rows):
            codes[column, row] = 0
        # Intervals are cut leftmost first; `ends` is the stack of the ends of those still to be cut.
        start, waiting, cuts, ends[0] = 0, int(count > 0), 0, count
        while waiting:
            cut = _accepted_cut(runs, lengths, start, ends[waiting - 1], left, right, count_logs)
            if cut == 0 or cuts == _MAX_CUTS:
                start, waiting = ends[waiting - 1], waiting - 1
                continue
            ends[waiting], waiting, cuts, edge = cut, waiting + 1, cuts + 1, np.int32(runs[cut] >> 32)
            for row in range(rows):
                codes[column, row] += np.int32(_rank(values[column, row])) >= edge

        blank = levels[column] if levels[column] else cuts + 1
        bins[column] = blank + (filled < rows)
        for row in range(rows if levels[column] or filled < rows else 0):
            if np.isnan(values[column, row]):
                codes[column, row] = blank
            elif levels[column]:
                codes[column, row] = int(values[column, row])


@kernel
def fill_bit_sets(codes: Codes, starts: Ints, bit_sets: Ints) -> None:
    """For each code of a column, the rows that have it, 64 to a word. Column k owns starts[k]:starts[k + 1]."""
    rows = codes.shape[1]
    for column in range(len(codes)):
        for code in range(starts[column + 1] - starts[column]):
            for word in range(bit_sets.shape[1]):
                bits, first = np.int64(0), np.uint64(64 * word)
                for bit in range(np.uint64(min(64, rows - 64 * word))):
                    bits |= np.int64(codes[column, first + bit] == code) << np.int64(bit)
                bit_sets[starts[column] + code, word] = bits


@helper
def _logs_by_bit_sets(bit_sets: Ints, starts: Ints, first: int, second: int, count_logs: Doubles) -> float:
    logs = 0.0
    for one in range(np.uint64(starts[first]), np.uint64(starts[first + 1])):
        for other in range(np.uint64(starts[second]), np.uint64(starts[second + 1])):
            count = 0
            for word in range(bit_sets.shape[1]):
                count += popcount(bit_sets[one, word] & bit_sets[other, word])
            logs += count_logs[np.uint64(count)]
    return logs


@helper
def _logs_by_rows(
    codes: Codes, bins: Ints, first: int, second: int, cells: Ints, table: Ints, count_logs: Doubles
) -> float:
    """Leaves `table` zeroed."""
    rows, size, stride, logs = len(cells), bins[first] * bins[second], bins[second], 0.0
    for row in range(rows):
        cells[row] = codes[first, row] * stride + codes[second, row]
    for row in range(rows):
        table[np.uint64(cells[row])] += 1
    for index in range(min(size, rows)):  # a table with more cells than rows is read through the rows
        cell = index if size <= rows else cells[index]
        logs += count_logs[table[cell]]
        table[cell] = 0
    return logs


@kernel
def joint_entropies(
    codes: Codes, bins: Ints, bit_sets: Ints, starts: Ints, partner: int, others: Ints, count_logs: Doubles,
    found: Doubles,
) -> None:  # fmt: skip
    """The entropy of column `partner` together with each of `others`."""
    rows, most = codes.shape[1], 0
    for other in others:
        most = max(most, bins[other])
    table, cells = np.zeros(most * bins[partner], np.int64), np.empty(rows, np.int64)
    for index in range(len(others)):
        other = others[index]
        if starts[partner + 1] > starts[partner] and starts[other + 1] > starts[other]:
            logs = _logs_by_bit_sets(bit_sets, starts, other, partner, count_logs)
        else:
            logs = _logs_by_rows(codes, bins, other, partner, cells, table, count_logs)
        found[index] = (count_logs[rows] - logs) / rows
