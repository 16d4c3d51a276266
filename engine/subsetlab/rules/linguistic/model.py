"""The linguistic rule model: a few short rules that add points to their classes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Self

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.data.table import Table
from subsetlab.errors import InputError
from subsetlab.rules.linguistic.variables import CategoryVariable, Condition, NumberVariable, Variable
from subsetlab.rules.model import OTHERWISE, Decisions, RuleSet, evidence_of, softmax
from subsetlab.tasks import CancellationToken

#: Scores this close are a tie, which the first class or rule wins. Round strengths do tie, and floats must not decide.
TIE = 1e-9


@dataclass(frozen=True)
class Rule:
    label: str
    conditions: tuple[Condition, ...]
    strength: float
    #: The share of the table's rows that meet every condition, and how many of those are of its class (None if none).
    covers: float = 0.0
    right: float | None = None


@dataclass(frozen=True)
class Otherwise:
    """The class with the highest base. It covers the rows that no rule covers."""

    label: str
    covers: float = 0.0
    right: float | None = None


@dataclass(frozen=True)
class LinguisticRules(RuleSet):
    """A rule fires with the product of its conditions, and gives its class that times its strength in points.

    A class starts with its base, and the most points win.
    """

    rules: tuple[Rule, ...]
    otherwise: Otherwise
    variables: tuple[Variable, ...]
    bases: tuple[float, ...]
    #: Each class's share of the rows, which is what a rule's `right` improves on.
    shares: tuple[float, ...]
    #: Added to the points for the confidence alone. They undo the extra weight that rare classes had in learning.
    corrections: tuple[float, ...]
    #: A factor on the points before they become chances. It changes no winner.
    trust: float = 1.0
    #: The rule sets that were learned alongside, this one included, by rising size. They have no ladders themselves.
    ladder: tuple["LinguisticRules", ...] = ()
    #: The size that learning settled on, if there is a ladder.
    learned_count: int | None = None

    @property
    def inputs(self) -> dict[str, tuple[str, ...] | None]:
        return {each.name: each.categories if isinstance(each, CategoryVariable) else None for each in self.variables}

    @property
    def picked_by_hand(self) -> bool:
        return self.learned_count not in (None, len(self.rules))

    def alone(self) -> Self:
        return replace(self, ladder=(), learned_count=None)

    def with_count(self, count: int) -> "LinguisticRules":
        """The largest rule set on the ladder with at most `count` rules, or else the smallest."""
        rungs = self.ladder or (self,)
        rung = next((rung for rung in reversed(rungs) if len(rung.rules) <= count), rungs[0])
        return replace(rung, ladder=self.ladder, learned_count=self.learned_count)

    def firing(self, table: Table, rows: Ints) -> Doubles:
        read = _reader(table, rows)
        degrees = cache(lambda condition: condition.degrees(read(condition.variable)))
        firing = np.ones((len(self.rules), len(rows)))
        for product, rule in zip(firing, self.rules, strict=True):
            for condition in rule.conditions:
                product *= degrees(condition)
        return firing

    def points(self, firing: Doubles) -> Doubles:
        """[class, row]"""
        points = np.repeat(np.array(self.bases)[:, None], firing.shape[1], axis=1)
        for rule, owner, fired in zip(self.rules, self.owners, firing, strict=True):
            points[owner] += rule.strength * fired
        return points

    def _chances(self, table: Table, rows: Ints) -> Doubles:
        points = self.points(self.firing(table, rows))
        top = points.max(axis=0)
        return softmax(self.trust * np.where(points >= top - TIE, top, points))

    def _predict(self, table: Table, rows: Ints) -> Decisions:
        firing = self.firing(table, rows)
        points = self.points(firing)
        winners = (points >= points.max(axis=0) - TIE).argmax(axis=0)
        deciders, most = np.full(len(rows), OTHERWISE), np.zeros(len(rows))
        for number, (rule, owner, fired) in enumerate(zip(self.rules, self.owners, firing, strict=True)):
            leads = (winners == owner) & (rule.strength * fired > most + TIE)
            if rule.label == self.otherwise.label:  # that class needs no rule, so a faint one gets no credit
                leads &= fired > 0.5 - TIE
            deciders[leads], most[leads] = number, rule.strength * fired[leads]
        confidence = softmax(self.trust * points + np.array(self.corrections)[:, None])[winners, np.arange(len(rows))]
        return Decisions(winners, deciders, confidence)

    def covered(self, table: Table, rows: Ints, number: int) -> Bools:
        needed = self if number == OTHERWISE else replace(self, rules=(self.rules[number],))
        return needed._coverage(_reader(table, rows), len(rows))[min(number, 0)]

    def with_evidence(self, table: Table, rows: Ints, labels: Ints, token: CancellationToken) -> "LinguisticRules":
        read = _reader(table, rows)
        of_class = {label: labels == index for index, label in enumerate(self.classes)}
        shares = tuple(float(own.mean()) for own in of_class.values())

        def weigh(rung: LinguisticRules) -> LinguisticRules:
            token.checkpoint()
            *covered, rest = rung._coverage(read, len(rows))
            rules = [
                replace(rule, **evidence_of(own, of_class[rule.label]))
                for rule, own in zip(rung.rules, covered, strict=True)
            ]
            otherwise = replace(rung.otherwise, **evidence_of(rest, of_class[rung.otherwise.label]))
            return replace(rung, rules=tuple(rules), otherwise=otherwise, shares=shares)

        return replace(weigh(self), ladder=tuple(map(weigh, self.ladder)))

    def _coverage(self, read: Callable[[Variable], Doubles], row_count: int) -> Bools:
        """[rule, row], with the otherwise last."""
        holds = cache(lambda condition: condition.holds(read(condition.variable)))
        covered = np.ones((len(self.rules) + 1, row_count), bool)
        for own, rule in zip(covered, self.rules, strict=False):
            for condition in rule.conditions:
                own &= holds(condition)
        covered[OTHERWISE] = ~covered[:OTHERWISE].any(axis=0)
        return covered

    def renamed(self, column: str, terms: Sequence[str]) -> "LinguisticRules":
        """With other names for one column's terms: here, and wherever on the ladder they mean about the same."""
        old = next(each for each in self.variables if each.name == column and isinstance(each, NumberVariable))
        names = tuple(" ".join(term.split()) for term in terms)
        if len(names) != len(old.terms) or not all(names) or len(set(names)) < len(names):
            raise InputError(f"The {len(old.terms)} terms of '{column}' each need a name of their own.")

        def rename(variable: Variable) -> Variable:
            if variable.name != column or not isinstance(variable, NumberVariable) or not _alike(variable, old):
                return variable
            return replace(variable, terms=names)

        change = partial(_with_variables, change=rename)
        return replace(change(self), ladder=tuple(map(change, self.ladder)))


def _alike(one: NumberVariable, other: NumberVariable) -> bool:
    return len(one.cuts) == len(other.cuts) and all(
        abs(left.at - right.at) <= max(left.reach, right.reach)
        for left, right in zip(one.cuts, other.cuts, strict=True)
    )


def _with_variables(rules: LinguisticRules, change: Callable[[Variable], Variable]) -> LinguisticRules:
    def changed(rule: Rule) -> Rule:
        conditions = (replace(each, variable=change(each.variable)) for each in rule.conditions)  # type: ignore[arg-type]
        return replace(rule, conditions=tuple(conditions))

    return replace(rules, rules=tuple(map(changed, rules.rules)), variables=tuple(map(change, rules.variables)))


def _reader(table: Table, rows: Ints) -> Callable[[Variable], Doubles]:
    """Reads each column once, however many conditions ask for it."""
    columns: dict[str, Doubles] = {}

    def read(variable: Variable) -> Doubles:
        if variable.name not in columns:
            columns[variable.name] = variable.read(table, rows)
        return columns[variable.name]

    return read
