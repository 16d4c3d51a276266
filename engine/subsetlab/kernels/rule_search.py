"""The search for the next linguistic rule: a beam search on the second-order gain in log loss."""

import numpy as np

from subsetlab.arrays import Doubles, Ints, Singles
from subsetlab.kernels.compiler import helper, kernel
from subsetlab.kernels.rule_terms import BLANK, MOST_CONDITIONS, Vocabulary
from subsetlab.kernels.rule_weights import RIDGE, Model

_MOST_CATEGORIES = 6
# Each further condition costs about this much gain, and so does each further category.
_CONDITION_PRICE, _CATEGORY_PRICE = 0.3, 0.3


@helper
def _sample(model: Model, label: int, limit: int, rows: Ints, errors: Singles, spreads: Singles) -> int:
    """About `limit` rows, picked in proportion to their error and weighted to stand for all."""
    chances, truths, weights = model.chances[label], model.truths[label], model.weights
    total = 0.0
    for row in range(len(weights)):
        total += weights[row] * abs(truths[row] - chances[row])
    count, due = 0, 0.5
    for row in range(len(weights)):
        error = weights[row] * (truths[row] - chances[row])
        share = min(abs(error) * limit / total, 1.0)
        due += share
        if due >= 1:
            due -= 1
            rows[count], errors[count] = row, error / share
            spreads[count] = weights[row] * chances[row] * (1 - chances[row]) / share
            count += 1
    return count


@helper
def _fire(words: Vocabulary, rule: Ints, left_out: int, rows: Ints, out: Singles) -> None:
    degrees = np.empty(len(rows), np.float32)
    for index in range(len(rows)):
        out[index] = 1
    for condition in range(MOST_CONDITIONS):
        column, mask = rule[condition, 0], rule[condition, 1]
        if column >= 0 and condition != left_out:
            for index in range(len(rows)):
                degrees[index] = 0
            for entry in range(words.starts[column], words.starts[column + 1]):
                if words.masks[entry] == mask or (words.nominal[column] and words.masks[entry] & mask):
                    for index in range(len(rows)):
                        degrees[index] += words.degrees[rows[index], entry]
            for index in range(len(rows)):
                out[index] *= degrees[index]


@helper
def _scan(degrees: Singles, rows: Ints, firing: Singles, errors: Singles, spreads: Singles, sums: Singles) -> None:
    """For f = firing × each condition's degree: the sums of error × f, spread × f and spread × f²."""
    slopes, crosses, curves = sums[0], sums[1], sums[2]
    for entry in range(len(slopes)):
        slopes[entry] = crosses[entry] = curves[entry] = 0
    live, count = np.empty(len(rows) + 4, np.int64), 0
    for index in range(len(rows)):
        live[count] = index
        count += firing[index] > 0
    for spare in range(4):  # rows go four at a time, and the place past the last row does not fire
        live[count + spare] = len(rows)
    last = len(rows) - 1
    for start in range(0, count, 4):
        a, b, c, d = live[start], live[start + 1], live[start + 2], live[start + 3]
        fa, fb, fc, fd = firing[a], firing[b], firing[c], firing[d]
        b, c, d = min(b, last), min(c, last), min(d, last)
        ea, eb, ec, ed = errors[a] * fa, errors[b] * fb, errors[c] * fc, errors[d] * fd
        sa, sb, sc, sd = spreads[a] * fa, spreads[b] * fb, spreads[c] * fc, spreads[d] * fd
        ra, rb, rc, rd = degrees[rows[a]], degrees[rows[b]], degrees[rows[c]], degrees[rows[d]]
        for entry in range(len(slopes)):
            xa, xb, xc, xd = ra[entry], rb[entry], rc[entry], rd[entry]
            slopes[entry] += (ea * xa + eb * xb) + (ec * xc + ed * xd)
            ya, yb, yc, yd = sa * xa, sb * xb, sc * xc, sd * xd
            crosses[entry] += (ya + yb) + (yc + yd)
            curves[entry] += (ya * xa * fa + yb * xb * fb) + (yc * xc * fc + yd * xd * fd)


@helper
def _gain(slope: float, cross: float, curve: float, total_spread: float) -> float:
    """What a rule of positive strength would gain, with its class's base free to move."""
    return max(slope, 0.0) ** 2 / (2 * (max(curve - cross * cross / total_spread, 0.0) + RIDGE))


@helper
def _plainness(words: Vocabulary, column: int, mask: int) -> float:
    return 1.0 if column < 0 else words.plainness[column, 0 if words.nominal[column] or mask == BLANK else mask]


