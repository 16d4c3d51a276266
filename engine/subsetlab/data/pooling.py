"""Pooling rare categories, for measures whose cost grows with the square of their number."""

from dataclasses import replace

import numpy as np

from subsetlab.data.sample import Prepared


def with_pooled_categories(data: Prepared, most: int) -> Prepared:
    """In a column with more than `most` categories, the rarest become one. Blanks stay blank."""
    if not len(crowded := np.flatnonzero(data.levels > most)):
        return data
    values = data.values.copy()
    for column in crowded:
        filled = ~np.isnan(values[column])
        codes = values[column, filled].astype(np.int64)
        ranks = np.argsort(np.argsort(-np.bincount(codes), kind="stable"))
        values[column, filled] = np.minimum(ranks, most - 1)[codes]
    return replace(data, values=values, levels=np.minimum(data.levels, most))
