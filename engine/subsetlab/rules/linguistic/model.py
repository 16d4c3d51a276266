"""The linguistic rule model: an additive ensemble of a few short fuzzy rules, under a softmax."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Self, TypeGuard

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.data.table import Table
from subsetlab.errors import InputError
from subsetlab.rules.linguistic.conditions import Condition
from subsetlab.rules.linguistic.variables import CategoryVariable, NumberVariable, Variable
from subsetlab.rules.model import OTHERWISE, Decisions, Rule, RuleSet, Term, softmax
from subsetlab.rules.wording import Phrase, whole_percent
from subsetlab.tasks import CancellationToken

#: Scores this close are a tie, which the first class or rule wins. Round strengths do tie, and floats must not decide.
TIE = 1e-9


@dataclass(frozen=True)
class LinguisticRule(Rule):
    conditions: tuple[Condition, ...]
    strength: float


@dataclass(frozen=True, kw_only=True)
class LinguisticRules(RuleSet):
    """A class's points are its intercept plus strength × firing for each of its rules, and the most points win.

    A rule fires with the product of its conditions' degrees.
    """

    is_linguistic = True
    how_to_read = (
        "Each class has some starting points. Each rule adds its strength to its class, or a part of it where a "
        "condition only partly holds. The class with the most points wins. A rule covers the rows that meet all its "
        "conditions, and is right on those of its class. These two figures come from the rows that it was "
        "learned on."
    )

    rules: tuple[LinguisticRule, ...]
    #: For the class with the highest intercept. It covers the rows that no other rule covers.
    otherwise: Rule
    variables: tuple[Variable, ...]
    intercepts: tuple[float, ...]
    #: Prior corrections, added to the points for the confidence alone. They undo the class weights of learning.
    corrections: tuple[float, ...]
    #: The factor on the points before the softmax. It changes no winner.
    inverse_temperature: float = 1.0

    @property
    def inputs(self) -> dict[str, tuple[str, ...] | None]:
        return {each.name: each.categories if isinstance(each, CategoryVariable) else None for each in self.variables}

    @property
    def _partitions(self) -> dict[str, NumberVariable]:
        return {each.name: each for each in self.variables if isinstance(each, NumberVariable) and each.cuts}

    def firing(self, table: Table, rows: Ints) -> Doubles:
        values = _read(self.rules, table, rows)
        degrees = cache(lambda condition: condition.degrees(values[condition.column]))
        firing = np.ones((len(self.rules), len(rows)))
        for product, rule in zip(firing, self.rules, strict=True):
            for condition in rule.conditions:
                product *= degrees(condition)
        return firing

    def degrees(self, rule: Rule, table: Table, rows: Ints) -> list[Doubles]:
        return [each.degrees(each.variable.read(table, rows)) for each in rule.conditions]

    def starting_points(self) -> dict[str, float]:
        return dict(zip(self.classes, self.intercepts, strict=True))

    def points(self, firing: Doubles) -> Doubles:
        points = np.repeat(np.array(self.intercepts)[:, None], firing.shape[1], axis=1)
        for rule, label, fired in zip(self.rules, self.consequents, firing, strict=True):
            points[label] += rule.strength * fired
        return points

    def _probabilities(self, table: Table, rows: Ints) -> Doubles:
        points = self.points(self.firing(table, rows))
        top = points.max(axis=0)
        return softmax(self.inverse_temperature * np.where(points >= top - TIE, top, points))

    def _predict(self, table: Table, rows: Ints) -> Decisions:
        firing = self.firing(table, rows)
        points = self.points(firing)
        winners = (points >= points.max(axis=0) - TIE).argmax(axis=0)
        deciders, most = np.full(len(rows), OTHERWISE), np.zeros(len(rows))
        for index, (rule, label, fired) in enumerate(zip(self.rules, self.consequents, firing, strict=True)):
            leads = (winners == label) & (rule.strength * fired > most + TIE)
            if rule.label == self.otherwise.label:  # that class wins by default, so a rule must fire by half to count
                leads &= fired > 0.5 - TIE
            deciders[leads], most[leads] = index, rule.strength * fired[leads]
        calibrated = softmax(self.inverse_temperature * points + np.array(self.corrections)[:, None])
        return Decisions(winners, deciders, calibrated[winners, np.arange(len(rows))])

    def covered(self, table: Table, rows: Ints, index: int) -> Bools:
        rules = self.rules if index == OTHERWISE else [self.rules[index]]
        return _coverage(rules, _read(rules, table, rows), len(rows))[min(index, 0)]

    def with_evidence(self, table: Table, rows: Ints, labels: Ints, token: CancellationToken) -> Self:
        values = _read(sum((step.rules for step in self.model_path), self.rules), table, rows)
        in_class = {label: labels == index for index, label in enumerate(self.classes)}
        base_rates = tuple(float(own.mean()) for own in in_class.values())

        def measured(step: Self) -> Self:
            token.checkpoint()
            *covered, rest = _coverage(step.rules, values, len(rows))
            pairs = zip(step.rules, covered, strict=True)
            rules = tuple(rule.with_evidence(own, in_class[rule.label]) for rule, own in pairs)
            otherwise = step.otherwise.with_evidence(rest, in_class[step.otherwise.label])
            path = tuple(map(measured, step.model_path))
            return replace(step, rules=rules, otherwise=otherwise, base_rates=base_rates, model_path=path)

        return measured(self)

    def phrases(self, rule: Rule, most: int | None = None) -> list[Phrase]:
        return [condition.phrase() for condition in rule.conditions[:most]]

    def figures(self, rule: Rule, terse: bool = False) -> list[str]:
        figures = super().figures(rule, terse)
        if rule.right is not None and rule.right < 0.6:  # without its base rate, a rule for a rare class looks poor
            base_rate = whole_percent(self.base_rates[self.classes.index(rule.label)])
            figures[-1] += f" (base rate {base_rate})" if terse else f" (against {base_rate} of all rows)"
        return figures if rule.strength is None else [f"strength {rule.strength:g}", *figures]

    def terms(self, column: str) -> list[Term]:
        variable = self._partitions.get(column)
        return [variable.term(index) for index in range(len(variable.terms))] if variable else []

    def renamed(self, column: str, terms: Sequence[str]) -> Self:
        """With other names for one column's terms: here, and wherever on the model path they mean about the same."""
        old, names = self._partitions[column], tuple(" ".join(term.split()) for term in terms)
        if len(names) != len(old.terms) or not all(names) or len(set(names)) < len(names):
            raise InputError(f"The {len(old.terms)} terms of '{column}' each need a name of their own.")
        return self._with_variables(lambda each: replace(each, terms=names) if _alike(each, old) else each)

    def _with_variables(self, change: Callable[[Variable], Variable]) -> Self:
        rules = tuple(
            replace(rule, conditions=tuple(replace(each, variable=change(each.variable)) for each in rule.conditions))
            for rule in self.rules
        )
        path = tuple(step._with_variables(change) for step in self.model_path)
        return replace(self, rules=rules, variables=tuple(map(change, self.variables)), model_path=path)


def _alike(one: Variable, other: NumberVariable) -> TypeGuard[NumberVariable]:
    if not isinstance(one, NumberVariable) or one.name != other.name or len(one.cuts) != len(other.cuts):
        return False
    pairs = zip(one.cuts, other.cuts, strict=True)
    return all(abs(left.at - right.at) <= max(left.half_width, right.half_width) for left, right in pairs)


def _read(rules: Sequence[LinguisticRule], table: Table, rows: Ints) -> dict[str, Doubles]:
    """Each column once, however many conditions ask for it."""
    variables = {condition.column: condition.variable for rule in rules for condition in rule.conditions}
    return {name: variable.read(table, rows) for name, variable in variables.items()}


def _coverage(rules: Sequence[LinguisticRule], values: dict[str, Doubles], row_count: int) -> Bools:
    """[rule, row], with the default rule last."""
    holds = cache(lambda condition: condition.holds(values[condition.column]))
    covered = np.ones((len(rules) + 1, row_count), bool)
    for own, rule in zip(covered, rules, strict=False):
        for condition in rule.conditions:
            own &= holds(condition)
    covered[OTHERWISE] = ~covered[:OTHERWISE].any(axis=0)
    return covered
