"""Rules for a number: a base, plus each rule's effect times its firing."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.data.table import Table
from subsetlab.phrases import amount
from subsetlab.rules.linguistic.base import TIE, LinguisticRuleSet, coverage, read_columns
from subsetlab.rules.model import OTHERWISE, Rule, row_blocks
from subsetlab.rules.wording import exactly, signed, whole_percent
from subsetlab.tasks import CancellationToken


class Estimates(NamedTuple):
    """For each row: the predicted value, and the rule that moved it most, if any did."""

    values: Doubles
    deciders: Ints


@dataclass(frozen=True)
class NumberRule(Rule):
    """IF conditions THEN add the effect. The base is a rule without conditions, which always fires."""

    effect: float
    #: Of the target, on the rows that it covers. None if it covers none.
    mean: float | None = None

    def with_evidence(self, covered: Bools, values: Doubles) -> Self:
        mean = float(values[covered].mean()) if covered.any() else None
        return replace(self, covers=float(covered.mean()), mean=mean)


@dataclass(frozen=True, kw_only=True)
class NumberRules(LinguisticRuleSet):
    how_to_read = (
        "A prediction starts at the base. Each rule adds its effect, or a part of it where a condition only partly "
        "holds. A rule covers the rows that meet all its conditions. Their average is not the base plus its effect, "
        "since other rules apply to them too. These two figures come from the rows that it was learned on."
    )

    rules: tuple[NumberRule, ...]
    base: NumberRule
    #: The lowest and highest values of the training rows. No prediction lies outside them.
    limits: tuple[float, float]
    #: Of the target, on all rows.
    mean: float

    @property
    def indexed(self) -> dict[int, NumberRule]:
        return {OTHERWISE: self.base} | dict(enumerate(self.rules))

    def name(self, index: int) -> str:
        return "Base" if index == OTHERWISE else super().name(index)

    def contributions(self, firing: Doubles) -> Doubles:
        """[rule, row]: what each rule adds."""
        return np.array([rule.effect for rule in self.rules])[:, None] * firing

    def _outputs(self, table: Table, rows: Ints) -> Doubles:
        return np.clip(self.base.effect + self.contributions(self.firing(table, rows)).sum(axis=0), *self.limits)

    def predict(self, table: Table, rows: Ints) -> Estimates:
        return Estimates(
            self.outputs(table, rows), np.concatenate([self._deciders(table, each) for each in row_blocks(rows)])
        )

    def _deciders(self, table: Table, rows: Ints) -> Ints:
        deciders, most = np.full(len(rows), OTHERWISE), np.zeros(len(rows))
        for index, size in enumerate(np.abs(self.contributions(self.firing(table, rows)))):
            leads = size > most + self.tie
            deciders[leads], most[leads] = index, size[leads]
        return deciders

    @property
    def tie(self) -> float:
        """Contributions this close are equal, in whatever units the target has."""
        return TIE * max((abs(rule.effect) for rule in self.rules), default=0.0)

    def with_evidence(self, table: Table, rows: Ints, actual: Doubles, token: CancellationToken) -> Self:
        values = read_columns(sum((step.rules for step in self.model_path), self.rules), table, rows)
        mean = float(actual.mean())

        def measured(step: Self) -> Self:
            token.checkpoint()
            *covered, rest = coverage(step.rules, values, len(rows))
            rules = tuple(rule.with_evidence(own, actual) for rule, own in zip(step.rules, covered, strict=True))
            path = tuple(map(measured, step.model_path))
            return replace(step, rules=rules, base=step.base.with_evidence(rest, actual), mean=mean, model_path=path)

        return measured(self)

    def outcome(self, rule: NumberRule) -> tuple[str, str]:
        if not rule.conditions:
            return "starts at", signed(rule.effect)
        return "is", f"{'lower' if rule.effect < 0 else 'higher'} by {exactly(abs(rule.effect))}"

    def figures(self, rule: NumberRule, terse: bool = False) -> list[str]:
        if not self.rules:
            return [f"the rows average {self.show(self.mean)}"]
        if rule.mean is None:
            return ["covers none of the rows" if rule.conditions else "every row meets a rule"]
        share, own, overall = whole_percent(rule.covers), self.show(rule.mean), self.show(self.mean)
        if not rule.conditions:
            return [f"{share} of the rows meet no rule", f"{'they' if terse else 'and'} average {own}"]
        if terse:
            return [f"covers {share}", f"average {own} (overall {overall})"]
        return [f"covers {share} of the rows", f"which average {own} against {overall} overall"]

    def show(self, value: float) -> str:
        """A value of the target, to about three digits of its spread: more digits would be noise."""
        spread = min(self.mean - self.limits[0], self.limits[1] - self.mean)
        return signed(round(value, 2 - math.floor(math.log10(spread)))) if spread > 0 else amount(value)
