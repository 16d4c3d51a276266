"""The next linguistic rule: beam search on the second-order gain in loss, as gradient boosting scores a split."""

from typing import NamedTuple

import numpy as np

from subsetlab.arrays import Doubles, Ints, Singles
from subsetlab.kernels.compiler import helper, kernel
from subsetlab.kernels.rule_constants import CATEGORY_PENALTY, CATEGORY_SMOOTHING, CONDITION_PENALTY, RIDGE
from subsetlab.kernels.rule_terms import BLANK, MAX_CONDITIONS, SearchSpace
from subsetlab.kernels.rule_weights import AdditiveModel


class Gradients(NamedTuple):
    """The loss on the rows that gains are estimated from, and the rules that may lower it."""

    rows: Ints
    #: For each of those rows: the negative derivative of the loss by its score, and the second derivative.
    residuals: Singles
    hessians: Singles
    #: [index in `rows`, direction]. With a squared loss, an orthonormal basis of the centred firings of the rules that
    #: are refitted with the new one (orthogonal least squares). It may have no directions.
    basis: Singles
    #: Whether a rule may lower the score too.
    signed: bool
    #: The most categories that a condition takes.
    max_categories: int


@kernel
def sample_rows(model: AdditiveModel, label: int, limit: int, rows: Ints, residuals: Singles, hessians: Singles) -> int:
    """Systematic importance sampling of about `limit` rows by |residual|, with inverse-probability weights."""
    probabilities, one_hot, weights = model.probabilities[label], model.one_hot[label], model.weights
    total = 0.0
    for row in range(len(weights)):
        total += weights[row] * abs(one_hot[row] - probabilities[row])
    count, cumulative = 0, 0.5
    for row in range(len(weights)):
        residual = weights[row] * (one_hot[row] - probabilities[row])
        inclusion = min(abs(residual) * limit / total, 1.0)
        cumulative += inclusion
        if cumulative >= 1:
            cumulative -= 1
            rows[count], residuals[count] = row, residual / inclusion
            hessians[count] = weights[row] * probabilities[row] * (1 - probabilities[row]) / inclusion
            count += 1
    return count


@helper
def _fire_on_sample(space: SearchSpace, rule: Ints, rows: Ints, out: Singles) -> None:
    degrees = np.empty(len(rows), np.float32)
    for index in range(len(rows)):
        out[index] = 1
    for condition in range(MAX_CONDITIONS):
        column, mask = rule[condition, 0], rule[condition, 1]
        if column >= 0:
            for index in range(len(rows)):
                degrees[index] = 0
            for entry in range(space.starts[column], space.starts[column + 1]):
                if space.masks[entry] == mask or (space.nominal[column] and space.masks[entry] & mask):
                    for index in range(len(rows)):
                        degrees[index] += space.degrees[rows[index], entry]
            for index in range(len(rows)):
                out[index] *= degrees[index]


@helper
def _active(firing: Singles, size: int) -> Ints:
    """The indices at which a rule fires. They go four at a time, padded with `size`, at which the firing is 0."""
    active, count = np.empty(size + 4, np.int64), 0
    for index in range(size):
        active[count] = index
        count += firing[index] > 0
    for padding in range(4):
        active[count + padding] = size
    return active[: count + -count % 4]


@helper
def _accumulate_gradients(
    degrees: Singles, rows: Ints, firing: Singles, residuals: Singles, hessians: Singles, sums: Singles
) -> None:
    """For f = firing × each condition's degree: the sums of residual × f, hessian × f and hessian × f²."""
    gradients, intercept_hessians, curvatures = sums[0], sums[1], sums[2]
    for entry in range(len(gradients)):
        gradients[entry] = intercept_hessians[entry] = curvatures[entry] = 0
    active, last = _active(firing, len(rows)), len(rows) - 1
    for start in range(0, len(active), 4):
        a, b, c, d = active[start], active[start + 1], active[start + 2], active[start + 3]
        fa, fb, fc, fd = firing[a], firing[b], firing[c], firing[d]
        b, c, d = min(b, last), min(c, last), min(d, last)
        ga, gb, gc, gd = residuals[a] * fa, residuals[b] * fb, residuals[c] * fc, residuals[d] * fd
        ha, hb, hc, hd = hessians[a] * fa, hessians[b] * fb, hessians[c] * fc, hessians[d] * fd
        ra, rb, rc, rd = degrees[rows[a]], degrees[rows[b]], degrees[rows[c]], degrees[rows[d]]
        for entry in range(len(gradients)):
            xa, xb, xc, xd = ra[entry], rb[entry], rc[entry], rd[entry]
            gradients[entry] += (ga * xa + gb * xb) + (gc * xc + gd * xd)
            ya, yb, yc, yd = ha * xa, hb * xb, hc * xc, hd * xd
            intercept_hessians[entry] += (ya + yb) + (yc + yd)
            curvatures[entry] += (ya * xa * fa + yb * xb * fb) + (yc * xc * fc + yd * xd * fd)


