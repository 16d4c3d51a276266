"""Exhaustive screening for pairwise interactions, such as an exclusive-or, which trees find only by chance."""

from math import isqrt

import numpy as np
from scipy.special import chdtri

from subsetlab.arrays import Bools, Bytes, Ints, Singles
from subsetlab.kernels.pairs import best_partners
from subsetlab.tasks import TaskRunner

# The family-wise error rate, and the factor by which a pair must exceed every pair of shadows.
_PAIR_ALPHA, _PAIR_SHADOW_FACTOR = 0.02, 1.2
_MAX_PAIRS = 10
# A column with more categories gets no indicators of them.
_MAX_PAIR_CATEGORIES = 12
# The 64-bit words that are compared in all, and between two checks for Stop.
_MAX_PAIR_WORDS, _TASK_WORDS = 10_000_000_000, 20_000_000


def max_testable(labels: Ints) -> int:
    """How many columns can be tested in about a second."""
    counts = np.bincount(labels)
    return isqrt(2 * _MAX_PAIR_WORDS // int((counts[counts > 0] // 64 + 3).sum()))


def find_interactions(bins: Bytes, shadows: Bytes, levels: Ints, labels: Ints, runner: TaskRunner) -> Ints:
    """The columns of the strongest pairs that pass a Bonferroni-corrected χ² test, each pair's side by side."""
    indicators, columns = _binarise(bins, levels)
    degrees = len(np.unique(labels)) - 1
    if len(indicators) < 2 or degrees == 0:
        return columns[:0]
    partners, statistics = interaction_statistics(indicators, labels, runner)
    threshold = chdtri(degrees, 2 * _PAIR_ALPHA / len(indicators) ** 2)
    if statistics.max() > threshold:  # χ² assumes independent rows; the shadows' null allows for groups
        null = interaction_statistics(_binarise(shadows, levels)[0], labels, runner)[1]
        threshold = max(threshold, _PAIR_SHADOW_FACTOR * null.max())
    found = np.flatnonzero((statistics > threshold) & (columns != columns[partners]))
    found = found[np.argsort(-statistics[found], kind="stable")[:_MAX_PAIRS]]
    return columns[np.column_stack([found, partners[found]]).ravel()]


def _binarise(bins: Bytes, levels: Ints) -> tuple[Bools, Ints]:
    """Indicators of each column being above its mean bin, and of each category. Also the column of each."""
    indicators, columns = [bins > bins.mean(axis=1, keepdims=True)], [np.arange(len(bins))]
    for code in range(_MAX_PAIR_CATEGORIES):
        columns.append(np.flatnonzero((levels > max(code, 2)) & (levels <= _MAX_PAIR_CATEGORIES)))
        indicators.append(bins[columns[-1]] == code + 1)
    return np.concatenate(indicators), np.concatenate(columns)


def interaction_statistics(indicators: Bools, labels: Ints, runner: TaskRunner) -> tuple[Ints, Singles]:
    """For each indicator, the earlier one with which it interacts most, and that pair's χ² statistic."""
    by_class = [indicators.compress(labels == label, axis=1) for label in np.unique(labels)]
    packed = [np.packbits(each, axis=1) for each in by_class]
    words = [np.pad(each, ((0, 0), (0, -each.shape[1] % 8))).view(np.int64) for each in packed]
    bits = np.ascontiguousarray(np.concatenate(words, axis=1).T)
    class_words = np.cumsum([0, *(each.shape[1] for each in words)])
    sizes = np.array([each.shape[1] for each in by_class], np.float32)
    shares = np.array([each.mean(axis=1) for each in by_class], np.float32)
    partners, statistics = np.empty(len(indicators), np.int64), np.empty(len(indicators), np.float32)

    def test_block(block: slice) -> None:
        best_partners(bits, class_words, sizes, shares, block.start, partners[block], statistics[block])

    runner.map_blocks(test_block, len(indicators), _TASK_WORDS // bits.size)
    return partners, statistics
