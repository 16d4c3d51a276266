"""The terms of linguistic rules: where they meet, and how well a row meets a condition.

A numeric column has up to four cuts. Over a cut's `at` ± `reach`, one term gives way to the next. A condition is a
column and a mask with one bit for each term or category that it accepts. A rule is three conditions, as
[condition, (column, mask)], and an unused one has the column -1.
"""

import math
from typing import NamedTuple

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints, Singles
from subsetlab.kernels.compiler import helper, kernel

MOST_CUTS = 4
MOST_CONDITIONS = 3
#: The mask of the condition "is blank". Categories take the bits below it.
BLANK_BIT = 62
BLANK = 1 << BLANK_BIT
# Terms that overlap more than those of a strong partition predict better with as many rules.
_OVERLAP = 1.8
# A shift, in reaches, and a factor for the reach.
_MOVES = ((-0.5, 1.0), (0.5, 1.0), (0.0, 0.5), (-0.5, 0.5), (0.5, 0.5), (0.0, 1.6), (-1.0, 1.6), (1.0, 1.6))


class Vocabulary(NamedTuple):
    """The training rows, and the conditions that can be put to them."""

    #: [column, row]: numbers, or each category's bit. NaN is a blank.
    values: Doubles
    nominal: Bools
    #: [column, cut, (at, reach)], and how many of each column's cuts exist.
    cuts: Doubles
    cut_counts: Ints
    #: Whether a column holds whole numbers only.
    whole: Bools
    #: A column's conditions are masks[starts[column]:starts[column + 1]].
    starts: Ints
    masks: Ints
    #: [column, mask]: a factor on a run of terms' gain, lower the worse it reads. Other conditions take that of mask 0.
    plainness: Doubles
    #: [row, condition]
    degrees: Singles


@helper
def rise(value: float, at: float, reach: float) -> float:
    return min(max(0.5 + (value - at) / (2 * reach), 0.0), 1.0)


@helper
def roundest(value: float, tolerance: float) -> float:
    """The roundest number within `tolerance`: a multiple of 1, 2 or 5 times a power of ten."""
    step = 10.0 ** (math.floor(math.log10(tolerance)) + 2.0)
    for turn in range(9):
        rounded = np.rint(value / step) * step
        if abs(rounded - value) <= tolerance:
            return rounded
        step *= 0.4 if turn % 3 == 1 else 0.5
    return value


@helper
def round_cut(at: float, reach: float, whole: bool) -> tuple[float, float]:
    if whole and reach < 3:  # between two whole numbers, so that the words can say "3 or more"
        return np.floor(at) + 0.5, max(np.rint(2 * reach) / 2, 0.5)
    return roundest(at, max(0.15 * reach, 0.5 * whole)), roundest(reach, 0.2 * reach)


@helper
def _is_sound(at: float, reach: float) -> bool:
    """Whether fifteen digits can spell the cut, and sums with it stay finite."""
    return max(1e-13 * abs(at), 1e-300) < reach < 1e300


@kernel
def place_cuts(ordered: Doubles, nominal: Bools, cuts: Doubles, cut_counts: Ints, whole: Bools) -> None:
    """Cuts between five quantiles of each numeric column. `ordered` has each column sorted, blanks last."""
    anchors, running = np.empty(MOST_CUTS + 1), np.empty(ordered.shape[1])
    for column in range(len(ordered)):
        values = ordered[column]
        filled, distinct, repeats, total = 0, 0, 0, 0.0
        whole[column] = True
        while not nominal[column] and filled < len(values) and values[filled] == values[filled]:
            repeats = repeats + 1 if filled and values[filled] == values[filled - 1] else 0
            distinct += repeats == 0
            total += 8 * repeats < len(values)  # a very common value, such as zero, must not take every quantile
            running[filled] = total
            whole[column] &= values[filled] == np.floor(values[filled])
            filled += 1
        found = 0
        for row in range(filled):
            due = distinct <= len(anchors) or running[row] >= total * (0.05 + 0.225 * found)
            if due and found < len(anchors) and (found == 0 or values[row] > anchors[found - 1]):
                anchors[found] = values[row]
                found += 1
        count = 0
        for index in range(found - 1):
            low, high = anchors[index] / 2, anchors[index + 1] / 2
            at, reach = low + high, high - low
            if distinct > 2:
                at, reach = round_cut(at, _OVERLAP * reach, whole[column])
            if _is_sound(at, reach) and (count == 0 or at > cuts[column, count - 1, 0]):
                cuts[column, count, 0], cuts[column, count, 1] = at, reach
                count += 1
        cut_counts[column] = count


