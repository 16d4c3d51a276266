"""Pairs of columns that matter only together. A forest meets such a pair only by luck, so every pair is tested."""

from math import isqrt

import numpy as np
from scipy.special import chdtri

from subsetlab.arrays import Bools, Bytes, Ints, Singles
from subsetlab.kernels.pairs import best_partners
from subsetlab.tasks import TaskRunner

_MOST_PAIRS = 10
#: The chance that a table of noise yields any pair.
_FALSE_ALARMS = 0.02
#: How many times stronger than any pair of shadows a pair must be.
_LEAD = 1.2
_MOST_CATEGORIES = 12
# Words compared in all, and between two checks for Stop.
_MOST_WORDS = 10_000_000_000
_TASK_WORDS = 20_000_000


def most_columns(labels: Ints) -> int:
    """How many columns can be tested in about a second."""
    counts = np.bincount(labels)
    return isqrt(2 * _MOST_WORDS // int((counts[counts > 0] // 64 + 3).sum()))


def find_pairs(bins: Bytes, shadows: Bytes, levels: Ints, labels: Ints, runner: TaskRunner) -> Ints:
    """The columns of the strongest pairs that chance cannot explain, each pair's side by side."""
    halves, owners = _halves(bins, levels)
    freedom = len(np.unique(labels)) - 1
    if len(halves) < 2 or freedom == 0:
        return owners[:0]
    partners, strengths = scan(halves, labels, runner)
    least = chdtri(freedom, 2 * _FALSE_ALARMS / len(halves) ** 2)
    if strengths.max() > least:  # the χ² level holds for independent rows only; the shadows know about groups
        least = max(least, _LEAD * scan(_halves(shadows, levels)[0], labels, runner)[1].max())
    found = np.flatnonzero((strengths > least) & (owners != owners[partners]))
    found = found[np.argsort(-strengths[found], kind="stable")[:_MOST_PAIRS]]
    return owners[np.column_stack([found, partners[found]]).ravel()]


def _halves(bins: Bytes, levels: Ints) -> tuple[Bools, Ints]:
    """Each column cut near its middle, and each category against the others. Also which column each came from."""
    halves, owners = [bins > bins.mean(axis=1, keepdims=True)], [np.arange(len(bins))]
    for code in range(_MOST_CATEGORIES):
        owners.append(np.flatnonzero((levels > max(code, 2)) & (levels <= _MOST_CATEGORIES)))
        halves.append(bins[owners[-1]] == code + 1)
    return np.concatenate(halves), np.concatenate(owners)


def scan(halves: Bools, labels: Ints, runner: TaskRunner) -> tuple[Ints, Singles]:
    """Each column's best partner among the earlier ones, and the pair's strength."""
    by_class = [halves.compress(labels == label, axis=1) for label in np.unique(labels)]
    packed = [np.packbits(each, axis=1) for each in by_class]
    words = [np.pad(each, ((0, 0), (0, -each.shape[1] % 8))).view(np.int64) for each in packed]
    bits = np.ascontiguousarray(np.concatenate(words, axis=1).T)
    class_words = np.cumsum([0, *(each.shape[1] for each in words)])
    sizes = np.array([each.shape[1] for each in by_class], np.float32)
    shares = np.array([each.mean(axis=1) for each in by_class], np.float32)
    partners, strengths = np.empty(len(halves), np.int64), np.empty(len(halves), np.float32)
    step = max(1, _TASK_WORDS // bits.size)

    def scan_block(first: int) -> None:
        block = slice(first, first + step)
        best_partners(bits, class_words, sizes, shares, first, partners[block], strengths[block])

    runner.map(scan_block, range(0, len(halves), step))
    return partners, strengths
