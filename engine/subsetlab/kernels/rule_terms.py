"""The fuzzy partitions of linguistic rules, and each row's degree of membership in a condition.

A numeric column has up to four cuts: linear ramps, over `at` ± `half_width`, from one term to the next. A condition is
a column and a mask with one bit for each term or category that it accepts. A rule's antecedent is three conditions, as
[condition, (column, mask)], and an unused one has the column -1.
"""

import math
from typing import NamedTuple

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints, Singles
from subsetlab.kernels.compiler import helper, kernel
from subsetlab.kernels.rule_constants import (
    CUT_MOVES,
    FIRST_QUANTILE,
    MIN_MOVE_SHARE,
    MIN_SLOPE,
    QUANTILE_STEP,
    RAMP_OVERLAP,
    ROUNDING_MOVES,
)

MAX_CUTS = 4
MAX_CONDITIONS = 3
#: The mask of the condition "is blank". Categories take the bits below it.
BLANK_BIT = 62
BLANK = 1 << BLANK_BIT


class SearchSpace(NamedTuple):
    """The training rows, and the candidate conditions on them."""

    #: [column, row]: numbers, or each category's bit. NaN is a blank.
    values: Doubles
    nominal: Bools
    #: [column, cut, (at, half_width)], and how many of each column's cuts exist.
    cuts: Doubles
    cut_counts: Ints
    #: Whether a column holds whole numbers only.
    whole: Bools
    #: A column's conditions are masks[starts[column]:starts[column + 1]].
    starts: Ints
    masks: Ints
    #: [column, mask]: a factor on the gain, lower for terms that are harder to read. Mask 0 serves other conditions.
    gain_discount: Doubles
    #: [row, condition]
    degrees: Singles


@helper
def ramp(value: float, at: float, half_width: float) -> float:
    return min(max(0.5 + (value - at) / (2 * half_width), 0.0), 1.0)


@helper
def roundest(value: float, tolerance: float) -> float:
    """The roundest number within `tolerance`: a multiple of 1, 2 or 5 times a power of ten."""
    step = 10.0 ** (math.floor(math.log10(tolerance)) + 2.0)
    for attempt in range(9):
        rounded = np.rint(value / step) * step
        if abs(rounded - value) <= tolerance:
            return rounded
        step *= 0.4 if attempt % 3 == 1 else 0.5  # 10, 5, 2, 1, 0.5, ...
    return value


@helper
def round_cut(at: float, half_width: float, whole: bool) -> tuple[float, float]:
    if whole and half_width < 3:  # between two whole numbers, so that the rule can say "3 or more"
        return np.floor(at) + 0.5, max(np.rint(2 * half_width) / 2, 0.5)
    return roundest(at, max(0.15 * half_width, 0.5 * whole)), roundest(half_width, 0.2 * half_width)


@helper
def _is_representable(at: float, half_width: float) -> bool:
    """Whether fifteen digits can represent the cut, and sums with it stay finite."""
    return max(1e-13 * abs(at), 1e-300) < half_width < 1e300


@kernel
def quantile_cuts(ordered: Doubles, nominal: Bools, cuts: Doubles, cut_counts: Ints, whole: Bools) -> None:
    """Cuts between five quantiles of each numeric column. `ordered` has each column sorted, blanks last."""
    anchors, cumulative = np.empty(MAX_CUTS + 1), np.empty(ordered.shape[1])
    for column in range(len(ordered)):
        values = ordered[column]
        filled, distinct, repeats, total = 0, 0, 0, 0.0
        whole[column] = True
        while not nominal[column] and filled < len(values) and values[filled] == values[filled]:
            repeats = repeats + 1 if filled and values[filled] == values[filled - 1] else 0
            distinct += repeats == 0
            total += 8 * repeats < len(values)  # a very common value, such as zero, must not take every quantile
            cumulative[filled] = total
            whole[column] &= values[filled] == np.floor(values[filled])
            filled += 1
        found = 0
        for row in range(filled):
            is_anchor = distinct <= len(anchors) or cumulative[row] >= total * (FIRST_QUANTILE + QUANTILE_STEP * found)
            if is_anchor and found < len(anchors) and (found == 0 or values[row] > anchors[found - 1]):
                anchors[found] = values[row]
                found += 1
        count = 0
        for index in range(found - 1):
            low, high = anchors[index] / 2, anchors[index + 1] / 2
            at, half_width = low + high, high - low
            if distinct > 2:
                at, half_width = round_cut(at, RAMP_OVERLAP * half_width, whole[column])
            if _is_representable(at, half_width) and (count == 0 or at > cuts[column, count - 1, 0]):
                cuts[column, count, 0], cuts[column, count, 1] = at, half_width
                count += 1
        cut_counts[column] = count