@helper
def bounds(mask: int, cut_count: int) -> tuple[int, int]:
    """The cuts below and above a run of terms; -1 where it is open."""
    below, above = -1, -1
    for cut in range(cut_count):
        pair = mask >> cut & 3
        below, above = cut if pair == 2 else below, cut if pair == 1 else above
    return below, above


@helper
def meet(words: Vocabulary, column: int, mask: int, ignored_cut: int, out: Singles) -> None:
    """How well each row meets a condition. A blank meets it as well as the other rows do on average."""
    values, cuts = words.values[column], words.cuts[column]
    if mask == BLANK:
        for row in range(len(out)):
            out[row] = values[row] != values[row]
        return
    if words.nominal[column]:
        for row in range(len(out)):
            out[row] = mask >> int(values[row]) & 1 if values[row] >= 0 else 0
    else:
        for row in range(len(out)):
            out[row] = 1
        below, above = bounds(mask, words.cut_counts[column])
        for cut, sign in ((below, 1.0), (above, -1.0)):
            if cut >= 0 and cut != ignored_cut:
                at, reach = cuts[cut, 0], sign * cuts[cut, 1]
                for row in range(len(out)):
                    out[row] = min(out[row], np.float32(rise(values[row], at, reach)))
    if words.masks[words.starts[column + 1] - 1] == BLANK:
        total, filled = 0.0, 0
        for row in range(len(out)):
            if values[row] == values[row]:
                total, filled = total + out[row], filled + 1
        for row in range(len(out)):
            if values[row] != values[row]:
                out[row] = total / filled


@kernel
def tabulate(words: Vocabulary, column: int) -> None:
    """Fill in the degrees of one column's conditions."""
    start, end, rows = words.starts[column], words.starts[column + 1], len(words.degrees)
    block = np.empty((end - start, rows), np.float32)
    for index in range(start, end):
        meet(words, column, words.masks[index], -1, block[index - start])
    for row in range(rows):
        degrees = words.degrees[row, start:end]
        for index in range(end - start):
            degrees[index] = block[index, row]


@kernel
def fire(words: Vocabulary, rule: Ints, ignored_column: int, ignored_cut: int, out: Singles, covered: Singles) -> None:
    """The product of a rule's conditions on each row, as if one cut of one column (or of none, -1) always held.

    `covered` is 1 where every condition holds by more than half.
    """
    degrees = np.empty(len(out), np.float32)
    for row in range(len(out)):
        out[row] = covered[row] = 1
    for index in range(MOST_CONDITIONS):
        column = rule[index, 0]
        if column >= 0:
            meet(words, column, rule[index, 1], ignored_cut if column == ignored_column else -1, degrees)
            for row in range(len(out)):
                out[row] *= degrees[row]
                covered[row] *= degrees[row] > 0.5


@kernel
def tune_cut(
    words: Vocabulary, column: int, cut: int, doubts: Singles, pulls: Singles, weights: Singles, price: float
) -> bool:
    """Shift, sharpen or widen a cut, over round numbers, if that lowers the log loss by `price`.

    `doubts` is each row's chance of a wrong class, and `pulls` the lead that its own class gains as the cut rises.
    """
    values, cuts, last = words.values[column], words.cuts[column], words.cut_counts[column] - 1
    floor, ceiling = cuts[cut - 1, 0] if cut else -np.inf, cuts[cut + 1, 0] if cut < last else np.inf
    rows, before, count = np.empty(len(values), np.int64), np.empty(len(values)), 0
    for row in range(len(values)):
        if values[row] == values[row] and abs(pulls[row]) > 0.05:
            rows[count], before[count] = row, rise(values[row], cuts[cut, 0], cuts[cut, 1])
            count += 1

    best, best_at, best_reach = 0.0, cuts[cut, 0], cuts[cut, 1]
    for _ in range(8):
        from_at, from_reach = best_at, best_reach
        for shift, scale in _MOVES:
            at, reach = round_cut(from_at + shift * from_reach, scale * from_reach, words.whole[column])
            if not (floor < at - reach / 4 and at + reach / 4 < ceiling and _is_sound(at, reach)):
                continue
            gain = 0.0
            for index in range(count):
                row = rows[index]
                change = rise(values[row], at, reach) - before[index]
                if change != 0:
                    gain -= weights[row] * math.log(1 + doubts[row] * (math.exp(-pulls[row] * change) - 1) + 1e-9)
            if gain > best + 0.25 * price:
                best, best_at, best_reach = gain, at, reach
        if (best_at, best_reach) == (from_at, from_reach):
            break
    if best > price:
        cuts[cut, 0], cuts[cut, 1] = best_at, best_reach
    return best > price
