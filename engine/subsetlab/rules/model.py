"""The interface of every rule model. A rule set is plain data, in the user's column names and units."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.data.table import Table
from subsetlab.errors import InputError
from subsetlab.io.cells import decimal_mark, parse_number
from subsetlab.rules.wording import Phrase, quoted
from subsetlab.tasks import CancellationToken

#: The index of the rule without conditions: the default rule, or the base of rules for a number.
OTHERWISE = -1
_ROWS_A_BLOCK = 20_000


class Term(NamedTuple):
    """A fuzzy set on a numeric column."""

    name: str
    membership: Callable[[Doubles], Doubles]
    #: Values at which it bends or peaks.
    knots: tuple[float, ...]
    #: The index of the class that it belongs to; None for a term that all classes share.
    label: int | None = None
    #: A shared term in words: where it holds by more than half, and its ramps (none on a column of two values).
    span: str = ""
    ramps: str = ""


@dataclass(frozen=True, kw_only=True)
class Rule:
    """The IF part of a rule. Each kind of target has its own THEN part."""

    #: Each has the name of its `column`.
    conditions: tuple[Any, ...] = ()
    #: Support: its share of the table's rows. A rule without conditions covers the rows that no other does.
    covers: float = 0.0


@dataclass(frozen=True, kw_only=True)
class RuleSet(ABC):
    """A table that is given to a rule set has its columns, as numbers or categories: see `data.matching`."""

    how_to_read: ClassVar[str]
    #: Whether the rules in words are the model itself, with named terms that all rules share, or only a summary of it.
    is_linguistic: ClassVar[bool] = False

    target: str
    rules: tuple[Rule, ...]
    #: The cells, such as -999, that the user called blanks in the training file. They are blanks in any other too.
    missing: tuple[str, ...] = ()
    #: The rule sets of rising size that the learner passed through, this one included. They have no paths themselves.
    model_path: tuple[Self, ...] = ()
    #: The size that the learner chose, if there is a path.
    learned_count: int | None = None

    @property
    @abstractmethod
    def inputs(self) -> dict[str, tuple[str, ...] | None]:
        """The columns that the rules read, each with its known categories; None for numbers."""

    @property
    @abstractmethod
    def indexed(self) -> Mapping[int, Rule]:
        """The rules in the order of reading, the one without conditions too, each under its index."""

    @abstractmethod
    def _outputs(self, table: Table, rows: Ints) -> Doubles: ...

    @abstractmethod
    def firing(self, table: Table, rows: Ints) -> Doubles:
        """[rule, row], from 0 to 1."""

    @abstractmethod
    def covered(self, table: Table, rows: Ints, index: int) -> Bools:
        """Which of the rows count towards one rule's evidence."""

    @abstractmethod
    def with_evidence(self, table: Table, rows: Ints, actual: NDArray[Any], token: CancellationToken) -> Self:
        """These rules, each with its figures on the rows, whose classes or numbers are `actual`."""

    @abstractmethod
    def phrases(self, rule: Rule, most: int | None = None) -> list[Phrase]:
        """The rule's first conditions, in words."""

    @abstractmethod
    def outcome(self, rule: Any) -> tuple[str, str]:
        """The verb and the value that follow the target's name."""

    @abstractmethod
    def figures(self, rule: Any, terse: bool = False) -> list[str]:
        """A rule's evidence, each figure as a few words."""

    @abstractmethod
    def terms(self, column: str) -> list[Term]:
        """Those of a numeric column."""

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self.inputs)

    @property
    def missing_numbers(self) -> tuple[float, ...]:
        numbers = (parse_number(cell, decimal_mark([cell]) or ".") for cell in self.missing)
        return tuple(number for number in numbers if number is not None and np.isfinite(number))

    def outputs(self, table: Table, rows: Ints) -> Doubles:
        """[row, class] probabilities, of which the winning class has the largest; for a number, each row's value."""
        return np.concatenate([self._outputs(table, block) for block in row_blocks(rows)])

    def name(self, index: int) -> str:
        return "Otherwise" if index == OTHERWISE else f"Rule {index + 1}"

    @property
    def picked_by_hand(self) -> bool:
        return self.learned_count not in (None, len(self.rules))

    def with_count(self, count: int) -> Self:
        """The largest rule set on the model path with at most `count` rules, or else the smallest."""
        steps = self.model_path or (self,)
        step = next((step for step in reversed(steps) if len(step.rules) <= count), steps[0])
        return replace(step, model_path=self.model_path, learned_count=self.learned_count)

    def text(self, rule: Rule, joint: str = " ", most: int | None = None) -> str:
        """With more than `most` conditions, the rest are left as dots."""
        verb, value = self.outcome(rule)
        outcome = f"{quoted(self.target)} {verb} {quoted(value)}"
        if not rule.conditions:
            return f"{self.name(OTHERWISE).upper()} {outcome}"
        parts = [str(each) for each in self.phrases(rule, most)]
        if len(parts) < len(rule.conditions):
            parts.append("…")
        return f"IF {f'{joint}AND '.join(parts)}{joint}THEN {outcome}"

    # A model without named terms keeps these defaults.

    def degrees(self, rule: Rule, table: Table, rows: Ints) -> list[Doubles]:
        """How far each row meets each of a rule's conditions."""
        return []

    def renamed(self, column: str, terms: Sequence[str]) -> Self:
        raise InputError(f"'{column}' has no terms to rename.")


def row_blocks(rows: Ints) -> list[Ints]:
    """Few enough rows at a time that every rule's firing on them fits in memory."""
    return [rows[start : start + _ROWS_A_BLOCK] for start in range(0, len(rows) or 1, _ROWS_A_BLOCK)]
