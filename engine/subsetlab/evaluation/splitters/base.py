"""What every splitter offers."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from subsetlab.arrays import Bools, Bytes, Ints
from subsetlab.data.dataset import Dataset
from subsetlab.data.sample import Prepared
from subsetlab.errors import InputError
from subsetlab.evaluation.fold import Fold
from subsetlab.evaluation.held_out import RowsFrom
from subsetlab.parameters import Settings
from subsetlab.targets.folds import assign_folds
from subsetlab.tasks import TaskRunner

# Cells shuffled between two checks for Stop.
_TASK_CELLS = 500_000


class Splitter(ABC):
    """Says which rows stay together: in the held-out folds, in a search's own folds, and in its shadow columns.

    Every splitter keeps a group whole. The groups also travel with the predictions, to the interval and the null.
    """

    rows_from: ClassVar[RowsFrom]

    @abstractmethod
    def outer_folds(self, dataset: Dataset, settings: Settings) -> list[Fold]: ...

    def inner_folds(self, data: Prepared, count: int, generator: np.random.Generator) -> Ints:
        """Each row's fold inside a search."""
        return assign_folds(data.target.strata, data.groups, count, generator)

    def shadows(self, bins: Bytes, data: Prepared, generator: np.random.Generator, runner: TaskRunner) -> Bytes:
        """Each column with its rows permuted, which makes it noise.

        With groups, a group takes its values from one other group. A shadow then has as few independent values as its
        column, and is as likely to look important by chance.
        """
        shadows, step = np.empty_like(bins), max(1, _TASK_CELLS // bins.shape[1])
        for start in range(0, len(bins), step):
            runner.token.checkpoint()
            block = bins[start : start + step]
            shadows[start : start + step] = (
                generator.permuted(block, axis=1)
                if data.groups is None
                else np.take_along_axis(block, _donor_rows(data.groups, len(block), generator), axis=1)
            )
        return shadows


def train_test_rows(folds: Ints) -> list[tuple[Ints, Ints]]:
    """From each row's inner fold. A single fold is tested on its training rows."""
    tests = [np.flatnonzero(folds == fold) for fold in np.unique(folds)]
    return [(np.delete(np.arange(len(folds)), test) if len(tests) > 1 else test, test) for test in tests]


def make_fold(dataset: Dataset, settings: Settings, number: int, held_out: Bools, training: Bools) -> Fold:
    if not (training := without_copies(dataset, held_out, training)).any():
        raise InputError(
            "No held-out score can be taken: every row that a fold would learn from repeats one of its test rows. "
            "Remove the repeated rows, or let them be split if they are separate cases."
        )
    return Fold(
        number, dataset.sample.take(training).refitted(), dataset.sample.take(held_out), dataset.table, settings
    )


def without_copies(dataset: Dataset, held_out: Bools, training: Bools) -> Bools:
    """Copies of a row usually share its fold, but time or a group column can part them."""
    records = dataset.resolution.records
    return training if records is None else training & ~np.isin(records, records[held_out])


def _donor_rows(groups: Ints, count: int, generator: np.random.Generator) -> Ints:
    _, groups, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    donors = generator.permuted(np.tile(np.arange(len(sizes)), (count, 1)), axis=1)[:, groups]
    indices = (np.cumsum(sizes) - sizes)[donors] + generator.integers(sizes[donors])
    return np.argsort(groups, kind="stable")[indices]
