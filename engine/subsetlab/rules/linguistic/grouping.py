"""Categories that are too many for a condition to choose from one by one, grouped by the target."""

import numpy as np
from numpy.random import Generator

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.data.target_encoding import favoured_class
from subsetlab.kernels import rule_constants as constants
from subsetlab.rules.linguistic.encoding import RARE_BIT, bit_each

_FOLDS = 5


def group_by_mean(target: Doubles, generator: Generator, codes: Ints, filled: Bools) -> tuple[Ints, list[list[int]]]:
    """A `Grouping`. Common categories stay alone, and the others go into bands of their mean.

    A training row is put in the band that its category has without the row's own fold (cross-fitted target encoding).
    Otherwise small categories would seem to explain their own noise.
    """
    counts = np.bincount(codes)
    common = np.flatnonzero(counts >= constants.COMMON_SHARE * len(codes))
    if np.count_nonzero(counts) <= max(constants.MAX_UNGROUPED, len(common)):
        return bit_each(codes, filled)
    bits = np.full(len(counts), -1)
    bits[common] = np.arange(len(common))
    rare, rare_codes = bits[codes] < 0, np.flatnonzero((bits < 0) & (counts > 0))
    own, values = codes[rare], target[filled][rare] - target[filled][rare].mean()

    def shrunk_means(rows: Bools | slice) -> Doubles:
        sums, sizes = (np.bincount(own[rows], weights, len(counts)) for weights in (values[rows], None))
        return sums / (sizes + constants.MEAN_SMOOTHING)

    means = shrunk_means(slice(None))
    edges = _band_edges(means[rare_codes], counts[rare_codes], float(values.var()))
    folds, crossed = generator.permutation(len(own)) % _FOLDS, np.empty(len(own))
    for fold in range(_FOLDS):
        crossed[folds == fold] = shrunk_means(folds != fold)[own[folds == fold]]
    bands, row_bits = np.searchsorted(edges, means[rare_codes]), bits[codes]
    row_bits[rare] = len(common) + np.searchsorted(edges, crossed)
    grouped = [rare_codes[bands == band].tolist() for band in range(len(edges) + 1)]
    return row_bits, [*([code] for code in common.tolist()), *grouped]


def group_by_class(labels: Ints, generator: Generator, codes: Ints, filled: Bools) -> tuple[Ints, list[list[int]]]:
    """A cross-fitted `Grouping`. With over two classes, rare categories go by the one they favour."""
    counts, classes = np.bincount(codes), int(labels.max()) + 1
    if np.count_nonzero(counts) <= RARE_BIT:
        return bit_each(codes, filled)
    if classes <= 2:
        return group_by_mean(labels.astype(float), generator, codes, filled)
    labels, folds = labels[filled], generator.permutation(len(codes)) % _FOLDS
    shares = (np.bincount(labels, minlength=classes) + 1) / (len(labels) + classes)
    common = np.flatnonzero(counts >= constants.COMMON_SHARE * len(codes))

    def groups(rows: Bools | slice) -> Doubles:
        tally = np.zeros((len(counts), classes), np.float32)
        np.add.at(tally, (codes[rows], labels[rows]), 1)
        found = favoured_class(tally, shares)
        found[common] = classes + np.arange(len(common))
        return found

    final, crossed = groups(slice(None)), np.empty(len(codes))
    for fold in range(_FOLDS):
        crossed[folds == fold] = groups(folds != fold)[codes[folds == fold]]
    sizes = np.bincount(final[codes].astype(np.int64), minlength=classes + len(common) + 1)
    kept = np.argsort(-sizes, kind="stable")[: min(np.count_nonzero(sizes), RARE_BIT)]
    bits = np.full(len(sizes), RARE_BIT)
    bits[kept] = np.arange(len(kept))
    return bits[np.nan_to_num(crossed, nan=-1).astype(np.int64)], [
        np.flatnonzero(final == each).tolist() for each in kept
    ]


def _band_edges(means: Doubles, counts: Ints, min_gain: float) -> Doubles:
    """Binary segmentation of the sorted means by least squares, so that edges fall in the gaps between them."""
    order = np.argsort(means, kind="stable")
    means, sizes, sums = means[order], np.cumsum([0, *counts[order]]), np.cumsum([0, *(counts * means)[order]])
    bounds, splits = [0, len(means)], np.flatnonzero(np.diff(means) > 0) + 1
    while len(bounds) <= constants.BANDS and len(splits):
        after = np.searchsorted(bounds, splits)
        start, end = np.take(bounds, after - 1), np.take(bounds, after)
        below, above = sizes[splits] - sizes[start], sizes[end] - sizes[splits]
        gaps = (sums[end] - sums[splits]) / above - (sums[splits] - sums[start]) / below
        gains = gaps**2 * below * above / (below + above)
        if gains.max() <= min_gain:
            break
        bounds, splits = sorted([*bounds, int(splits[gains.argmax()])]), np.delete(splits, gains.argmax())
    return np.array([(means[bound - 1] + means[bound]) / 2 for bound in bounds[1:-1]])
