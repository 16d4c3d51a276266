"""A second table, whose rows test what was learned on the first."""

from dataclasses import dataclass, replace
from os import PathLike

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.data.checks.groups import find_repeats
from subsetlab.data.dataset import Dataset
from subsetlab.data.matching import find_columns, match_columns
from subsetlab.data.opening import open_table
from subsetlab.data.sample import Sample
from subsetlab.data.table import Table
from subsetlab.errors import InputError
from subsetlab.evaluation.fold import Fold
from subsetlab.evaluation.splitters.base import Splitter
from subsetlab.evaluation.splitters.k_fold import KFold
from subsetlab.io.origin import ReadOptions
from subsetlab.parameters import Settings
from subsetlab.phrases import amount, counted, quoted_list
from subsetlab.roles import Role
from subsetlab.targets.base import Target
from subsetlab.targets.bins import bin_indices
from subsetlab.targets.classes import Classes


@dataclass(frozen=True)
class SeparateFile(Splitter):
    given: Table
    rows_from = "test file"

    def outer_folds(self, dataset: Dataset, settings: Settings) -> list[Fold]:
        """One fold trains on all of the data set. The others only show how stable the search is."""
        table, test, notices = self._test_rows(dataset)
        repeats = [replace(fold, scored=False) for fold in KFold().outer_folds(dataset, settings)]
        return [*repeats, Fold(len(repeats), dataset.sample, test, table, settings, notices=notices)]

    def _test_rows(self, dataset: Dataset) -> tuple[Table, Sample, tuple[str, ...]]:
        """The file in the data set's columns and codes. A class that only it has is listed last."""
        given = self.given
        table = _matched(dataset, given, dataset.features)
        target, blank, about_target = _target(dataset, given)
        notices = [f"{given.name}: {notice}" for notice in dict.fromkeys((*table.notices, *about_target))]
        if unknown := target.stratum_names[len(dataset.sample.target.stratum_names) :]:
            notices.append(f"{given.name} has the new class {quoted_list(unknown)}, whose rows all count as wrong.")

        groups, shared = _groups(dataset, given)
        usable = np.ones(given.row_count, bool)
        for unfit, why in (
            (blank, f"a blank '{dataset.target}'"),
            (_repeats(dataset, table), f"the same inputs as a row of {dataset.table.name}"),
            (shared, f"a '{dataset.group}' that {dataset.table.name} has too"),
        ):
            if count := int((unfit & usable).sum()):
                usable &= ~unfit
                if not usable.any():
                    raise InputError(f"{given.name} has no row left to test on: {counted(count, 'has', 'have')} {why}.")
                notices.append(f"{given.name}: left out {counted(count, 'row')} with {why}.")
        if len(present := np.unique(target.values[usable])) < 2:
            if dataset.classes:
                only, needed = f"is '{target.stratum_names[present[0]]}'", "two classes"
            else:
                only, needed = f"has a '{dataset.target}' of {amount(present[0])}", "different values"
            raise InputError(f"Every usable row of {given.name} {only}. A test needs {needed}.")
        columns, rows = np.arange(len(table.names)), np.arange(given.row_count)
        sample = Sample(target, groups, table.values, table.levels, columns, rows)
        return table, sample.take(usable), tuple(notices)


def open_test_file(path: str | PathLike[str], training: Table) -> Table:
    """Its layout is guessed afresh, but the training table lends its markers, its types and its decimal mark."""
    options, decimal = ReadOptions(missing=training.origin.asked.missing), training.origin.options.decimal
    table = open_table(path, options)
    if table.origin.doubts and decimal not in (None, table.origin.options.decimal):
        table = open_table(path, replace(options, decimal=decimal))
    return table.retyped({name: kind for name, kind in training.kinds.items() if name in table.names})


def _matched(dataset: Dataset, given: Table, names: tuple[str, ...]) -> Table:
    return match_columns(given, {name: dataset.table.categories.get(dataset.table.find(name)) for name in names})


def _target(dataset: Dataset, given: Table) -> tuple[Target, Bools, tuple[str, ...]]:
    """The file's target in the data set's terms, the rows in which it is blank, and the notices from reading it."""
    known, cuts = dataset.sample.target, dataset.resolution.cuts
    if dataset.classes and not cuts:
        labels, classes = _labels(dataset, given)
        ordered = dataset.resolution.ordered and classes == dataset.classes  # a new class has no place in the order
        return Classes(labels, classes, ordered=ordered), labels < 0, ()
    column = match_columns(given, {dataset.target: None})
    values = column.values[0]
    return replace(known, values=bin_indices(values, cuts) if cuts else values), np.isnan(values), column.notices


def _labels(dataset: Dataset, given: Table) -> tuple[Ints, tuple[str, ...]]:
    """Each row's index among the classes, or -1 for a blank, and the classes."""
    labels, index = (
        match_columns(given, {dataset.target: dataset.classes}).codes(0, slice(None)),
        find_columns(given, [dataset.target])[0],
    )
    new = (labels < 0) & ~np.isnan(given.values[index])
    values, codes = np.unique(given.values[index, new], return_inverse=True)
    unknown = tuple(given.spell(index, value) for value in values)
    if unknown and (labels < 0).all():
        wanted = quoted_list(dataset.classes)
        raise InputError(f"In {given.name}, '{dataset.target}' holds {quoted_list(unknown)}, and none of {wanted}.")
    labels[new] = len(dataset.classes) + codes
    return labels, (*dataset.classes, *unknown)


def _groups(dataset: Dataset, given: Table) -> tuple[Ints | None, Bools]:
    """The rows' groups, if the table names them, and whether each is a group that the training rows have too."""
    ungrouped = None, np.zeros(given.row_count, bool)
    if dataset.group is None:
        return ungrouped
    try:
        (index,) = find_columns(given, [dataset.group])
    except InputError as error:
        if Role.GROUP in dataset.roles.values():
            raise InputError(f"{error} Without it, rows of a group that was learned from cannot be told.") from error
        return ungrouped
    known: Doubles = dataset.table.values[dataset.table.find(dataset.group)]
    groups = np.unique(given.values[index], return_inverse=True, equal_nan=False)[1]
    return groups if groups.max() else None, np.isin(_matched(dataset, given, (dataset.group,)).values[0], known)


def _repeats(dataset: Dataset, table: Table) -> Bools:
    """Which rows repeat a training row, by the rule that keeps repeated records in one fold."""
    sample = dataset.sample
    both = replace(table, values=np.hstack([sample.values[np.ix_(sample.columns, sample.rows)], table.values]))
    everything = np.arange(len(both.names)), np.arange(both.row_count)
    records, _ = find_repeats(both, *everything, dataset.options.split_repeats)
    if records is None:
        return np.zeros(table.row_count, bool)
    return np.isin(records[len(sample.rows) :], records[: len(sample.rows)])