@helper
def _best_condition(words: Vocabulary, column: int, sums: Singles, total_spread: float) -> tuple[float, int]:
    start, end = words.starts[column], words.starts[column + 1]
    best, best_mask = 0.0, 0
    for entry in range(start, end):
        gain = _gain(sums[0, entry], sums[1, entry], sums[2, entry], total_spread)
        gain *= _plainness(words, column, words.masks[entry])
        if gain > best:
            best, best_mask = gain, words.masks[entry]
    if words.nominal[column] and end > start:
        # A blank row meets every category a little, so on those rows the categories' curves do not just add up.
        blank_row, blank_curve = 0, 0.0
        if words.masks[end - 1] == BLANK:
            end -= 1
            blank_curve = sums[2, end]
            while words.values[column, blank_row] >= 0:
                blank_row += 1
        mask, slope, cross, curve, blank_degree = 0, 0.0, 0.0, 0.0, 0.0
        for size in range(min(end - start - 1, _MOST_CATEGORIES)):
            keenest, keenness = start, -np.inf
            for entry in range(start, end):
                if not mask & words.masks[entry] and sums[0, entry] / (sums[1, entry] + 0.1) > keenness:
                    keenest, keenness = entry, sums[0, entry] / (sums[1, entry] + 0.1)
            mask |= words.masks[keenest]
            slope, cross, curve = slope + sums[0, keenest], cross + sums[1, keenest], curve + sums[2, keenest]
            curve += 2 * blank_curve * blank_degree * words.degrees[blank_row, keenest]
            blank_degree += words.degrees[blank_row, keenest]
            gain = _gain(slope, cross, curve, total_spread) * words.plainness[column, 0] - _CATEGORY_PRICE * size
            if gain > best:
                best, best_mask = gain, mask
    return best, best_mask


@helper
def _implies(select_columns: Ints, wide: Ints) -> bool:
    """Whether the conditions of one rule leave those of another no way to fail."""
    for outer in range(MOST_CONDITIONS):
        met = wide[outer, 0] < 0
        for inner in range(MOST_CONDITIONS):
            met |= select_columns[inner, 0] == wide[outer, 0] and select_columns[inner, 1] & ~wide[outer, 1] == 0
        if not met:
            return False
    return True


@kernel
def propose(words: Vocabulary, model: Model, count: int, label: int, limit: int, found: Ints, gains: Doubles) -> None:
    """Candidate rules for a class, as [round, place in the beam], with their gains (0 where there is none).

    The first rounds add a condition each. Each later one tries to replace a condition of the best so far. No
    candidate implies one of the class's `count` rules. Gains are estimated from about `limit` rows.
    """
    size = len(model.weights)
    rows, errors, spreads = np.empty(size, np.int64), np.empty(size, np.float32), np.empty(size, np.float32)
    rows = rows[: _sample(model, label, limit, rows, errors, spreads)]
    total_error, total_spread = 0.0, 1e-9
    for index in range(len(rows)):
        total_error, total_spread = total_error + errors[index], total_spread + spreads[index]
    for index in range(len(rows)):
        errors[index] -= spreads[index] * total_error / total_spread
    firing, sums = np.zeros(len(rows) + 1, np.float32), np.empty((3, len(words.masks)), np.float32)
    rule = np.empty((MOST_CONDITIONS, 2), np.int64)

    rounds, width = gains.shape
    best_gain, best_round, best_index = 0.0, 0, 0
    for turn in range(rounds):
        growing, slot = turn < MOST_CONDITIONS, turn % MOST_CONDITIONS
        source, weakest = turn - 1 if growing else best_round, 0
        for index in range(width):
            gains[turn, index] = 0
        first = 0 if growing else best_index
        for parent in range(first, width if growing and turn else first + 1):
            if turn and gains[source, parent] <= 0:
                continue
            for condition in range(MOST_CONDITIONS):
                rule[condition, 0] = found[source, parent, condition, 0] if turn and condition != slot else -1
                rule[condition, 1] = found[source, parent, condition, 1] if turn and condition != slot else 0
            length, plainness = 0, 1.0
            for condition in range(MOST_CONDITIONS):
                length += rule[condition, 0] >= 0
                plainness *= _plainness(words, rule[condition, 0], rule[condition, 1])
            _fire(words, rule, slot, rows, firing)
            _scan(words.degrees, rows, firing, errors, spreads, sums)
            for column in range(len(words.nominal)):
                if column in (rule[(slot + 1) % 3, 0], rule[(slot + 2) % 3, 0]):
                    continue
                gain, mask = _best_condition(words, column, sums, total_spread)
                gain *= plainness * gain / (gain + _CONDITION_PRICE * length + 1e-9)
                if gain <= gains[turn, weakest]:
                    continue
                rule[slot, 0], rule[slot, 1] = column, mask
                fresh = True
                for index in range(width):  # the same rule in another order, or on a copy of a column
                    fresh &= abs(gains[turn, index] - gain) > 1e-4 * gain
                for other in range(count):
                    fresh &= model.owners[other] != label or not _implies(rule, model.rules[other])
                if not fresh:
                    continue
                gains[turn, weakest] = gain
                for condition in range(MOST_CONDITIONS):
                    found[turn, weakest, condition, 0] = rule[condition, 0]
                    found[turn, weakest, condition, 1] = rule[condition, 1]
                for index in range(width):
                    weakest = index if gains[turn, index] < gains[turn, weakest] else weakest
        for index in range(width):
            if gains[turn, index] > best_gain:
                best_gain, best_round, best_index = gains[turn, index], turn, index
