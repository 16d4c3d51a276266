"""Models whose log firing is a sum of one term per column: the fuzzy rules and naive Bayes.

Every term is tabulated once as [block, column, rule, row in block]. A subset then costs one masked sum and an
arg-max. Terms are stored relative to rule 0, which changes no prediction and halves the work for two classes.
"""

from typing import Any

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints, Singles
from subsetlab.kernels.compiler import helper, kernel
from subsetlab.kernels.subsets import list_columns
from subsetlab.kernels.vectors import LANES, load, splat, store, where_less

BLOCK = 4 * LANES
# A rule that fires this much less than the strongest, in natural logs, is lost in rounding.
_LOWEST_POWER = -17.0


@kernel
def tabulate(
    values: Singles, first_row: int, end_row: int, offsets: Ints,
    centres: Doubles, widths: Doubles, log_weights: Doubles, category_logs: Doubles, table: Singles,
) -> None:  # fmt: skip
    """Fill in one model's terms for the rows that it scores. A blank leaves its terms at zero."""
    for column in range(values.shape[0]):
        nominal = offsets[column + 1] > offsets[column]
        for row in range(first_row, end_row):
            value = values[column, row]
            if np.isnan(value):
                continue
            reference = 0.0
            for rule in range(centres.shape[1]):
                if nominal:
                    term = category_logs[offsets[column] + int(value), rule]
                else:
                    term = log_weights[column, rule] - ((value - centres[column, rule]) / widths[column, rule]) ** 2
                if rule == 0:
                    reference = term
                else:
                    table[row // BLOCK, column, rule - 1, row % BLOCK] = term - reference


@helper
def _sum_terms(table: Singles, priors: Singles, block: int, columns: Ints, first: int, end: int, sums: Singles) -> None:
    rules = priors.shape[1]
    column_stride = (rules - 1) * BLOCK
    for rule in range(rules):
        at = (block * rules + rule) * BLOCK
        a, b = load(priors, at), load(priors, at + LANES)
        c, d = load(priors, at + 2 * LANES), load(priors, at + 3 * LANES)
        if rule > 0:
            origin = block * table.shape[1] * column_stride + (rule - 1) * BLOCK
            for index in range(first, end):
                at = origin + columns[np.uint64(index)] * column_stride
                a += load(table, at)
                b += load(table, at + LANES)
                c += load(table, at + 2 * LANES)
                d += load(table, at + 3 * LANES)
        store(sums, rule * BLOCK, a)
        store(sums, rule * BLOCK + LANES, b)
        store(sums, rule * BLOCK + 2 * LANES, c)
        store(sums, rule * BLOCK + 3 * LANES, d)


@helper
def _log_sum_exp(sums: Singles, class_starts: Ints) -> None:
    """Replace row c of `sums` with the log of the summed firing of class c's rules."""
    for label in range(len(class_starts) - 1):
        for row in range(BLOCK):
            pooled = sums[class_starts[label], row]
            for rule in range(class_starts[label] + 1, class_starts[label + 1]):
                high, low = max(pooled, sums[rule, row]), min(pooled, sums[rule, row])
                pooled = high + np.log1p(np.exp(low - high)) if high - low < 17 else high
            sums[label, row] = pooled


@helper
def _predict_classes(sums: Singles, classes: int, predicted: Singles) -> None:
    for lane in range(0, BLOCK, LANES):
        best, winner = load(sums, lane), splat(0)
        for label in range(1, classes):
            other = load(sums, label * BLOCK + lane)
            winner = where_less(best, other, splat(label), winner)
            best = where_less(best, other, other, best)
        store(predicted, lane, winner)


@helper
def _negative_brier(sums: Singles, classes: int, row: int, winner: int, label: int) -> float:
    total, squares, own = 0.0, 0.0, 0.0
    for other in range(classes):
        odds = np.exp(np.float64(sums[other, row] - sums[winner, row]))
        total += odds
        squares += odds * odds
        own += odds * (other == label)
    return 2.0 * own / total - squares / total**2


@helper
def _list_subsets(masks: Bools) -> tuple[Ints, Ints]:
    """Every subset's columns in one list, and where each subset starts in it."""
    columns, starts = np.empty(masks.size + 1, np.int64), np.empty(len(masks) + 1, np.int64)
    starts[0] = 0
    for subset in range(len(masks)):
        starts[subset + 1] = starts[subset] + list_columns(masks, subset, True, columns[starts[subset] :])
    return columns, starts


@kernel
def count_correct(
    table: Singles, priors: Singles, class_starts: Ints, labels: Singles, weights: Ints,
    masks: Bools, correct: Ints, negative_brier: Doubles,
) -> None:  # fmt: skip
    """Add up, for each subset, the weights of the rows that it classifies correctly.

    Priors are [block, rule, row]; class c owns the rules from class_starts[c]. Unless it is empty, `negative_brier`
    gets the negative Brier loss of each [subset, row], plus 1.
    """
    subsets, classes = len(masks), len(class_starts) - 1
    columns, starts = _list_subsets(masks)
    for subset in range(subsets):
        correct[subset] = 0
    sums = np.empty((priors.shape[1], BLOCK), np.float32)
    predicted = np.empty(BLOCK, np.float32)
    for block in range(table.shape[0]):  # outermost, so that a block stays in cache for the whole population
        first = np.uint64(block * BLOCK)  # unsigned indices skip the check for negative ones
        count = np.uint64(min(BLOCK, len(labels) - block * BLOCK))
        for subset in range(subsets):
            _sum_terms(table, priors, block, columns, starts[subset], starts[subset + 1], sums)
            if priors.shape[1] > classes:
                _log_sum_exp(sums, class_starts)
            _predict_classes(sums, classes, predicted)
            total = 0
            for row in range(count):
                total += weights[first + row] * (predicted[row] == labels[first + row])
            correct[subset] += total
            for row in range(count if negative_brier.size else np.uint64(0)):
                label = int(labels[first + row])
                negative_brier[subset, first + row] = _negative_brier(sums, classes, row, int(predicted[row]), label)


@helper
def _exp(power: Any) -> Any:
    """For powers up to 0, to five digits: a Taylor series at a 32nd of the power, squared five times."""
    small = where_less(splat(_LOWEST_POWER), power, power, splat(_LOWEST_POWER)) * splat(1 / 32)
    value = splat(1)
    for order in range(6, 0, -1):
        value = splat(1) + value * (small * splat(1 / order))
    for _ in range(5):
        value = value * value
    return value


@helper
def _weigh_outputs(sums: Singles, outputs: Singles, block: int, weighted: Singles, firing: Singles) -> None:
    """For each row, the sum of the rules' outputs times their firing, and of the firing alone."""
    rules = len(sums)
    for lane in range(0, BLOCK, LANES):
        highest, numerator, denominator = load(sums, lane), splat(0), splat(0)
        for rule in range(1, rules):
            other = load(sums, rule * BLOCK + lane)
            highest = where_less(highest, other, other, highest)
        for rule in range(rules):
            strength = _exp(load(sums, rule * BLOCK + lane) - highest)
            numerator += strength * load(outputs, (block * rules + rule) * BLOCK + lane)
            denominator += strength
        store(weighted, lane, numerator)
        store(firing, lane, denominator)


@kernel
def defuzzify(
    table: Singles, priors: Singles, outputs: Singles, targets: Doubles,
    masks: Bools, squared_errors: Doubles, predicted: Doubles,
) -> None:  # fmt: skip
    """Add up each subset's squared errors, where a prediction is the mean of the rules' outputs, weighted by firing.

    Priors and outputs are [block, rule, row]. Unless it is empty, `predicted` gets each [subset, row]'s prediction.
    """
    columns, starts = _list_subsets(masks)
    for subset in range(len(masks)):
        squared_errors[subset] = 0
    sums = np.empty((priors.shape[1], BLOCK), np.float32)
    means, firing = np.empty(BLOCK, np.float32), np.empty(BLOCK, np.float32)
    for block in range(table.shape[0]):
        first, count = np.uint64(block * BLOCK), np.uint64(min(BLOCK, len(targets) - block * BLOCK))
        for subset in range(len(masks)):
            _sum_terms(table, priors, block, columns, starts[subset], starts[subset + 1], sums)
            _weigh_outputs(sums, outputs, block, means, firing)
            for row in range(count):
                means[row] /= firing[row]
            total = squared_errors[subset]
            for row in range(count):
                total += (means[row] - targets[first + row]) ** 2
            squared_errors[subset] = total
            for row in range(count if predicted.size else np.uint64(0)):
                predicted[subset, first + row] = means[row]
