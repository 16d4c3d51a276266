"""A table with a target and a role for every column: all that a run needs to know about the data."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
import pandas as pd
from narwhals.stable.v2.typing import IntoDataFrame

from subsetlab.arrays import Bools
from subsetlab.data.checks.resolution import Resolution, resolve
from subsetlab.data.codes import find_candidates
from subsetlab.data.options import Options
from subsetlab.data.sample import Sample
from subsetlab.data.table import Table
from subsetlab.io.frames import pandas_frame
from subsetlab.roles import Role
from subsetlab.targets.base import NoTarget, Target
from subsetlab.targets.classes import Classes
from subsetlab.targets.quantity import Quantity


class Dataset:
    """Never changed once made, so runs on other threads can share it.

    Columns without a role in `roles` are inputs, unless they are set aside. The inputs are not compared with the
    target if `keep_target_copies` says that the caller has chosen them with care. Grade words such as low, medium
    and high are in that order, unless `sorted_classes` asks for the alphabet's. A stored `resolution` takes the place
    of the checks.
    """

    def __init__(
        self,
        table: Table | IntoDataFrame,
        target: str | None = None,
        roles: Mapping[str, Role] | None = None,
        options: Options | None = None,
        *,
        keep_target_copies: bool = False,
        sorted_classes: bool = False,
        resolution: Resolution | None = None,
    ) -> None:
        self.table = table = table if isinstance(table, Table) else Table.from_frame(pandas_frame(table))
        self.options = options or Options()
        self.roles = {table.names[table.find(name)]: role for name, role in (roles or {}).items()}
        self.resolution = found = resolution or resolve(
            table, target, self.roles, self.options, keep_target_copies, sorted_classes
        )
        self.target, self.classes, self.set_aside = found.target, found.classes, found.set_aside
        self.order, self.group = found.order, found.group
        self.class_counts = dict(zip(self.classes, np.bincount(found.labels).tolist(), strict=False))
        self.notices = [finding.text for finding in found.findings]
        self.features = tuple([table.names[index] for index in found.columns.tolist()])
        kept = [table.find(name) for name, role in self.roles.items() if role is Role.KEEP]
        self.required: Bools = np.isin(found.columns, kept)
        cells, candidates = (
            (table.values, table.levels, found.columns, found.rows),
            find_candidates(table, found.columns),
        )
        self.sample = Sample(self._values(), found.groups, *cells, candidates).with_codes_found()
        self.task = self.sample.target.kind

    def _values(self) -> Target:
        found = self.resolution
        if not self.target:
            return NoTarget(found.labels, ("",))
        if found.task == Quantity.kind:
            return Quantity.of(self.table.values[self.table.find(self.target), found.rows])
        return Classes(found.labels, self.classes, ordered=found.ordered)

    @cached_property
    def X(self) -> pd.DataFrame:
        """The input columns, on the rows that have a target."""
        return self.table.to_frame(self.sample.columns, self.sample.rows)

    @cached_property
    def y(self) -> pd.Series:
        """The target on those rows. A number is always floats, and classes that are whole numbers are integers."""
        if self.resolution.cuts:
            return pd.Series(np.array(self.classes)[self.sample.labels], self.sample.rows, "str", self.target)
        labels = self.table.to_frame(np.array([self.table.find(self.target)]), self.sample.rows)[self.target]
        whole_classes = self.classes and labels.dtype.kind == "f" and (labels % 1 == 0).all()
        return labels.astype(np.int64) if whole_classes else labels

    @property
    def missing_cells(self) -> int:
        with_blanks = self.sample.columns[self.table.blanks[self.sample.columns] > 0]
        return sum(int(np.isnan(self.table.values[index, self.sample.rows]).sum()) for index in with_blanks)
