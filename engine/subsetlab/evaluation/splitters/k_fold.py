"""Seeded, stratified folds and row samples.

scikit-learn's splitters refuse classes smaller than the fold count, take seconds on many groups, and cost a second to
import, so these are our own.
"""

import numpy as np

from subsetlab.arrays import Ints

_LARGE_GROUPS = 2000


def assign_folds(labels: Ints, groups: Ints | None, count: int, generator: np.random.Generator) -> Ints:
    """Each row's fold, with classes spread evenly and groups kept whole. Too few rows or groups give fewer folds."""
    if groups is None:
        return _deal(labels, count, generator)
    _, groups = np.unique(groups, return_inverse=True)
    classes = int(labels.max()) + 1
    members = np.bincount(groups * classes + labels, minlength=(groups.max() + 1) * classes).reshape(-1, classes)
    shares = members / np.maximum(np.bincount(labels), 1)
    shuffled, leading = generator.permutation(len(members)), shares.argmax(axis=1)
    by_weight = shuffled[np.argsort(-shares[shuffled, leading[shuffled]], kind="stable")]

    # The weightiest groups go one by one to the fold that lacks their classes most. The rest level each class out.
    several = np.bincount(groups)[by_weight] > 1
    large = several & (several.cumsum() <= _LARGE_GROUPS)
    folds, filled = np.empty(len(members), np.int64), np.zeros((count, classes))
    for group in by_weight[large]:
        folds[group] = np.argmin(filled @ shares[group] + 1e-9 * filled.sum(axis=1))
        filled[folds[group]] += shares[group]
    light = by_weight[~large]
    main_classes = leading[light]
    for label in np.flatnonzero(np.bincount(main_classes)):
        own = light[main_classes == label]
        step = shares[own, label].mean()
        levels = (filled[:, label] + 1e-9 * filled.sum(axis=1))[:, None] + step * np.arange(len(own))
        folds[own] = np.argsort(levels, axis=None, kind="stable")[: len(own)] // len(own)
        filled[:, label] += step * np.bincount(folds[own], minlength=count)
    return folds[groups]


def _deal(labels: Ints, count: int, generator: np.random.Generator) -> Ints:
    folds = np.empty(len(labels), np.int64)
    folds[_shuffle_within_classes(labels, generator)] = np.arange(len(labels)) % count
    return folds


def _shuffle_within_classes(labels: Ints, generator: np.random.Generator) -> Ints:
    shuffled = generator.permutation(len(labels))
    select_columns = labels.astype(np.min_scalar_type(labels.max(initial=0)))  # NumPy sorts these a byte at a time
    return shuffled[np.argsort(select_columns[shuffled], kind="stable")]


def sample_rows(labels: Ints, limit: int, generator: np.random.Generator, protect_rare: bool = False) -> Ints:
    """`limit` rows in the classes' proportions, in table order; all rows if the limit is 0.

    With `protect_rare`, a class keeps at least a quarter of an equal share, if it has that many rows.
    """
    if not 0 < limit < len(labels):
        return np.arange(len(labels))
    counts = np.bincount(labels)
    floor = np.minimum(counts, max(1, limit // (4 * len(counts))) if protect_rare else 1)
    spare = counts - floor
    # Rounding the running total, not each class, makes the quotas add up to the limit.
    quotas = floor + np.diff(np.cumsum(spare) * max(limit - floor.sum(), 0) // max(spare.sum(), 1), prepend=0)
    indices = np.arange(quotas.sum()) + np.repeat(np.cumsum(counts - quotas) - (counts - quotas), quotas)
    return np.sort(_shuffle_within_classes(labels, generator)[indices])


def is_uneven(labels: Ints) -> bool:
    """Whether the largest class has at least twice the rows of the smallest."""
    counts = np.bincount(labels)
    return bool(counts.max() >= 2 * counts[counts > 0].min())
