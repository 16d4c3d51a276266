"""Seeded, stratified folds.

scikit-learn's splitters refuse classes smaller than the fold count, take seconds on many groups, and cost a second to
import, so this is our own.
"""

import numpy as np

from subsetlab.arrays import Ints
from subsetlab.targets.sampling import shuffle_within_strata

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
    folds[shuffle_within_strata(labels, generator)] = np.arange(len(labels)) % count
    return folds