@helper
def _project(degrees: Singles, rows: Ints, firing: Singles, basis: Singles, projections: Singles) -> None:
    """[direction, condition]: the component of firing × each condition's degree along each direction of the basis."""
    for direction in range(len(projections)):
        for entry in range(projections.shape[1]):
            projections[direction, entry] = 0
    active, last = _active(firing, len(rows) if len(projections) else 0), len(rows) - 1
    for start in range(0, len(active), 4):
        a, b, c, d = active[start], active[start + 1], active[start + 2], active[start + 3]
        fa, fb, fc, fd = firing[a], firing[b], firing[c], firing[d]
        b, c, d = min(b, last), min(c, last), min(d, last)
        ra, rb, rc, rd = degrees[rows[a]], degrees[rows[b]], degrees[rows[c]], degrees[rows[d]]
        for direction in range(len(projections)):
            wa, wb = fa * basis[a, direction], fb * basis[b, direction]
            wc, wd = fc * basis[c, direction], fd * basis[d, direction]
            sums = projections[direction]
            for entry in range(len(sums)):
                sums[entry] += (wa * ra[entry] + wb * rb[entry]) + (wc * rc[entry] + wd * rd[entry])


@helper
def _gain(gradient: float, intercept_hessian: float, curvature: float, hessian_sum: float, spanned: float) -> float:
    """The fall in loss from a Newton step to a positive strength, with the intercept refitted too.

    `spanned` is the part of the curvature that lies along the basis.
    """
    net_curvature = max(curvature - intercept_hessian * intercept_hessian / hessian_sum - spanned, 0.0)
    return max(gradient, 0.0) ** 2 / (2 * (net_curvature + RIDGE))


@helper
def _gain_discount(space: SearchSpace, column: int, mask: int) -> float:
    return 1.0 if column < 0 else space.gain_discount[column, 0 if space.nominal[column] or mask == BLANK else mask]


@helper
def _best_condition(
    space: SearchSpace, gradients: Gradients, column: int, sums: Singles, projections: Singles, hessian_sum: float
) -> tuple[float, int]:
    best, best_mask = 0.0, 0
    for entry in range(space.starts[column], space.starts[column + 1]):
        spanned, gradient = 0.0, abs(sums[0, entry]) if gradients.signed else sums[0, entry]
        for direction in range(len(projections)):
            spanned += projections[direction, entry] ** 2
        gain = _gain(gradient, sums[1, entry], sums[2, entry], hessian_sum, spanned)
        gain *= _gain_discount(space, column, space.masks[entry])
        if gain > best:
            best, best_mask = gain, space.masks[entry]
    if space.nominal[column] and space.starts[column + 1] > space.starts[column]:
        for side in range(1 + gradients.signed):
            gain, mask = _best_set(
                space, column, sums, projections, hessian_sum, 1 - 2 * side, gradients.max_categories
            )
            if gain > best:
                best, best_mask = gain, mask
    return best, best_mask


@helper
def _best_set(
    space: SearchSpace, column: int, sums: Singles, projections: Singles, hessian_sum: float, sign: int, most: int
) -> tuple[float, int]:
    """Categories are added in order of sign × gradient / hessian, which for a squared loss is their mean residual."""
    start, end = space.starts[column], space.starts[column + 1]
    # A blank row belongs partly to every category, so a set's curvature is more than the sum of its members'.
    blank_row, blank_hessian = 0, 0.0
    if space.masks[end - 1] == BLANK:
        end -= 1
        blank_hessian = sums[2, end]
        while space.values[column, blank_row] >= 0:
            blank_row += 1
    best, best_mask = 0.0, 0
    mask, gradient, intercept_hessian, curvature, blank_degree = 0, 0.0, 0.0, 0.0, 0.0
    along = np.zeros(len(projections))
    for size in range(min(end - start - 1, most)):
        chosen, best_ratio = start, -np.inf
        for entry in range(start, end):
            ratio = sign * sums[0, entry] / (sums[1, entry] + CATEGORY_SMOOTHING)
            if not mask & space.masks[entry] and ratio > best_ratio:
                chosen, best_ratio = entry, ratio
        mask |= space.masks[chosen]
        gradient, intercept_hessian = gradient + sign * sums[0, chosen], intercept_hessian + sums[1, chosen]
        curvature += sums[2, chosen]
        curvature += 2 * blank_hessian * blank_degree * space.degrees[blank_row, chosen]
        blank_degree += space.degrees[blank_row, chosen]
        spanned = 0.0
        for direction in range(len(along)):
            along[direction] += projections[direction, chosen]
            spanned += along[direction] ** 2
        gain = _gain(gradient, intercept_hessian, curvature, hessian_sum, spanned) * space.gain_discount[column, 0]
        gain -= CATEGORY_PENALTY * size
        if gain > best:
            best, best_mask = gain, mask
    return best, best_mask


