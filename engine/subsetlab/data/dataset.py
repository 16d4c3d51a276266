"""A table with a target and a role for every column: all that a run needs to know about the data."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
import pandas as pd

from subsetlab.arrays import Bools, Ints
from subsetlab.data import checks
from subsetlab.data.groups import Grouping, find_groups, group_by_column
from subsetlab.data.roles import Role
from subsetlab.data.sample import Sample
from subsetlab.data.table import Table
from subsetlab.data.target import guess_target, why_not_classes
from subsetlab.errors import InputError
from subsetlab.phrases import counted, quoted_list

#: As a target, this asks for none. No column has an empty name.
NO_TARGET = ""
_TINY_CLASS = 5


class Dataset:
    """Never changed once made, so runs on other threads can share it.

    Columns without a role in `roles` are inputs, unless they are set aside. A copy of the target is set
    aside unless `keep_target_copies` says that the caller has chosen the inputs with care.
    """

    def __init__(
        self,
        table: Table | pd.DataFrame,
        target: str | None = None,
        roles: Mapping[str, Role] | None = None,
        *,
        keep_target_copies: bool = False,
    ) -> None:
        self.table = table = table if isinstance(table, Table) else Table.from_frame(table)
        self.notices = list(table.notices)
        self._roles = {table.find(name): role for name, role in (roles or {}).items()}
        self.roles = {table.names[place]: role for place, role in self._roles.items()}

        unusable = checks.find_unusable(table)
        if target is None:
            target = table.names[guess_target(table, unusable)]
            self.notices.append(f"The target was guessed to be '{target}'.")
        self.classes: tuple[str, ...] = ()
        self.class_counts: dict[str, int] = {}
        if target == NO_TARGET:
            self.target, targets = NO_TARGET, []
            rows, labels = np.arange(table.row_count), np.zeros(table.row_count, np.int64)
        else:
            targets = [table.find(target)]
            self.target = table.names[targets[0]]
            rows, labels = self._read_classes(targets[0])
            unusable.pop(targets[0], None)

        reasons = self._set_aside(unusable)
        columns = self._inputs(targets, reasons)
        if targets and not keep_target_copies:
            copies = checks.find_target_copies(table, columns, rows, labels, len(self.classes))
            reasons |= {place: "a copy of the target" for place in copies if place not in self._roles}
            columns = self._inputs(targets, reasons)
        #: Why each column that is neither an input nor the target is left out.
        self.set_aside = {table.names[place]: reasons[place] for place in sorted(reasons)}
        self._check_inputs(columns)

        self.features = tuple(table.names[place] for place in columns.tolist())
        self.required: Bools = np.array([self._roles.get(place) is Role.KEEP for place in columns.tolist()])
        grouping = self._group_rows(unusable, columns, rows)
        #: The column whose values keep rows in one fold, if any.
        self.group = grouping.column
        self.notices += grouping.notices
        self.sample = Sample(table.values, table.levels, columns, rows, labels, grouping.groups, len(self.classes) or 1)

    @cached_property
    def X(self) -> pd.DataFrame:
        """The input columns, on the rows that have a label."""
        return self.table.to_frame(self.sample.columns, self.sample.rows)

    @cached_property
    def y(self) -> pd.Series:
        labels = self.table.to_frame(np.array([self.table.find(self.target)]), self.sample.rows)[self.target]
        return labels.astype(np.int64) if labels.dtype.kind == "f" and (labels % 1 == 0).all() else labels

    @property
    def missing_cells(self) -> int:
        with_blanks = self.sample.columns[self.table.blanks[self.sample.columns] > 0]
        return sum(int(np.isnan(self.table.values[place, self.sample.rows]).sum()) for place in with_blanks)

    def _read_classes(self, place: int) -> tuple[Ints, Ints]:
        if problem := why_not_classes(self.table, place):
            raise InputError(f"The target '{self.target}' {problem}.")
        if place in self._roles:
            raise InputError(f"'{self.target}' is the target, so it cannot have the role '{self._roles[place].value}'.")
        rows = np.flatnonzero(~np.isnan(self.table.values[place]))
        values, labels, counts = np.unique(self.table.values[place, rows], return_inverse=True, return_counts=True)
        self.classes = tuple(self.table.spell(place, value) for value in values)
        self.class_counts = dict(zip(self.classes, counts.tolist(), strict=True))

        if unlabelled := self.table.row_count - len(rows):
            self.notices.append(f"Left out {counted(unlabelled, 'row')} with a blank '{self.target}'.")
        if tiny := [label for label, count in self.class_counts.items() if count < _TINY_CLASS]:
            self.notices.append(
                f"Fewer than {_TINY_CLASS} rows, too few for a sure score, in class {quoted_list(tiny)}."
            )
        return rows, labels

    def _set_aside(self, unusable: Mapping[int, str]) -> dict[int, str]:
        reasons = dict(unusable)
        for place, role in self._roles.items():
            reasons.pop(place, None)
            if role in (Role.IGNORE, Role.GROUP):
                reasons[place] = "excluded" if role is Role.IGNORE else "the group column"
        return reasons

    def _inputs(self, targets: list[int], reasons: Mapping[int, str]) -> Ints:
        return np.delete(np.arange(len(self.table.names)), [*targets, *reasons])

    def _check_inputs(self, columns: Ints) -> None:
        if len(columns) == 0:
            why = "; ".join(f"'{name}' is {reason}" for name, reason in list(self.set_aside.items())[:5])
            raise InputError(f"No column is left to choose from{': ' if why else ''}{why}.")
        widest = columns[np.argmax(self.table.levels[columns])]
        if self.table.levels[widest] > checks.MOST_CATEGORIES:
            raise InputError(
                f"'{self.table.names[widest]}' has {self.table.levels[widest]:,} categories, "
                f"and an input may have at most {checks.MOST_CATEGORIES:,}."
            )

    def _group_rows(self, unusable: Mapping[int, str], columns: Ints, rows: Ints) -> Grouping:
        named = [name for name, role in self.roles.items() if role is Role.GROUP]
        if len(named) > 1:
            raise InputError(f"Only one column can be the group, not {quoted_list(named)}.")
        if named:
            return group_by_column(self.table, self.table.find(named[0]), rows)
        # An ID still ties its rows together when it is excluded, but not once the user has made it an input.
        ids = [place for place, reason in unusable.items() if reason == checks.ID and place not in columns]
        return find_groups(self.table, ids, columns, rows)
