"""Ridge-penalised linear models of any subset, from each fold's Gram matrix.

A column owns one dimension, or one for each category. Coefficients are [subset, fold, output, dimension], and zero
outside the subset.
"""

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints, Singles
from subsetlab.kernels.compiler import helper, kernel

# Rows whose outputs stay in the processor's cache.
_BLOCK = 512


@helper
def _factorise(gram: Doubles, used: Ints, penalty: float, factor: Doubles) -> None:
    """Cholesky's U, with UᵀU the penalised Gram matrix of the dimensions in use. The inner loop runs along a row."""
    size = np.uint64(len(used))
    for row in range(size):
        for column in range(row, size):
            factor[row, column] = gram[used[row], used[column]]
        factor[row, row] += penalty
        for earlier in range(row):
            multiple = factor[earlier, row]
            for column in range(row, size):
                factor[row, column] -= multiple * factor[earlier, column]
        scale = 1 / np.sqrt(factor[row, row])
        for column in range(row, size):
            factor[row, column] *= scale


@helper
def _substitute(factor: Doubles, values: Doubles) -> None:
    """Solve UᵀUx = values, in place."""
    for row in range(len(values)):
        values[row] /= factor[row, row]
        for column in range(row + 1, len(values)):
            values[column] -= factor[row, column] * values[row]
    for row in range(len(values) - 1, -1, -1):
        total = values[row]
        for column in range(row + 1, len(values)):
            total -= factor[row, column] * values[column]
        values[row] = total / factor[row, row]


@kernel
def solve_ridge(grams: Doubles, sides: Doubles, owners: Ints, masks: Bools, coefficients: Doubles) -> None:
    """`grams` is [fold, dimension, dimension], and `sides` [fold, output, dimension]. The penalty is the subset's size.

    That is the Bayesian penalty where the columns together explain as much as they leave.
    """
    used = np.empty(len(owners), np.int64)
    for subset in range(len(masks)):
        size, penalty = 0, 0.0
        for dimension in range(len(owners)):
            used[size] = dimension
            size += masks[subset, owners[dimension]]
        for column in range(masks.shape[1]):
            penalty += masks[subset, column]
        factor, values = np.empty((size, size)), np.empty(size)
        for fold in range(len(grams)):
            _factorise(grams[fold], used[:size], penalty, factor)
            for output in range(sides.shape[1]):
                for index in range(size):
                    values[index] = sides[fold, output, used[index]]
                _substitute(factor, values)
                for index in range(size):
                    coefficients[subset, fold, output, used[index]] = values[index]


@kernel
def sum_reductions(grams: Doubles, sides: Doubles, coefficients: Doubles, reductions: Doubles) -> None:
    """By how much each subset lowers the squared errors of the rows that these Gram matrices and sides sum over."""
    used = np.empty(grams.shape[1], np.int64)
    for subset in range(len(coefficients)):
        total = 0.0
        for fold in range(len(grams)):
            own, size = coefficients[subset, fold, 0], 0
            for dimension in range(len(own)):
                used[size] = dimension
                size += own[dimension] != 0
            for row in used[:size]:
                fitted = 0.0
                for column in used[:size]:
                    fitted += grams[fold, row, column] * own[column]
                total += own[row] * (2 * sides[fold, 0, row] - fitted)
        reductions[subset] = total


@kernel
def count_correct(
    points: Singles, fold_starts: Ints, coefficients: Doubles, intercepts: Doubles, labels: Singles, weights: Ints,
    correct: Ints,
) -> None:  # fmt: skip
    """Add up, for each subset, the weights of the rows whose class has the highest output. The first wins a tie.

    `points` is [dimension, row], sorted by fold, and `intercepts` is [subset, fold, class].
    """
    sums, best, winners = np.empty(_BLOCK, np.float32), np.empty(_BLOCK, np.float32), np.empty(_BLOCK, np.float32)
    for subset in range(len(coefficients)):
        correct[subset] = 0
    for fold in range(len(fold_starts) - 1):
        for start in range(fold_starts[fold], fold_starts[fold + 1], _BLOCK):
            first, count = np.uint64(start), np.uint64(min(_BLOCK, fold_starts[fold + 1] - start))
            for subset in range(len(coefficients)):
                for label in range(coefficients.shape[2]):
                    for row in range(count):
                        sums[row] = intercepts[subset, fold, label]
                    for dimension in range(len(points)):
                        slope = np.float32(coefficients[subset, fold, label, dimension])
                        if slope != 0:
                            for row in range(count):
                                sums[row] += slope * points[dimension, first + row]
                    for row in range(count):
                        leads = label == 0 or sums[row] > best[row]
                        best[row] = sums[row] if leads else best[row]
                        winners[row] = np.float32(label) if leads else winners[row]
                total = 0
                for row in range(count):
                    total += weights[first + row] * (winners[row] == labels[first + row])
                correct[subset] += total
