"""What rule sets that predict a class have in common."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.data.table import Table
from subsetlab.rules.model import OTHERWISE, Rule, RuleSet, row_blocks
from subsetlab.rules.wording import whole_percent


class Decisions(NamedTuple):
    """For each row: the winning class, the rule that added most to it, and the probability that it is right."""

    classes: Ints
    deciders: Ints
    confidence: Doubles


@dataclass(frozen=True)
class ClassRule(Rule):
    """IF conditions THEN label."""

    label: str
    #: The points that it adds to its class when it fires fully, in a model that adds points.
    strength: float | None = None
    #: Confidence: the share of the rows that it covers that are in its class. None if it covers none.
    right: float | None = None

    def with_evidence(self, covered: Bools, in_class: Bools) -> Self:
        count, hits = int(np.count_nonzero(covered)), int(np.count_nonzero(covered & in_class))
        return replace(self, covers=count / len(covered), right=hits / count if count else None)


@dataclass(frozen=True, kw_only=True)
class ClassRules(RuleSet):
    rules: tuple[ClassRule, ...]
    classes: tuple[str, ...]
    otherwise: ClassRule | None = None
    #: Each class's share of the rows, where the model keeps it. A rule's `right` improves on that.
    base_rates: tuple[float, ...] = ()

    @abstractmethod
    def _predict(self, table: Table, rows: Ints) -> Decisions: ...

    @property
    def consequents(self) -> Ints:
        """The index of each rule's class."""
        return np.array([self.classes.index(rule.label) for rule in self.rules], np.int64)

    @property
    def indexed(self) -> dict[int, ClassRule]:
        return dict(enumerate(self.rules)) | ({OTHERWISE: self.otherwise} if self.otherwise else {})

    def predict(self, table: Table, rows: Ints) -> Decisions:
        blocks = [self._predict(table, block) for block in row_blocks(rows)]
        return Decisions(*map(np.concatenate, zip(*blocks, strict=True)))

    def calibrated(self, table: Table, rows: Ints) -> Doubles:
        """[row, class] probabilities, with any class weights of learning undone. The winner need not have the most."""
        return self.outputs(table, rows)

    def classify(self, table: Table, rows: Ints) -> Ints:
        return self.outputs(table, rows).argmax(axis=1)

    def outcome(self, rule: ClassRule) -> tuple[str, str]:
        return "is", rule.label

    def figures(self, rule: ClassRule, terse: bool = False) -> list[str]:
        verb = "covers" if self.is_linguistic else "decides"
        if rule.right is None:
            return [f"{verb} none of the rows"]
        covers, right = whole_percent(rule.covers), whole_percent(rule.right)
        if terse:
            return [f"{verb} {covers}", f"right {right}"]
        return [f"{verb} {covers} of the rows", f"right on {right} of those"]

    # A model that adds no points keeps these defaults.

    def starting_points(self) -> dict[str, float]:
        """Each class's intercept."""
        return {}

    def points(self, firing: Doubles) -> Doubles:
        """[class, row], from the [rule, row] firing."""
        return np.empty((0, firing.shape[1]))


def softmax(scores: Doubles) -> Doubles:
    exps = np.exp(scores - scores.max(axis=0))
    return exps / exps.sum(axis=0)
