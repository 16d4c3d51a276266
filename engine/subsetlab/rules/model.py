"""The interface of every rule model. A rule set is plain data, in the user's column names and units."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.data.table import Table
from subsetlab.errors import InputError
from subsetlab.io.cells import decimal_mark, parse_number
from subsetlab.rules.wording import Phrase, quoted, whole_percent
from subsetlab.tasks import CancellationToken

#: The index of the default rule, which decides where no other does.
OTHERWISE = -1
_ROWS_A_BLOCK = 20_000


class Decisions(NamedTuple):
    """For each row: the winning class, the rule that added most to it, and the probability that it is right."""

    classes: Ints
    deciders: Ints
    confidence: Doubles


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


@dataclass(frozen=True)
class Rule:
    """IF conditions THEN label. The default rule has no conditions."""

    label: str
    #: Each has the name of its `column`.
    conditions: tuple[Any, ...] = ()
    #: The points that it adds to its class when it fires fully, in a model that adds points.
    strength: float | None = None
    #: Support and confidence: its share of the table's rows, and the share of those in its class (None if none).
    covers: float = 0.0
    right: float | None = None

    def with_evidence(self, covered: Bools, in_class: Bools) -> Self:
        count, hits = int(np.count_nonzero(covered)), int(np.count_nonzero(covered & in_class))
        return replace(self, covers=count / len(covered), right=hits / count if count else None)


@dataclass(frozen=True)
class RuleSet(ABC):
    """A table that is given to a rule set has its columns, as numbers or categories: see `data.matching`."""

    how_to_read: ClassVar[str]
    #: Whether the rules in words are the model itself, with named terms that all rules share, or only a summary of it.
    is_linguistic: ClassVar[bool] = False

    target: str
    classes: tuple[str, ...]
    rules: tuple[Rule, ...]
    _: KW_ONLY
    otherwise: Rule | None = None
    #: Each class's share of the rows, where the model keeps it. A rule's `right` improves on that.
    base_rates: tuple[float, ...] = ()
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

    @abstractmethod
    def _predict(self, table: Table, rows: Ints) -> Decisions: ...

    @abstractmethod
    def _probabilities(self, table: Table, rows: Ints) -> Doubles: ...

    @abstractmethod
    def firing(self, table: Table, rows: Ints) -> Doubles:
        """[rule, row], from 0 to 1."""

    @abstractmethod
    def covered(self, table: Table, rows: Ints, index: int) -> Bools:
        """Which of the rows count towards one rule's evidence."""

    @abstractmethod
    def with_evidence(self, table: Table, rows: Ints, labels: Ints, token: CancellationToken) -> Self:
        """These rules, each with its `covers` and `right` on the rows."""

    @abstractmethod
    def phrases(self, rule: Rule, most: int | None = None) -> list[Phrase]:
        """The rule's first conditions, in words."""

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

    @property
    def consequents(self) -> Ints:
        """The index of each rule's class."""
        return np.array([self.classes.index(rule.label) for rule in self.rules], np.int64)

    @property
    def indexed(self) -> dict[int, Rule]:
        """The rules in the order of reading, the default rule too, under the indices that `Decisions` gives."""
        return dict(enumerate(self.rules)) | ({OTHERWISE: self.otherwise} if self.otherwise else {})

    def predict(self, table: Table, rows: Ints) -> Decisions:
        blocks = [self._predict(table, block) for block in _blocks(rows)]
        return Decisions(*map(np.concatenate, zip(*blocks, strict=True)))

    def probabilities(self, table: Table, rows: Ints) -> Doubles:
        """[class, row]. The winning class has the largest."""
        return np.hstack([self._probabilities(table, block) for block in _blocks(rows)])

    def classify(self, table: Table, rows: Ints) -> Ints:
        return self.probabilities(table, rows).argmax(axis=0)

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
        outcome = f"{quoted(self.target)} is {quoted(rule.label)}"
        if not rule.conditions:
            return f"OTHERWISE {outcome}"
        parts = [str(each) for each in self.phrases(rule, most)]
        if len(parts) < len(rule.conditions):
            parts.append("…")
        return f"IF {f'{joint}AND '.join(parts)}{joint}THEN {outcome}"

    def figures(self, rule: Rule, terse: bool = False) -> list[str]:
        """A rule's evidence, each figure as a few words."""
        verb = "covers" if self.is_linguistic else "decides"
        if rule.right is None:
            return [f"{verb} none of the rows"]
        covers, right = whole_percent(rule.covers), whole_percent(rule.right)
        if terse:
            return [f"{verb} {covers}", f"right {right}"]
        return [f"{verb} {covers} of the rows", f"right on {right} of those"]

    # A model that adds no points, or has no named terms, keeps these defaults.

    def starting_points(self) -> dict[str, float]:
        """Each class's intercept."""
        return {}

    def points(self, firing: Doubles) -> Doubles:
        """[class, row], from the [rule, row] firing."""
        return np.empty((0, firing.shape[1]))

    def degrees(self, rule: Rule, table: Table, rows: Ints) -> list[Doubles]:
        """How far each row meets each of a rule's conditions."""
        return []

    def renamed(self, column: str, terms: Sequence[str]) -> Self:
        raise InputError(f"'{column}' has no terms to rename.")


def rule_name(index: int) -> str:
    return "Otherwise" if index == OTHERWISE else f"Rule {index + 1}"


def softmax(scores: Doubles) -> Doubles:
    exps = np.exp(scores - scores.max(axis=0))
    return exps / exps.sum(axis=0)


def _blocks(rows: Ints) -> list[Ints]:
    """Few enough rows at a time that every rule's firing on them fits in memory."""
    return [rows[start : start + _ROWS_A_BLOCK] for start in range(0, len(rows) or 1, _ROWS_A_BLOCK)]
