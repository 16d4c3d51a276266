"""What both rule models offer. A rule set is plain data, in the user's column names and units."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.control import Control
from subsetlab.data.table import Table

#: In place of a rule's number, where no rule decides.
OTHERWISE = -1


class Decisions(NamedTuple):
    """For each row: the winning class, the rule that did most for it, and the estimated chance that it is right."""

    classes: Ints
    deciders: Ints
    confidence: Doubles


@dataclass(frozen=True)
class RuleSet(ABC):
    """A table that is given to a rule set has its columns, as numbers or categories: see `data.matching`."""

    target: str
    classes: tuple[str, ...]
    #: Each has a `label`, the share of the rows that it `covers`, and the share of those on which it is `right`.
    rules: tuple[Any, ...]

    @property
    @abstractmethod
    def inputs(self) -> dict[str, tuple[str, ...] | None]:
        """The columns that the rules read, each with its known categories; None for numbers."""

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self.inputs)

    @property
    def owners(self) -> Ints:
        """Each rule's class."""
        return np.array([self.classes.index(rule.label) for rule in self.rules], np.int64)

    def decide(self, table: Table, rows: Ints) -> tuple[Ints, Ints]:
        """For each row, the winning class and the deciding rule."""
        decisions = self.predict(table, rows)
        return decisions.classes, decisions.deciders

    def classify(self, table: Table, rows: Ints) -> Ints:
        """The winning classes alone."""
        return self.chances(table, rows).argmax(axis=0)

    @abstractmethod
    def predict(self, table: Table, rows: Ints) -> Decisions: ...

    @abstractmethod
    def chances(self, table: Table, rows: Ints) -> Doubles:
        """[class, row] shares that add up to 1. The winning class has the largest."""

    @abstractmethod
    def firing(self, table: Table, rows: Ints) -> Doubles:
        """[rule, row], from 0 to 1."""

    @abstractmethod
    def covered(self, table: Table, rows: Ints, number: int) -> Bools:
        """Which of the rows count towards one rule's evidence."""

    @abstractmethod
    def with_evidence(self, table: Table, rows: Ints, labels: Ints, control: Control) -> "RuleSet":
        """These rules, each with its share of the rows and how often it is right on them."""


def evidence_of(covered: Bools, right: Bools) -> dict[str, Any]:
    """A rule's `covers` and `right`."""
    count = int(np.count_nonzero(covered))
    return {"covers": count / len(covered), "right": int(np.count_nonzero(covered & right)) / count if count else None}