@helper
def _implies(specific: Ints, general: Ints) -> bool:
    """Whether every row that meets the `specific` rule's conditions meets the `general` rule's too."""
    for outer in range(MAX_CONDITIONS):
        met = general[outer, 0] < 0
        for inner in range(MAX_CONDITIONS):
            met |= specific[inner, 0] == general[outer, 0] and specific[inner, 1] & ~general[outer, 1] == 0
        if not met:
            return False
    return True


@kernel
def beam_search(space: SearchSpace, gradients: Gradients, earlier: Ints, found: Ints, gains: Doubles) -> None:
    """Candidate rules, as [round, index in the beam], with their gains (0 where there is none).

    The first rounds add a condition each. Each later one tries to replace a condition of the best so far. No
    candidate implies one of the `earlier` rules. The residuals are centred in place.
    """
    rows, residuals, hessians = gradients.rows, gradients.residuals, gradients.hessians
    residual_sum, hessian_sum = 0.0, 1e-9
    for index in range(len(rows)):
        residual_sum, hessian_sum = residual_sum + residuals[index], hessian_sum + hessians[index]
    for index in range(len(rows)):
        residuals[index] -= hessians[index] * residual_sum / hessian_sum
    firing, sums = np.zeros(len(rows) + 1, np.float32), np.empty((3, len(space.masks)), np.float32)
    projections = np.empty((gradients.basis.shape[1], len(space.masks)), np.float32)
    rule = np.empty((MAX_CONDITIONS, 2), np.int64)

    rounds, width = gains.shape
    best_gain, best_round, best_index = 0.0, 0, 0
    for round_ in range(rounds):
        growing, slot = round_ < MAX_CONDITIONS, round_ % MAX_CONDITIONS
        source, worst = round_ - 1 if growing else best_round, 0
        for index in range(width):
            gains[round_, index] = 0
        first = 0 if growing else best_index
        for parent in range(first, width if growing and round_ else first + 1):
            if round_ and gains[source, parent] <= 0:
                continue
            for condition in range(MAX_CONDITIONS):
                rule[condition, 0] = found[source, parent, condition, 0] if round_ and condition != slot else -1
                rule[condition, 1] = found[source, parent, condition, 1] if round_ and condition != slot else 0
            length, gain_discount = 0, 1.0
            for condition in range(MAX_CONDITIONS):
                length += rule[condition, 0] >= 0
                gain_discount *= _gain_discount(space, rule[condition, 0], rule[condition, 1])
            _fire_on_sample(space, rule, rows, firing)
            _accumulate_gradients(space.degrees, rows, firing, residuals, hessians, sums)
            _project(space.degrees, rows, firing, gradients.basis, projections)
            for column in range(len(space.nominal)):
                if column in (rule[(slot + 1) % 3, 0], rule[(slot + 2) % 3, 0]):  # the other two conditions have it
                    continue
                gain, mask = _best_condition(space, gradients, column, sums, projections, hessian_sum)
                gain *= gain_discount * gain / (gain + CONDITION_PENALTY * length + 1e-9)
                if gain <= gains[round_, worst]:
                    continue
                rule[slot, 0], rule[slot, 1] = column, mask
                is_new = True
                for index in range(width):  # the same rule in another order, or on a copy of a column
                    is_new &= abs(gains[round_, index] - gain) > 1e-4 * gain
                for other in range(len(earlier)):
                    is_new &= not _implies(rule, earlier[other])
                if not is_new:
                    continue
                gains[round_, worst] = gain
                for condition in range(MAX_CONDITIONS):
                    found[round_, worst, condition, 0] = rule[condition, 0]
                    found[round_, worst, condition, 1] = rule[condition, 1]
                for index in range(width):
                    worst = index if gains[round_, index] < gains[round_, worst] else worst
        for index in range(width):
            if gains[round_, index] > best_gain:
                best_gain, best_round, best_index = gains[round_, index], round_, index
