"""Columns of many categories, reduced to what each category says of the target.

These are ordered target statistics (Prokhorenkova et al., 2018): a row is encoded from the rows before it in a random
order. A column of noise then stays noise, however many categories it has.
"""

from dataclasses import replace

import numpy as np

from subsetlab.arrays import Doubles, Ints, Singles
from subsetlab.data.codes import FEW_CATEGORIES
from subsetlab.data.sample import Prepared, Sample
from subsetlab.data.scaling import Scaling
from subsetlab.targets.base import SupervisedTarget

#: Rows are encoded in this many batches, and a group is in one batch.
_BATCHES = 32
#: A category's mean is shrunk as if it had this many more rows at the overall mean.
_PRIOR_ROWS = 2.0


def prepare_for_search(sample: Sample, limit: int, generator: np.random.Generator) -> Prepared:
    """At most `limit` rows. Categories are encoded from all rows, since few of each would be left."""
    some = sample.target.sample(limit, generator) if 0 < limit < sample.row_count else None
    taken = sample if some is None else sample.take(some)
    data, many = Scaling(taken).apply(taken), sample.levels[sample.columns] > FEW_CATEGORIES
    if sample.coded:
        many |= np.isin(sample.columns, sample.coded)
    if not many.any():
        return data
    if some is None or not isinstance(sample.target, SupervisedTarget):
        return target_encoded(data)[0]
    whole, levels = sample.select_columns(many), data.levels.copy()
    encoded = target_encoded(Scaling(whole).apply(whole))[0]
    data.values[many], levels[many] = encoded.values[:, some], encoded.levels
    return replace(data, levels=levels)


def target_encoded(
    training: Prepared, queries: Singles | None = None, most: int = FEW_CATEGORIES
) -> tuple[Prepared, Singles]:
    """The training rows and the [column, query] values, without any column of more than `most` categories.

    It becomes the z-score of its mean target or, with over two classes, the class that it favours.
    """
    queries, many = training.values[:, :0] if queries is None else queries, np.flatnonzero(training.levels > most)
    if len(many) == 0 or not isinstance(training.target, SupervisedTarget):
        return training, queries
    values, queries, levels = training.values.copy(), queries.copy(), training.levels.copy()
    units = np.arange(training.row_count) if training.groups is None else training.groups
    batch = (np.random.default_rng(0).permutation(units.max() + 1) % _BATCHES)[units]
    batches = [np.flatnonzero(batch == number) for number in range(_BATCHES)]
    by_class = not training.predicts_number and training.class_count > 2
    for column in many:
        count = int(levels[column])  # a blank is one more category
        codes, asked = (np.nan_to_num(each[column], nan=count).astype(np.int64) for each in (values, queries))
        own, lookup = (_favoured_classes if by_class else _means)(training, codes, count + 1, batches)
        values[column], queries[column], levels[column] = own, lookup[asked], training.class_count * by_class
    return replace(training, values=values, levels=levels), queries


def _means(training: Prepared, codes: Ints, size: int, batches: list[Ints]) -> tuple[Doubles, Doubles]:
    """Each row's value, and each category's value from all rows."""
    response = training.quantity.standardised if training.predicts_number else training.labels
    sums, counts, own = np.zeros(size), np.zeros(size), np.empty(len(codes))

    def shrunk() -> Doubles:
        return (sums - counts * sums.sum() / max(counts.sum(), 1)) / (counts + _PRIOR_ROWS)

    for rows in batches:
        own[rows] = shrunk()[codes[rows]]
        sums += np.bincount(codes[rows], response[rows], size)
        counts += np.bincount(codes[rows], minlength=size)
    mean, deviation = own.mean(), own.std() or 1.0
    return (own - mean) / deviation, (shrunk() - mean) / deviation


def _favoured_classes(training: Prepared, codes: Ints, size: int, batches: list[Ints]) -> tuple[Doubles, Doubles]:
    """Likewise. A category without rows so far is a blank."""
    counts, own = np.zeros((size, training.class_count), np.float32), np.empty(len(codes))
    totals = np.ones(training.class_count)
    for rows in batches:
        seen, places = np.unique(codes[rows], return_inverse=True)
        own[rows] = favoured_class(counts[seen], totals / totals.sum())[places]
        np.add.at(counts, (codes[rows], training.labels[rows]), 1)
        totals += np.bincount(training.labels[rows], minlength=len(totals))
    return own, favoured_class(counts, totals / totals.sum())


def favoured_class(counts: Singles, shares: Doubles) -> Doubles:
    """For each row of [category, class] counts, the class with the largest Pearson residual; NaN if it is empty."""
    sizes = counts.sum(axis=1, keepdims=True)
    return np.where(sizes[:, 0] > 0, ((counts - sizes * shares) / np.sqrt(shares)).argmax(axis=1), np.nan)
