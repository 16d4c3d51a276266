"""Which rows are held out: each fold in turn, or blocks of later rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from subsetlab.arrays import Bools, Ints
from subsetlab.data.dataset import Dataset
from subsetlab.data.sample import Sample, Scaling
from subsetlab.data.table import Table
from subsetlab.errors import InputError
from subsetlab.evaluation.splitters.k_fold import assign_folds, sample_rows
from subsetlab.models.judges import TrainTestSplit
from subsetlab.roles import Role
from subsetlab.runs.plan import Plan, Stream, stream
from subsetlab.runs.search import Search
from subsetlab.tasks import TaskRunner


@dataclass(eq=False)
class Fold:
    """A search on some rows, and other rows that test it."""

    plan: Plan
    number: int
    search: Search
    held_out: Sample
    #: The table that `held_out` is a window on.
    table: Table
    #: The share of the judging that is done, for progress.
    judged: float = 0.0

    @classmethod
    def of(cls, dataset: Dataset, plan: Plan, number: int, held_out: Bools, training: Bools | None = None) -> "Fold":
        training = _without_copies(dataset, held_out, ~held_out if training is None else training)
        if not training.any():
            raise InputError(
                "No held-out score can be taken: every row that a fold would learn from repeats one of its test rows. "
                "Remove the repeated rows, or let them be split if they are separate cases."
            )
        search = Search(dataset, plan, dataset.sample.take(training), number)
        return cls(plan, number, search, dataset.sample.take(held_out), dataset.table)

    @cached_property
    def test(self) -> Sample:
        """The held-out rows, or a sample of them."""
        most, generator = self.plan.settings["judge_rows"], stream(self.plan, Stream.FOLDS, self.number)
        return self.held_out.take(sample_rows(self.held_out.labels, most, generator))

    def trial(self, runner: TaskRunner, columns: Ints | None = None) -> TrainTestSplit:
        """The training and test rows, in these columns or all, ready for a judge."""
        sample, test, balanced = self.search.sample, self.test, self.search.balanced
        if columns is not None:
            sample, test = sample.select_columns(columns), test.select_columns(columns)
        generator = stream(self.plan, Stream.JUDGE, self.number)
        training = sample.take(sample_rows(sample.labels, self.plan.settings["judge_rows"], generator, balanced))
        scaling = Scaling(training)
        return TrainTestSplit(scaling.apply(training), scaling.apply(test), balanced, generator, runner)


def _without_copies(dataset: Dataset, held_out: Bools, training: Bools) -> Bools:
    """Copies of a row usually share its fold, but time or a group column can part them."""
    records = dataset.records
    return training if records is None else training & ~np.isin(records, records[held_out])


def make_folds(dataset: Dataset, plan: Plan) -> list[Fold]:
    if dataset.times is not None:
        return [Fold.of(dataset, plan, number, *split) for number, split in enumerate(_by_time(dataset, plan))]
    sample = dataset.sample
    folds = assign_folds(sample.labels, sample.groups, plan.settings["folds"], stream(plan, Stream.FOLDS))
    return [Fold.of(dataset, plan, number, folds == number) for number in np.unique(folds).tolist()]


def _by_time(dataset: Dataset, plan: Plan) -> list[tuple[Bools, Bools]]:
    """The later half of the rows in blocks, each with the rows before it. Rows of one moment stay together."""
    assert dataset.times is not None
    times, groups, ordered = dataset.times, dataset.sample.groups, np.sort(dataset.times)
    starts = ordered[np.linspace(len(times) // 2, len(times), plan.settings["folds"], endpoint=False).astype(int)]
    starts = np.unique(np.maximum(starts, ordered[ordered > ordered[0]][0]))
    splits, labels = [], dataset.sample.labels
    for start, end in zip(starts, [*starts[1:], np.inf], strict=True):
        block, earlier = (start <= times) & (times < end), times < start
        if groups is not None:
            strangers = earlier & ~np.isin(groups, groups[block])
            # An ID that runs through the whole period, as in a panel of customers, is what later rows will have too.
            if Role.GROUP in dataset.roles.values() or strangers.sum() >= earlier.sum() / 2:
                earlier = strangers
        if len(np.unique(labels[_without_copies(dataset, block, earlier)])) > 1:
            splits.append((block, earlier))
    if not splits:
        apart = f", with another '{dataset.group}'," if Role.GROUP in dataset.roles.values() else ""
        apart += " and are not copies of them" * (dataset.records is not None)
        raise InputError(
            f"Later rows cannot be tested: by '{dataset.order}', the rows that come before them{apart} do not hold "
            f"two classes of '{dataset.target}'."
        )
    if len(np.unique(labels[np.any([block for block, _ in splits], axis=0)])) < 2:
        raise InputError(
            f"Later rows cannot be tested: by '{dataset.order}', they all have the same '{dataset.target}'."
        )
    return splits