@helper
def bounds(mask: int, cut_count: int) -> tuple[int, int]:
    """The cuts below and above a range of terms; -1 where it is open."""
    below, above = -1, -1
    for cut in range(cut_count):
        pair = mask >> cut & 3
        below, above = cut if pair == 2 else below, cut if pair == 1 else above
    return below, above


@helper
def _degrees(space: SearchSpace, column: int, mask: int, ignored_cut: int, out: Singles) -> None:
    """Each row's degree of membership in a condition. A blank takes the mean degree of the other rows."""
    values, cuts = space.values[column], space.cuts[column]
    if mask == BLANK:
        for row in range(len(out)):
            out[row] = values[row] != values[row]
        return
    if space.nominal[column]:
        for row in range(len(out)):
            out[row] = mask >> int(values[row]) & 1 if values[row] >= 0 else 0
    else:
        for row in range(len(out)):
            out[row] = 1
        below, above = bounds(mask, space.cut_counts[column])
        for cut, sign in ((below, 1.0), (above, -1.0)):
            if cut >= 0 and cut != ignored_cut:
                at, half_width = cuts[cut, 0], sign * cuts[cut, 1]
                for row in range(len(out)):
                    out[row] = min(out[row], np.float32(ramp(values[row], at, half_width)))
    if space.masks[space.starts[column + 1] - 1] == BLANK:
        total, filled = 0.0, 0
        for row in range(len(out)):
            if values[row] == values[row]:
                total, filled = total + out[row], filled + 1
        for row in range(len(out)):
            if values[row] != values[row]:
                out[row] = total / filled


@kernel
def fill_memberships(space: SearchSpace, column: int) -> None:
    """Fill in the degrees of one column's conditions."""
    start, end, rows = space.starts[column], space.starts[column + 1], len(space.degrees)
    block = np.empty((end - start, rows), np.float32)
    for index in range(start, end):
        _degrees(space, column, space.masks[index], -1, block[index - start])
    for row in range(rows):
        degrees = space.degrees[row, start:end]
        for index in range(end - start):
            degrees[index] = block[index, row]


@kernel
def fire(space: SearchSpace, rule: Ints, ignored_column: int, ignored_cut: int, out: Singles, covered: Singles) -> None:
    """The product of a rule's conditions on each row, as if one cut of one column (or of none, -1) always held.

    `covered` is 1 where every condition holds by more than half.
    """
    degrees = np.empty(len(out), np.float32)
    for row in range(len(out)):
        out[row] = covered[row] = 1
    for index in range(MAX_CONDITIONS):
        column = rule[index, 0]
        if column >= 0:
            _degrees(space, column, rule[index, 1], ignored_cut if column == ignored_column else -1, degrees)
            for row in range(len(out)):
                out[row] *= degrees[row]
                covered[row] *= degrees[row] > 0.5


class CutLoss(NamedTuple):
    """How each row's loss depends on one cut."""

    #: A squared loss, or else the log loss.
    squared: bool
    #: The residual, or 1 − the probability of the row's class.
    errors: Singles
    #: The derivative of the prediction, or of the margin, by the cut's ramp.
    slopes: Singles
    #: Only the log loss reads these.
    weights: Singles
    #: [row, direction]: for a squared loss, an orthonormal basis of what refitting the rules can take up.
    basis: Singles
    #: The lowest and highest values that the ramp may reach.
    extent: tuple[float, float]


