"""What both rule models offer. A rule set is plain data, in the user's column names and units."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.data.table import Table
from subsetlab.io.cells import decimal_mark, parse_number
from subsetlab.tasks import CancellationToken

#: In place of a rule's number, where no rule decides.
OTHERWISE = -1
_ROWS_A_BLOCK = 20_000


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
    #: The cells, such as -999, that the user called blanks in the training file. They are blanks in any other too.
    missing: tuple[str, ...] = field(default=(), kw_only=True)

    @property
    @abstractmethod
    def inputs(self) -> dict[str, tuple[str, ...] | None]:
        """The columns that the rules read, each with its known categories; None for numbers."""

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self.inputs)

    @property
    def missing_numbers(self) -> tuple[float, ...]:
        numbers = (parse_number(cell, decimal_mark([cell]) or ".") for cell in self.missing)
        return tuple(number for number in numbers if number is not None and np.isfinite(number))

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

    def predict(self, table: Table, rows: Ints) -> Decisions:
        blocks = [self._predict(table, block) for block in _blocks(rows)]
        return Decisions(*map(np.concatenate, zip(*blocks, strict=True)))

    def chances(self, table: Table, rows: Ints) -> Doubles:
        """[class, row] shares that add up to 1. The winning class has the largest."""
        return np.hstack([self._chances(table, block) for block in _blocks(rows)])

    @abstractmethod
    def _predict(self, table: Table, rows: Ints) -> Decisions: ...

    @abstractmethod
    def _chances(self, table: Table, rows: Ints) -> Doubles: ...

    @abstractmethod
    def firing(self, table: Table, rows: Ints) -> Doubles:
        """[rule, row], from 0 to 1."""

    @abstractmethod
    def covered(self, table: Table, rows: Ints, number: int) -> Bools:
        """Which of the rows count towards one rule's evidence."""

    @abstractmethod
    def with_evidence(self, table: Table, rows: Ints, labels: Ints, token: CancellationToken) -> "RuleSet":
        """These rules, each with its share of the rows and how often it is right on them."""


def _blocks(rows: Ints) -> list[Ints]:
    """Few enough rows at a time that every rule's firing on them fits in memory."""
    return [rows[start : start + _ROWS_A_BLOCK] for start in range(0, len(rows) or 1, _ROWS_A_BLOCK)]


def softmax(points: Doubles) -> Doubles:
    odds = np.exp(points - points.max(axis=0))
    return odds / odds.sum(axis=0)


def evidence_of(covered: Bools, right: Bools) -> dict[str, Any]:
    """A rule's `covers` and `right`."""
    count = int(np.count_nonzero(covered))
    return {"covers": count / len(covered), "right": int(np.count_nonzero(covered & right)) / count if count else None}
