"""Class weights, winsorising and the removal of duplicates, which prepare the shortlist for the NCA score."""

from dataclasses import replace

import numpy as np
from scipy.special import chdtri

from subsetlab.arrays import Doubles, Ints, Singles
from subsetlab.data.sample import Prepared
from subsetlab.data.similarity import Similarity
from subsetlab.methods.auto.kernel import constants


def class_weights(data: Prepared) -> Doubles:
    counts = np.maximum(np.bincount(data.labels, minlength=data.class_count), 1)
    shrinkage = np.minimum(counts / constants.MIN_CLASS_ROWS, 1) ** 2
    return np.maximum(shrinkage * counts.max() / counts, 1) if data.target.balanced else np.ones(len(counts))


def winsorised(data: Prepared) -> Prepared:
    """Numbers clipped. Blanks that depend on the class, by a χ² test, go to the lower limit instead of the mean."""
    values, sizes, limit = data.values.copy(), np.bincount(data.labels), constants.MAX_Z_SCORE
    for column in np.flatnonzero(data.levels == 0):
        blank = np.isnan(values[column])
        if not blank.all():
            values[column, ~blank] = np.clip(_blended_with_ranks(values[column, ~blank]), -limit, limit)
        if 0 < (share := blank.mean()) < 1:
            excess = np.bincount(data.labels[blank], minlength=len(sizes)) - share * sizes
            statistic = (excess**2 / np.maximum(sizes, 1)).sum() / (share * (1 - share))
            if statistic > chdtri(len(sizes) - 1, constants.MISSING_ALPHA):
                values[column, blank] = -limit
    return replace(data, values=values)


def _blended_with_ranks(scores: Singles) -> Doubles:
    """For a zero-inflated column, z-scores are averaged with ranks, so that zero and small values stay apart."""
    _, indices, counts = np.unique(scores, return_inverse=True, return_counts=True)
    if counts.max() <= len(scores) / 2:
        return scores.astype(float)
    return _standardised(_standardised((np.cumsum(counts) - counts / 2)[indices]) + scores)


def _standardised(values: Doubles) -> Doubles:
    return (values - values.mean()) / (values.std() + 1e-9)


def without_duplicates(data: Prepared, shortlist: Ints, required: int, limit: float) -> Ints:
    """The first `required` indices, and the others whose similarity to each earlier one is within the `limit`.

    Exact duplicates are ranked at random, so the first in the table is taken. Every fold then names the same one.
    """
    indices, levels = np.arange(len(data.levels)), np.maximum(data.levels, 2)
    # A town determines its region but is no duplicate of it, so the numbers of categories must match.
    similarity = Similarity(data).of(indices) * (levels[:, None] == levels)
    kept = indices < required
    for index in indices[required:]:
        kept[index] = not (similarity[index, kept] > limit).any()
    exact = (similarity > constants.EXACT_DUPLICATE) & (indices >= required)[:, None] & ~kept
    np.fill_diagonal(exact, True)
    return np.array(list(dict.fromkeys(np.where(exact, shortlist, np.inf).argmin(axis=1)[kept])))
