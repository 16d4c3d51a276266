"""Linguistic rules for classes: an additive ensemble of a few short fuzzy rules, under a softmax."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from subsetlab.arrays import Doubles, Ints
from subsetlab.data.table import Table
from subsetlab.rules.classes import ClassRule, ClassRules, Decisions, softmax
from subsetlab.rules.linguistic.base import TIE, LinguisticRuleSet, coverage, read_columns
from subsetlab.rules.model import OTHERWISE, row_blocks
from subsetlab.rules.wording import whole_percent
from subsetlab.tasks import CancellationToken


@dataclass(frozen=True)
class LinguisticRule(ClassRule):
    strength: float


@dataclass(frozen=True, kw_only=True)
class LinguisticRules(LinguisticRuleSet, ClassRules):
    """A class's points are its intercept plus strength × firing for each of its rules. The most points win."""

    how_to_read = (
        "Each class has some starting points. Each rule adds its strength to its class, or a part of it where a "
        "condition only partly holds. The class with the most points wins. A rule covers the rows that meet all its "
        "conditions, and is right on those of its class. These two figures come from the rows that it was "
        "learned on."
    )

    rules: tuple[LinguisticRule, ...]
    #: For the class with the highest intercept. It covers the rows that no other rule covers.
    otherwise: ClassRule
    intercepts: tuple[float, ...]
    #: Prior corrections, added to the points for calibrated probabilities. They undo the class weights of learning.
    corrections: tuple[float, ...]
    #: The factor on the points before the softmax. It changes no winner.
    inverse_temperature: float = 1.0

    def starting_points(self) -> dict[str, float]:
        return dict(zip(self.classes, self.intercepts, strict=True))

    def points(self, firing: Doubles) -> Doubles:
        points = np.repeat(np.array(self.intercepts)[:, None], firing.shape[1], axis=1)
        for rule, label, fired in zip(self.rules, self.consequents, firing, strict=True):
            points[label] += rule.strength * fired
        return points

    def _outputs(self, table: Table, rows: Ints) -> Doubles:
        points = self.points(self.firing(table, rows))
        top = points.max(axis=0)
        return softmax(self.inverse_temperature * np.where(points >= top - TIE, top, points)).T

    def calibrated(self, table: Table, rows: Ints) -> Doubles:
        return np.hstack([self._calibrated(self.points(self.firing(table, block))) for block in row_blocks(rows)]).T

    def _calibrated(self, points: Doubles) -> Doubles:
        return softmax(self.inverse_temperature * points + np.array(self.corrections)[:, None])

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
        return Decisions(winners, deciders, self._calibrated(points)[winners, np.arange(len(rows))])

    def with_evidence(self, table: Table, rows: Ints, actual: Ints, token: CancellationToken) -> Self:
        values = read_columns(sum((step.rules for step in self.model_path), self.rules), table, rows)
        in_class = {label: actual == index for index, label in enumerate(self.classes)}
        base_rates = tuple(float(own.mean()) for own in in_class.values())

        def measured(step: Self) -> Self:
            token.checkpoint()
            *covered, rest = coverage(step.rules, values, len(rows))
            pairs = zip(step.rules, covered, strict=True)
            rules = tuple(rule.with_evidence(own, in_class[rule.label]) for rule, own in pairs)
            otherwise = step.otherwise.with_evidence(rest, in_class[step.otherwise.label])
            path = tuple(map(measured, step.model_path))
            return replace(step, rules=rules, otherwise=otherwise, base_rates=base_rates, model_path=path)

        return measured(self)

    def figures(self, rule: ClassRule, terse: bool = False) -> list[str]:
        figures = super().figures(rule, terse)
        if rule.right is not None and rule.right < 0.6:  # without its base rate, a rule for a rare class looks poor
            base_rate = whole_percent(self.base_rates[self.classes.index(rule.label)])
            figures[-1] += f" (base rate {base_rate})" if terse else f" (against {base_rate} of all rows)"
        return figures if rule.strength is None else [f"strength {rule.strength:g}", *figures]
