"""Prepared columns as the features that trees split on: binned numbers, category codes and target encodings."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from subsetlab.arrays import Bytes, Doubles, Ints, Singles
from subsetlab.data.sample import Prepared
from subsetlab.kernels.boosting import Binned
from subsetlab.kernels.forest import BINS, bin_at_edges, find_edges
from subsetlab.models.blend import constants
from subsetlab.tasks import TaskRunner

# A tree can isolate any of this many categories by itself, so they need no target encoding.
_FEW_CATEGORIES = 4
# Its categories are of use singly only if the commonest has this many rows.
_COMMON_ROWS = 10
# With many classes, categories are encoded along this many principal directions of their class shares.
_MAX_DIRECTIONS = 3
_EDGE_ROWS, _TASK_CELLS = 50_000, 500_000


@dataclass(frozen=True, eq=False)
class Feature:
    column: int
    #: The value of each of the column's categories, and last that of a blank. Empty for a number.
    lookup: Singles
    #: A value's bin is 1 plus the number of these that it reaches. A blank's is 0.
    edges: Singles

    def read(self, values: Singles) -> Singles:
        own = values[self.column]
        return self.lookup[category_codes(own, len(self.lookup) - 1)] if len(self.lookup) else own


class Encoded(NamedTuple):
    features: tuple[Feature, ...]
    #: [feature, row]. A row's target encodings were learned on the other folds.
    values: list[Singles]
    binned: Binned
    #: Each feature's column.
    columns: Ints

    def features_of(self, columns: Ints) -> Ints:
        return np.flatnonzero(np.isin(self.columns, columns))

    def bins_for_blanks(self) -> Ints:
        """The median's bin for each number with too few blanks to learn from, and else the blanks' own, 0."""
        bins = self.binned.by_column
        blanks = np.array([len(each) - np.count_nonzero(each) for each in bins])
        rare = blanks < min(_COMMON_ROWS, bins.shape[1] / 100)
        sample = np.sort(bins[:, :_EDGE_ROWS], axis=1, kind="stable")
        is_number = np.array([not len(each.lookup) for each in self.features])
        return np.where(rare & is_number, sample[:, sample.shape[1] // 2], 0).astype(np.int64)

    def target_encodings(self, column: int, rows: int) -> list[tuple[Singles, Singles]]:
        """For each that a column has, its lookup and its values in the first rows."""
        own = np.flatnonzero((self.columns == column) & ~self.binned.nominal)
        return [(self.features[index].lookup, self.values[index][:rows]) for index in own]


def category_codes(values: Singles, levels: int) -> Ints:
    """A blank comes after the categories."""
    return np.where(np.isnan(values), levels, values).astype(np.int64)


def encode(data: Prepared, responses: Doubles, folds: Ints, runner: TaskRunner, max_bins: int = BINS) -> Encoded:
    """`responses` is [response, row]: the number, or an indicator of each class. A row's target encoding
    leaves out its entry in `folds`."""
    made: list[tuple[int, Singles, Singles, bool]] = []
    for column, (values, levels) in enumerate(zip(data.values, data.levels.tolist(), strict=True)):
        if not levels:
            made.append((column, values[:0], values, False))
            continue
        runner.token.checkpoint()
        codes = category_codes(values, levels)
        counts = np.bincount(codes, minlength=levels + 1)
        if levels <= _FEW_CATEGORIES or counts.max() >= max(_COMMON_ROWS, len(codes) / BINS):
            ranks = np.argsort(np.argsort(-counts, kind="stable"), kind="stable")
            lookup = np.where((ranks < BINS - 2) & (counts > 0), ranks, np.nan).astype(np.float32)
            made.append((column, lookup, lookup[codes], True))
        if levels > _FEW_CATEGORIES:
            for response in _directions(codes, counts, responses):
                made.append((column, *_target_encoding(codes, counts, response, folds), False))

    columns, lookups, values_of, nominal = zip(*made, strict=True)
    most = np.where(nominal, BINS, np.clip(int(constants.BINS_PER_ROOT * np.sqrt(data.row_count)), 16, max_bins))
    edges, bins = np.empty((len(made), BINS), np.float32), np.empty((len(made), data.row_count), np.uint8)

    def bin_block(block: slice) -> None:
        own = np.array(values_of[block])
        find_edges(np.sort(own[:, :: 1 + data.row_count // _EDGE_ROWS], axis=1), most[block], edges[block])
        bin_at_edges(edges[block], own, bins[block])

    runner.map_blocks(bin_block, len(made), _TASK_CELLS // data.row_count)
    sizes = np.isfinite(edges).sum(axis=1)
    features = tuple(
        Feature(*each[:2], each[2][: each[3]]) for each in zip(columns, lookups, edges, sizes, strict=True)
    )
    return Encoded(
        features,
        list(values_of),
        Binned(bins, np.ascontiguousarray(bins.T), sizes + 2, np.array(nominal)),
        np.array(columns),
    )


def bins_of(features: tuple[Feature, ...], values: Singles) -> Bytes:
    """[feature, row], from [column, row] prepared values."""
    edges, bins = (
        np.full((len(features), BINS), np.inf, np.float32),
        np.empty((len(features), values.shape[1]), np.uint8),
    )
    read = np.empty(bins.shape, np.float32)
    for index, feature in enumerate(features):
        edges[index, : len(feature.edges)], read[index] = feature.edges, feature.read(values)
    bin_at_edges(edges, read, bins)
    return bins


def _directions(codes: Ints, counts: Ints, responses: Doubles) -> Doubles:
    if len(responses) == 1:
        return responses
    centred = responses - responses.mean(axis=1, keepdims=True)
    sums = np.array([np.bincount(codes, each, len(counts)) for each in centred]) / np.sqrt(np.maximum(counts, 1))
    return np.linalg.eigh(sums @ sums.T)[1].T[::-1][: min(_MAX_DIRECTIONS, len(responses) - 1)] @ centred


def _target_encoding(codes: Ints, counts: Ints, response: Doubles, folds: Ints) -> tuple[Singles, Singles]:
    """Each category's mean, shrunk by empirical Bayes; and for each row, that mean without the row's own fold."""
    size, count = len(counts), int(folds.max()) + 1
    response = (response - response.mean()) / (response.std() or 1.0)
    sums = np.bincount(folds * size + codes, response, count * size).reshape(count, size)
    rows = np.bincount(folds * size + codes, minlength=count * size).reshape(count, size)
    totals, seen = sums.sum(axis=0), int(np.count_nonzero(counts))
    explained = float((totals**2 / np.maximum(counts, 1)).sum())
    within = (len(codes) - explained) / max(len(codes) - seen, 1)
    between = (explained - (seen - 1) * within) / max(len(codes) - float((counts**2).sum()) / len(codes), 1)
    prior_rows = float(np.clip(within / max(between, 1e-9), 1, 200))
    without_fold = (totals - sums) / (counts - rows + prior_rows)
    return (totals / (counts + prior_rows)).astype(np.float32), without_fold[folds, codes].astype(np.float32)
