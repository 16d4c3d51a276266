"""What every scorer is given, and what it offers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.data.sample import Prepared
from subsetlab.errors import InputError
from subsetlab.evaluation.splitters.base import Splitter
from subsetlab.parameters import Settings
from subsetlab.phrases import counted
from subsetlab.targets.sampling import shuffle_within_strata
from subsetlab.tasks import CancellationToken

# One subset is the least work between two checks for Stop; this keeps it to a fraction of a second.
_MAX_PAIR_COST = 4 * 10**10


class Scorer(ABC):
    """Rates subsets, which come as [subset, column] masks."""

    #: Roughly how many arithmetic operations one subset takes. Sizes the tasks between two checks for Stop.
    cost: int

    @abstractmethod
    def __call__(self, masks: Bools) -> Doubles:
        """Each subset's score, which is at most 1."""

    @abstractmethod
    def score_terms(self, masks: Bools) -> Doubles:
        """A continuous score of each subset, as [subset, part] terms to sum, so that subsets allow a paired test."""


class Classifier(Scorer):
    """A classifier, cross-validated on any subset."""

    def __init__(self, data: Prepared) -> None:
        labels, balanced = data.labels, data.target.balanced
        self._labels = labels.astype(np.float32)
        # Row weights are integers, which add up exactly, so equal scores tie.
        self._weights = 2**40 // np.bincount(labels)[labels] if balanced else np.ones(len(labels), np.int64)
        self._total_weight = float(self._weights.sum())
        self._no_brier = np.empty((0, 0))

    def __call__(self, masks: Bools) -> Doubles:
        """Each subset's accuracy, or balanced accuracy."""
        correct = np.empty(len(masks), np.int64)
        self._count_correct(masks, correct, self._no_brier)
        return correct / self._total_weight

    def score_terms(self, masks: Bools) -> Doubles:
        """For each [subset, row], the negative Brier loss plus 1, times the row's weight."""
        negative_brier = np.empty((len(masks), len(self._labels)))
        self._count_correct(masks, np.empty(len(masks), np.int64), negative_brier)
        return negative_brier * (self._weights / self._total_weight)

    @abstractmethod
    def _count_correct(self, masks: Bools, correct: Ints, negative_brier: Doubles) -> None:
        """Fill in each subset's total weight of correctly classified rows, and `negative_brier` unless it is empty."""


class Regressor(Scorer):
    """A regression of the standardised target, cross-validated on any subset.

    R² stays negative where a subset is worse than the mean, so that a search can climb from there too.
    """

    def __init__(self, data: Prepared) -> None:
        self._targets = data.quantity.standardised
        self._total_squares = total_squares(self._targets)

    def __call__(self, masks: Bools) -> Doubles:
        """Each subset's R²."""
        return 1 - self._sum_squared_errors(masks) / self._total_squares

    def score_terms(self, masks: Bools) -> Doubles:
        """Each [subset, row]'s part of R²."""
        return 1 / len(self._targets) - (self._predict(masks) - self._targets) ** 2 / self._total_squares

    def _sum_squared_errors(self, masks: Bools) -> Doubles:
        return ((self._predict(masks) - self._targets) ** 2).sum(axis=1)

    @abstractmethod
    def _predict(self, masks: Bools) -> Doubles:
        """Each [subset, row]'s prediction from the other folds."""


@dataclass(frozen=True)
class Task:
    data: Prepared
    settings: Settings
    splitter: Splitter
    generator: np.random.Generator
    token: CancellationToken

    def folded(self) -> tuple[Prepared, Ints]:
        """The rows sorted by inner fold and shuffled within it, and each one's fold."""
        folds = self.splitter.inner_folds(self.data, self.settings["inner_folds"], self.generator)
        order = shuffle_within_strata(folds, self.generator)
        return self.data.take(order), folds[order]


def total_squares(targets: Doubles) -> float:
    """The denominator of R². A sample of rows may hold only one value, and is then taken to vary as z-scores do."""
    return len(targets) * (float(targets.var()) if np.ptp(targets) > 0 else 1.0)


def check_pair_cost(name: str, rows: int, columns: int) -> None:
    """Refuse a measure over all pairs of rows that would take too long."""
    if rows * rows * (columns + 20) > _MAX_PAIR_COST:
        raise InputError(
            f"{name} cannot search {rows:,} rows and {counted(columns, 'column')} at a time quickly enough. "
            "Lower the setting 'search_rows' or 'screen', or choose another scorer."
        )
