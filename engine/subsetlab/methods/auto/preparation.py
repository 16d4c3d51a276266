"""Making classes and shortlisted columns fit to be compared by nearness."""

from dataclasses import replace

import numpy as np
from scipy.special import chdtri

from subsetlab.arrays import Doubles, Ints, Singles
from subsetlab.data.sample import Prepared
from subsetlab.data.similarity import Similarity

#: Columns more alike than this are one measurement.
_COPY = 0.95
_EXACT_COPY = 0.9999
#: Z-scores are clipped here, so that one wild value does not decide who is near whom.
_FARTHEST = 4.0
#: A smaller class gets less than an equal say, or its luck would outweigh the other classes' evidence.
_SMALLEST_TRUSTED = 10


def class_weights(data: Prepared) -> Doubles:
    counts = np.maximum(np.bincount(data.labels, minlength=data.class_count), 1)
    trust = np.minimum(counts / _SMALLEST_TRUSTED, 1) ** 2
    return np.maximum(trust * counts.max() / counts, 1) if data.target.balanced else np.ones(len(counts))


def winsorised(data: Prepared) -> Prepared:
    """Numbers evened out. Where being blank says something about the class, blanks lie apart, not at the mean."""
    values, sizes = data.values.copy(), np.bincount(data.labels)
    for column in np.flatnonzero(data.levels == 0):
        blank = np.isnan(values[column])
        if not blank.all():
            values[column, ~blank] = np.clip(_evened(values[column, ~blank]), -_FARTHEST, _FARTHEST)
        if 0 < (share := blank.mean()) < 1:
            excess = np.bincount(data.labels[blank], minlength=len(sizes)) - share * sizes
            if (excess**2 / np.maximum(sizes, 1)).sum() / (share * (1 - share)) > chdtri(len(sizes) - 1, 0.001):
                values[column, blank] = -_FARTHEST
    return replace(data, values=values)


def _evened(scores: Singles) -> Doubles:
    """Sparse columns go halfway to their ranks. None against some then matters beside the long tail."""
    _, indices, counts = np.unique(scores, return_inverse=True, return_counts=True)
    if counts.max() <= len(scores) / 2:
        return scores.astype(float)
    return _standardised(_standardised((np.cumsum(counts) - counts / 2)[indices]) + scores)


def _standardised(values: Doubles) -> Doubles:
    return (values - values.mean()) / (values.std() + 1e-9)


def without_copies(data: Prepared, shortlist: Ints, required: int) -> Ints:
    """The first `required` places, and the others that are no near-copy of an earlier one.

    Chance ranks exact copies, so of those the first in the table is taken. Every fold then names the same one.
    """
    indices, kinds = np.arange(len(data.levels)), np.maximum(data.levels, 2)
    # A town tells its region, but is no copy of it.
    similarity = Similarity(data).of(indices) * (kinds[:, None] == kinds)
    kept = indices < required
    for index in indices[required:]:
        kept[index] = not (similarity[index, kept] > _COPY).any()
    exact = (similarity > _EXACT_COPY) & (indices >= required)[:, None] & ~kept
    np.fill_diagonal(exact, True)
    return np.array(list(dict.fromkeys(np.where(exact, shortlist, np.inf).argmin(axis=1)[kept])))
