"""The IF parts of linguistic rules, which are the same for classes and for a number."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Self, TypeGuard

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.data.table import Table
from subsetlab.errors import InputError
from subsetlab.rules.linguistic.variables import CategoryVariable, NumberVariable, Variable
from subsetlab.rules.model import OTHERWISE, Rule, RuleSet, Term
from subsetlab.rules.wording import Phrase

#: Scores this close are a tie, which the first class or rule wins. Round strengths do tie, and floats must not decide.
TIE = 1e-9


@dataclass(frozen=True, kw_only=True)
class LinguisticRuleSet(RuleSet):
    """Short rules of `Condition`s on shared variables. A rule fires with the product of its conditions' degrees."""

    is_linguistic = True

    variables: tuple[Variable, ...]

    @property
    def inputs(self) -> dict[str, tuple[str, ...] | None]:
        return {each.name: each.categories if isinstance(each, CategoryVariable) else None for each in self.variables}

    @property
    def _partitions(self) -> dict[str, NumberVariable]:
        return {each.name: each for each in self.variables if isinstance(each, NumberVariable) and each.cuts}

    def firing(self, table: Table, rows: Ints) -> Doubles:
        values = read_columns(self.rules, table, rows)
        degrees = cache(lambda condition: condition.degrees(values[condition.column]))
        firing = np.ones((len(self.rules), len(rows)))
        for product, rule in zip(firing, self.rules, strict=True):
            for condition in rule.conditions:
                product *= degrees(condition)
        return firing

    def degrees(self, rule: Rule, table: Table, rows: Ints) -> list[Doubles]:
        return [each.degrees(each.variable.read(table, rows)) for each in rule.conditions]

    def covered(self, table: Table, rows: Ints, index: int) -> Bools:
        rules = self.rules if index == OTHERWISE else [self.rules[index]]
        return coverage(rules, read_columns(rules, table, rows), len(rows))[min(index, 0)]

    def phrases(self, rule: Rule, most: int | None = None) -> list[Phrase]:
        return [condition.phrase() for condition in rule.conditions[:most]]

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


def read_columns(rules: Sequence[Rule], table: Table, rows: Ints) -> dict[str, Doubles]:
    """Each column once, however many conditions ask for it."""
    variables = {condition.column: condition.variable for rule in rules for condition in rule.conditions}
    return {name: variable.read(table, rows) for name, variable in variables.items()}


def coverage(rules: Sequence[Rule], values: dict[str, Doubles], row_count: int) -> Bools:
    """[rule, row], with the default rule last."""
    holds = cache(lambda condition: condition.holds(values[condition.column]))
    covered = np.ones((len(rules) + 1, row_count), bool)
    for own, rule in zip(covered, rules, strict=False):
        for condition in rule.conditions:
            own &= holds(condition)
    covered[OTHERWISE] = ~covered[:OTHERWISE].any(axis=0)
    return covered
