"""A table with a target and a role for every column: all that a run needs to know about the data."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from narwhals.stable.v2.typing import IntoDataFrame

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.data.checks import copies
from subsetlab.data.checks import unusable as checks
from subsetlab.data.checks.groups import Grouping, find_groups, group_by_column
from subsetlab.data.order import read_times
from subsetlab.data.sample import Sample
from subsetlab.data.table import Table
from subsetlab.data.target_column import guess_target, read_classes
from subsetlab.errors import InputError
from subsetlab.findings import Change, Finding, FixableInputError
from subsetlab.io.dates import are_dates
from subsetlab.io.frames import pandas_frame
from subsetlab.phrases import quoted_list
from subsetlab.roles import Kind, Role

#: As a target, this asks for none. No column has an empty name.
NO_TARGET = ""
_NOT_INPUTS = {Role.IGNORE: "excluded", Role.GROUP: "the group column", Role.ORDER: "the order column"}
_UNDOING = {Kind.EXACT: "Keep them apart", Kind.CATEGORY: "Read as categories"}


@dataclass(frozen=True)
class Options:
    #: A numeric target is cut into this many classes of about equal size, or at these values.
    bins: int = 0
    cuts: tuple[float, ...] = ()
    #: Let rows with identical inputs fall into different folds.
    split_repeats: bool = False
    #: How to read 01/02/2024 in the order column. None leaves it to the other dates there.
    day_first: bool | None = None


class Dataset:
    """Never changed once made, so runs on other threads can share it.

    Columns without a role in `roles` are inputs, unless they are set aside. The inputs are not compared with the
    target if `keep_target_copies` says that the caller has chosen them with care.
    """

    def __init__(
        self,
        table: Table | IntoDataFrame,
        target: str | None = None,
        roles: Mapping[str, Role] | None = None,
        options: Options | None = None,
        *,
        keep_target_copies: bool = False,
    ) -> None:
        self.table = table = table if isinstance(table, Table) else Table.from_frame(pandas_frame(table))
        self.options = options or Options()
        #: The notices, each with the changes that undo it.
        self.findings = table_findings(table)
        self._roles = {table.find(name): role for name, role in (roles or {}).items()}
        self.roles = {table.names[index]: role for index, role in self._roles.items()}

        unusable = checks.find_unusable(table)
        if target is None:
            binned = bool(self.options.bins or self.options.cuts)
            target = table.names[guess_target(table, unusable.keys() | self._roles.keys(), binned)]
            self.findings.append(Finding(f"The target was guessed to be '{target}'."))
        self.classes: tuple[str, ...] = ()
        self.class_counts: dict[str, int] = {}
        #: Where a numeric target was cut into `classes`; see `bins.bin_indices`.
        self.cuts: tuple[float, ...] = ()
        if target == NO_TARGET:
            self.target, targets = NO_TARGET, []
            rows, labels = np.arange(table.row_count), np.zeros(table.row_count, np.int64)
        else:
            targets = [table.find(target)]
            self.target = table.names[targets[0]]
            rows, labels = self._read_classes(targets[0])
            unusable.pop(targets[0], None)

        reasons = {index: reason for index, reason in unusable.items() if index not in self._roles}
        reasons |= {index: _NOT_INPUTS[role] for index, role in self._roles.items() if role in _NOT_INPUTS}
        compared = bool(targets) and not keep_target_copies
        if compared:
            found = copies.find_target_copies(table, self._inputs(targets, reasons), rows, labels, len(self.classes))
            reasons |= {index: "a copy of the target" for index in found if index not in self._roles}
        #: The input that each column repeats which was set aside as a duplicate.
        self.duplicates: dict[str, str] = {}
        for index, first in copies.find_duplicates(table, self._inputs(targets, reasons)).items():
            if index not in self._roles:
                self.duplicates[table.names[index]] = table.names[first]
                reasons[index] = f"a duplicate of '{table.names[first]}'"
        columns = self._inputs(targets, reasons)
        #: Why each column that is neither an input nor the target is left out.
        self.set_aside = {table.names[index]: reasons[index] for index in sorted(reasons)}
        self._check_inputs(columns)
        #: Inputs that alone predict the target almost perfectly.
        self.near_copies = self._flag_near_copies(columns, rows, labels) if compared else ()

        self.features = tuple([table.names[index] for index in columns.tolist()])
        self.required: Bools = np.isin(columns, [index for index, role in self._roles.items() if role is Role.KEEP])
        #: The column that says which rows came later, if any, and a number from it for each row of `sample`.
        self.order = self._only(Role.ORDER)
        self.times: Doubles | None = None
        if self.order is not None:
            self.times = read_times(table, table.find(self.order), rows, self.options.day_first)
        grouping = self._group_rows(unusable, columns, rows)
        #: The column whose values keep rows in one fold, if any.
        self.group = grouping.column
        #: See `Grouping.records`.
        self.records = grouping.records
        self.findings += grouping.findings
        self.notices = [finding.text for finding in self.findings]
        self.sample = Sample(table.values, table.levels, columns, rows, labels, grouping.groups, len(self.classes) or 1)

    @cached_property
    def X(self) -> pd.DataFrame:
        """The input columns, on the rows that have a label."""
        return self.table.to_frame(self.sample.columns, self.sample.rows)

    @cached_property
    def y(self) -> pd.Series:
        if self.cuts:
            return pd.Series(np.array(self.classes)[self.sample.labels], self.sample.rows, "str", self.target)
        labels = self.table.to_frame(np.array([self.table.find(self.target)]), self.sample.rows)[self.target]
        return labels.astype(np.int64) if labels.dtype.kind == "f" and (labels % 1 == 0).all() else labels

    @property
    def missing_cells(self) -> int:
        with_blanks = self.sample.columns[self.table.blanks[self.sample.columns] > 0]
        return sum(int(np.isnan(self.table.values[index, self.sample.rows]).sum()) for index in with_blanks)

    def _read_classes(self, index: int) -> tuple[Ints, Ints]:
        classes = read_classes(self.table, index, self.options.bins, self.options.cuts)
        if index in self._roles:
            raise InputError(f"'{self.target}' is the target, so it cannot have the role '{self._roles[index].value}'.")
        self.classes, self.class_counts, self.cuts = tuple(classes.counts), classes.counts, classes.cuts
        self.findings += classes.findings
        return classes.rows, classes.labels

    def _inputs(self, targets: list[int], reasons: Mapping[int, str]) -> Ints:
        return np.delete(np.arange(len(self.table.names)), [*targets, *reasons])

    def _check_inputs(self, columns: Ints) -> None:
        if len(columns) == 0:
            why = "; ".join(f"'{name}' is {reason}" for name, reason in list(self.set_aside.items())[:5])
            raise InputError(f"No column is left to choose from{': ' if why else ''}{why}.")
        widest = columns[np.argmax(self.table.levels[columns])]
        if self.table.levels[widest] > checks.MOST_CATEGORIES:
            name, dated = self.table.names[widest], are_dates(self.table.categories[widest])
            raise FixableInputError(
                f"'{name}' has {self.table.levels[widest]:,} categories, "
                f"and an input may have at most {checks.MOST_CATEGORIES:,}.",
                Change("Set it aside", roles={name: None}),
                *([Change("Read it as days", kinds={name: Kind.NUMBER})] if dated else []),
            )

    def _flag_near_copies(self, columns: Ints, rows: Ints, labels: Ints) -> tuple[str, ...]:
        found = copies.find_near_copies(self.table, columns, rows, labels, len(self.classes))
        names = tuple(self.table.names[index] for index in found)
        if names:
            verb, pronoun = ("alone predicts", "it") if len(names) == 1 else ("each predict", "them")
            text = f"{quoted_list(names, 3)} {verb} '{self.target}' almost perfectly. "
            text += "If that is known only after the outcome, the score flatters."
            exclude = Change(f"Exclude {pronoun}", roles=dict.fromkeys(names, Role.IGNORE))
            self.findings.append(Finding(text, (exclude,), urgent=True))
        return names

    def _only(self, role: Role) -> str | None:
        named = [name for name, given in self.roles.items() if given is role]
        if len(named) > 1:
            raise InputError(f"Only one column can be the {role.value}, not {quoted_list(named)}.")
        return named[0] if named else None

    def _group_rows(self, unusable: Mapping[int, str], columns: Ints, rows: Ints) -> Grouping:
        if group := self._only(Role.GROUP):
            return group_by_column(self.table, self.table.find(group), columns, rows, self.options.split_repeats)
        # An ID still ties its rows together when it is excluded, but not once the user has made it an input.
        ids = [index for index, reason in unusable.items() if reason == checks.ID and index not in columns]
        return find_groups(self.table, ids, columns, rows, self.options.split_repeats)


def table_findings(table: Table) -> list[Finding]:
    """The notices from reading the table, with the change of type that undoes each."""
    undos = {
        original.notice: (Change(_UNDOING[original.undo], kinds={table.names[index]: original.undo}),)
        for index, original in table.originals.items()
        if original.undo
    }
    return [Finding(notice, undos.get(notice, ())) for notice in table.notices]
