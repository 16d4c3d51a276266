"""Some rows and columns of a table, as they are and as prepared for a model."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints, Singles
from subsetlab.data.codes import Candidate, find_codes
from subsetlab.targets.base import SupervisedTarget, Target
from subsetlab.targets.quantity import Quantity

if TYPE_CHECKING:  # the metrics import SciPy, which reading a table does not need
    from subsetlab.targets.metrics.base import Metric

# Work that takes a dimension for each category treats a column with more than the first number as if it had the second.
_MANY_CATEGORIES, _REDUCED_CATEGORIES = 1000, 256


@dataclass(frozen=True, eq=False)
class Rows(ABC):
    """What a `Sample` and its prepared form share."""

    target: Target
    #: Rows with the same number here are not independent, and are held out together.
    groups: Ints | None

    @property
    def row_count(self) -> int:
        return len(self.target.values)

    @property
    def labels(self) -> Ints:
        """For an algorithm that needs classes, they are the target's strata."""
        return self.target.strata

    @property
    def class_count(self) -> int:
        return len(self.target.stratum_names)

    @property
    def supervised(self) -> SupervisedTarget:
        """The target, for code that cannot do without one."""
        assert isinstance(self.target, SupervisedTarget)
        return self.target

    @property
    def quantity(self) -> Quantity:
        """The target, for code that needs a number."""
        assert isinstance(self.target, Quantity)
        return self.target

    @property
    def predicts_number(self) -> bool:
        return isinstance(self.target, Quantity)

    @abstractmethod
    def take(self, indices: Ints) -> Self: ...

    def subsample(self, limit: int, generator: np.random.Generator) -> Self:
        """A stratified sample of at most `limit` rows; 0 is no limit."""
        return self.take(self.target.sample(limit, generator)) if 0 < limit < self.row_count else self

    def refitted(self) -> Self:
        """With a target that holds nothing learned from other rows."""
        return replace(self, target=self.target.refitted())

    def weighted_for(self, metric: "Metric") -> Self:
        return replace(self, target=metric.weighted(self.target))

    def class_layout(self, multiple: int) -> tuple[Ints, Ints, Ints]:
        """With rows sorted by class, and each class padded to a multiple: class sizes, class starts, row positions."""
        sizes, positions = np.bincount(self.labels, minlength=self.class_count), np.empty(self.row_count, np.int64)
        starts = category_offsets(sizes + -sizes % multiple)
        padding = np.repeat((starts - category_offsets(sizes))[:-1], sizes)
        positions[np.argsort(self.labels, kind="stable")] = np.arange(self.row_count) + padding
        return sizes, starts, positions

    def _take(self, indices: Ints | Bools, **fields: Any) -> Self:
        groups = None if self.groups is None else self.groups[indices]
        return replace(self, target=self.target.take(indices), groups=groups, **fields)


@dataclass(frozen=True, eq=False)
class Sample(Rows):
    """A view of a table: taking rows or columns copies no cells."""

    #: The whole table's [column, row] values, and the number of categories in each of its columns.
    values: Doubles
    levels: Ints
    columns: Ints
    rows: Ints
    #: The table's columns of numbers that could be codes, and those that act as categories in training.
    code_candidates: tuple[Candidate, ...] = ()
    coded: tuple[int, ...] = ()

    def refitted(self) -> Self:
        return super().refitted().with_codes_found()

    def with_codes_found(self) -> Self:
        """From these rows alone."""
        return replace(self, coded=find_codes(self.values, self.code_candidates, self.rows, self.target, self.groups))

    def is_nominal(self, column: int) -> bool:
        index = self.columns[column]
        return bool(self.levels[index] or index in self.coded)

    def take(self, indices: Ints | Bools) -> Self:
        return self._take(indices, rows=self.rows[indices])

    def select_columns(self, indices: Ints | Bools) -> Self:
        return replace(self, columns=self.columns[indices])


@dataclass(frozen=True, eq=False)
class Prepared(Rows):
    """[column, row] z-scores and category codes, with NaN for blanks and for categories unseen in training."""

    values: Singles
    levels: Ints

    @property
    def offsets(self) -> Ints:
        return category_offsets(self.levels)

    def filled(self) -> Singles:
        """The values, with a blank number at the mean, and a blank category as one more category."""
        return np.where(np.isnan(self.values), -(self.levels > 0)[:, None].astype(np.float32), self.values)

    def in_unit_range(self) -> Singles:
        """The filled values, with each numeric column running from 0 to 1."""
        values = self.filled()
        low, span = values.min(axis=1, keepdims=True), np.ptp(values, axis=1, keepdims=True)
        return np.where((self.levels > 0)[:, None], values, (values - low) / np.where(span > 0, span, 1))

    def points(self) -> Doubles:
        """[row, dimension] coordinates in which two categories are at distance 1. A blank number sits at the mean.

        Very many categories are randomly projected to fewer dimensions, where their distances are near 1.
        """
        blocks = [np.nan_to_num(self.values[self.levels == 0])]
        for column in np.flatnonzero(self.levels):
            codes, count = self.values[column], int(self.levels[column])
            if count > _MANY_CATEGORIES:
                blocks.append(_projected(codes))
            else:
                blocks.append((codes == np.arange(count)[:, None]) * np.sqrt(0.5))
        return np.concatenate(blocks, dtype=float).T

    def with_rare_categories_pooled(self, most: int = _MANY_CATEGORIES) -> Self:
        """In a column with very many categories, all but the commonest become one. The codes suit these rows only."""
        if not (many := self.levels > most).any():
            return self
        values, kept = self.values.copy(), min(most, _REDUCED_CATEGORIES)
        for column in np.flatnonzero(many):
            filled = ~np.isnan(values[column])
            _, codes, counts = np.unique(values[column, filled], return_inverse=True, return_counts=True)
            values[column, filled] = np.minimum(np.argsort(np.argsort(-counts, kind="stable")), kept - 1)[codes]
        return replace(self, values=values, levels=np.where(many, kept, self.levels))

    def take(self, indices: Ints) -> Self:
        return self._take(indices, values=self.values.take(indices, axis=1))

    def select_columns(self, indices: Ints) -> "Prepared":
        return replace(self, values=self.values[indices], levels=self.levels[indices])


def _projected(codes: Singles) -> Doubles:
    """[dimension, row] random signs that depend on the code alone, so that training and test rows agree."""
    blank = np.isnan(codes)
    indices = np.where(blank, 0, codes).astype(np.int64)
    words = np.random.PCG64(0).random_raw((indices.max(initial=0) + 1, _REDUCED_CATEGORIES // 64))
    bits = np.unpackbits(words.view(np.uint8)[indices], axis=1).T
    return (bits - 0.5) * (~blank * np.sqrt(2 / _REDUCED_CATEGORIES))


def category_offsets(levels: Ints | Bools) -> Ints:
    """Where each column's categories start in a flat list of all categories, and where the last one's end."""
    offsets = np.zeros(len(levels) + 1, np.int64)
    np.cumsum(levels, out=offsets[1:])
    return offsets
