"""All that is needed to build a `Dataset` again."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from subsetlab.data.checks.resolution import NO_TARGET
from subsetlab.data.dataset import Dataset
from subsetlab.data.options import Options
from subsetlab.data.table import Table
from subsetlab.data.target.column import UNDECIDED
from subsetlab.findings import Change
from subsetlab.roles import SINGLE_ROLES, Role


@dataclass(frozen=True)
class Recipe:
    table: Table
    #: None asks for a guess.
    target: str | None = None
    roles: Mapping[str, Role] = field(default_factory=dict)
    options: Options = field(default_factory=Options)

    @classmethod
    def of(cls, dataset: Dataset) -> "Recipe":
        return cls(dataset.table, dataset.target, dataset.roles, dataset.options)

    def build(self) -> Dataset:
        return Dataset(self.table, self.target, self.roles, self.options)

    def moved_to(self, table: Table) -> "Recipe":
        """These choices on another reading of the file, as far as its columns allow."""
        names = {NO_TARGET, *table.names}
        roles = {name: role for name, role in self.roles.items() if name in names}
        return Recipe(table, self.target, roles, self.options) if self.target in names else Recipe(table, None, roles)

    def changed(self, change: Change) -> "Recipe":
        """A change of type copies the table, so it belongs off the window's thread."""
        target, options = self.target, self.options
        if change.target not in (None, target):
            target, options = change.target, replace(options, **UNDECIDED)
        roles = dict(self.roles)
        for name, role in change.roles.items():
            if role is None:
                roles.pop(name, None)
            elif name != target:
                if role in SINGLE_ROLES:
                    roles = {other: old for other, old in roles.items() if old is not role}
                roles[name] = role
        roles.pop(target or "", None)
        return Recipe(self.table.retyped(change.kinds), target, roles, replace(options, **change.options))
