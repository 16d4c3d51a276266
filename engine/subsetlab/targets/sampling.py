"""Seeded, stratified samples of rows."""

import numpy as np

from subsetlab.arrays import Ints


def shuffle_within_strata(strata: Ints, generator: np.random.Generator) -> Ints:
    """The rows' indices, sorted by stratum and in random order within each."""
    shuffled = generator.permutation(len(strata))
    compact = strata.astype(np.min_scalar_type(strata.max(initial=0)))  # NumPy sorts these a byte at a time
    return shuffled[np.argsort(compact[shuffled], kind="stable")]


def stratified_sample(strata: Ints, limit: int, generator: np.random.Generator, protect_rare: bool = False) -> Ints:
    """`limit` rows in the strata's proportions, in table order; all rows if the limit is 0.

    With `protect_rare`, a stratum keeps at least a quarter of an equal share, if it has that many rows.
    """
    if not 0 < limit < len(strata):
        return np.arange(len(strata))
    counts = np.bincount(strata)
    floor = np.minimum(counts, max(1, limit // (4 * len(counts))) if protect_rare else 1)
    spare = counts - floor
    # Rounding the running total, not each stratum, makes the quotas add up to the limit.
    quotas = floor + np.diff(np.cumsum(spare) * max(limit - floor.sum(), 0) // max(spare.sum(), 1), prepend=0)
    indices = np.arange(quotas.sum()) + np.repeat(np.cumsum(counts - quotas) - (counts - quotas), quotas)
    return np.sort(shuffle_within_strata(strata, generator)[indices])