@helper
def _gain_of_move(loss: CutLoss, values: Doubles, rows: Ints, before: Doubles, at: float, half_width: float) -> float:
    gain, along = 0.0, np.zeros(loss.basis.shape[1], np.float32)
    for index in range(len(rows)):
        row = rows[index]
        change = loss.slopes[row] * (ramp(values[row], at, half_width) - before[index])
        if change != 0 and loss.squared:
            gain += change * (loss.errors[row] - change / 2)
            for direction in range(len(along)):
                along[direction] += np.float32(change) * loss.basis[row, direction]
        elif change != 0:
            gain -= loss.weights[row] * math.log(1 + loss.errors[row] * (math.exp(-change) - 1) + 1e-9)
    for direction in range(len(along)):
        gain += along[direction] ** 2 / 2
    return gain


@helper
def _has_two_values(values: Doubles) -> bool:
    first = second = np.nan
    for value in values:
        if value == value and value != first and value != second:
            if second == second:
                return False
            first, second = value, first
    return True


@helper
def _may_move(space: SearchSpace, column: int, cut: int, loss: CutLoss, at: float, half_width: float) -> bool:
    cuts, last = space.cuts[column], space.cut_counts[column] - 1
    floor, ceiling = cuts[cut - 1, 0] if cut else -np.inf, cuts[cut + 1, 0] if cut < last else np.inf
    in_order = floor < at - half_width / 4 and at + half_width / 4 < ceiling
    inside = loss.extent[0] <= at - half_width and at + half_width <= loss.extent[1]
    return in_order and inside and _is_representable(at, half_width)


@kernel
def tune_cut(space: SearchSpace, column: int, cut: int, loss: CutLoss, min_gain: float) -> bool:
    """Hill climbing on a cut's position and width, over round numbers. It moves if the loss falls by `min_gain`.

    The ramp of a column with two values stays, since its ends are those values.
    """
    values, cuts = space.values[column], space.cuts[column]
    if _has_two_values(values):
        return False
    rows, before, count = np.empty(len(values), np.int64), np.empty(len(values)), 0
    for row in range(len(values)):
        if values[row] == values[row] and abs(loss.slopes[row]) > MIN_SLOPE:
            rows[count], before[count] = row, ramp(values[row], cuts[cut, 0], cuts[cut, 1])
            count += 1

    best, best_at, best_width = 0.0, cuts[cut, 0], cuts[cut, 1]
    for _ in range(8):
        from_at, from_width = best_at, best_width
        for shift, scale in CUT_MOVES:
            at, half_width = round_cut(from_at + shift * from_width, scale * from_width, space.whole[column])
            if _may_move(space, column, cut, loss, at, half_width):
                gain = _gain_of_move(loss, values, rows[:count], before, at, half_width)
                if gain > best + MIN_MOVE_SHARE * min_gain:
                    best, best_at, best_width = gain, at, half_width
        if (best_at, best_width) == (from_at, from_width):
            break
    if best <= min_gain:
        return False
    cuts[cut, 0], cuts[cut, 1] = best_at, best_width
    if not loss.squared:
        return True
    # A sharp step gets a narrow ramp, and so many digits. A rounder place nearby may fit as well.
    for reach, scale in ROUNDING_MOVES:
        at, half_width = round_cut(roundest(best_at, reach * best_width), scale * best_width, space.whole[column])
        if at != best_at and _may_move(space, column, cut, loss, at, half_width):
            gain = _gain_of_move(loss, values, rows[:count], before, at, half_width)
            if gain > max(best - MIN_MOVE_SHARE * min_gain, min_gain):
                cuts[cut, 0], cuts[cut, 1] = at, half_width
                break
    return True
