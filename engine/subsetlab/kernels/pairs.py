"""A χ² test of every pair of binary columns for an interaction: a covariance that differs between classes."""

import numpy as np

from subsetlab.arrays import Ints, Singles
from subsetlab.kernels.compiler import kernel
from subsetlab.kernels.vectors import popcount

# Statistics are held in fixed point, in steps of one over this.
_STEPS = 1024


@kernel
def best_partners(
    bits: Ints, class_words: Ints, class_sizes: Singles, shares: Singles, first: int,
    partners: Ints, statistics: Singles,
) -> None:  # fmt: skip
    """For the columns from `first` on, the earlier column whose covariance with it differs most between classes.

    `bits` is [word, column], and class c fills the words from class_words[c]. `shares` is the [class, column] share
    of ones. A statistic is χ² on (classes - 1) degrees of freedom, and conservative unless half the bits are ones.
    """
    width = first + len(partners)
    both, sums, squares = np.empty(width, np.int32), np.empty(width, np.float32), np.empty(width, np.float32)
    rows = np.float32(0)
    for size in class_sizes:
        rows += size
    for column in range(first, width):
        for other in range(column):
            both[other], sums[other], squares[other] = 0, 0, 0
        for label in range(len(class_sizes)):
            for word in range(class_words[label], class_words[label + 1]):
                own = bits[word, column]
                for other in range(column):
                    both[other] += popcount(own & bits[word, other])
            expected, inverse = class_sizes[label] * shares[label, column], np.float32(1) / class_sizes[label]
            for other in range(column):
                excess = np.float32(both[other]) - expected * shares[label, other]
                both[other] = 0
                sums[other] += excess
                squares[other] += excess * excess * inverse
        # Statistic and partner are packed in one integer, because an integer maximum vectorises.
        best, inverse = np.int64(0), np.float32(1) / rows
        for other in range(column):
            statistic = (squares[other] - sums[other] * sums[other] * inverse) * np.float32(16 * _STEPS)
            steps = np.int32(np.minimum(statistic, np.float32(2e9)))
            best = np.maximum(best, (np.int64(steps) << 32) + other)
        partners[column - first], statistics[column - first] = best & 0xFFFFFFFF, (best >> 32) / _STEPS
