"""The paper's rule model, in which each rule is a fuzzy cluster with a term on every column."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.data.table import Table
from subsetlab.rules.model import Decisions, RuleSet, evidence_of, softmax
from subsetlab.tasks import CancellationToken


@dataclass(frozen=True)
class NumberTerm:
    """Membership exp(-((x - centre) / width)²). A rule's firing is multiplied by that and by `weight`."""

    column: str
    centre: float
    width: float
    weight: float

    def membership(self, values: Doubles) -> Doubles:
        return np.exp(self._log_membership(values))

    def log_factor(self, table: Table, rows: Ints) -> Doubles:
        values = table.values[table.find(self.column), rows]
        return np.where(np.isnan(values), 0.0, np.log(self.weight) + self._log_membership(values))

    def _log_membership(self, values: Doubles) -> Doubles:
        return -(np.clip((values - self.centre) / self.width, -1e100, 1e100) ** 2)


@dataclass(frozen=True)
class CategoryTerm:
    column: str
    memberships: Mapping[str, float]

    def log_factor(self, table: Table, rows: Ints) -> Doubles:
        index = table.find(self.column)
        factors = [self.memberships.get(category, 1.0) for category in table.categories[index]]
        return np.log([*factors, 1.0])[table.codes(index, rows)]


@dataclass(frozen=True)
class NumberColumn:
    """A numeric column on the training rows."""

    name: str
    low: float
    high: float
    mean: float
    deviation: float
    #: Whether it takes no values but `low` and `high`, as a 0/1 flag does.
    two_valued: bool


@dataclass(frozen=True)
class ClusterRule:
    label: str
    terms: tuple[NumberTerm | CategoryTerm, ...]
    #: The share of the table's rows that this rule decides, and how many of those it gets right (None if none).
    covers: float = 0.0
    right: float | None = None


@dataclass(frozen=True)
class ClusterRules(RuleSet):
    """A rule fires with the product of its terms, a class scores the sum of its rules, and the highest score wins.

    A blank, or a category that training never saw, leaves its term out of the product.
    """

    rules: tuple[ClusterRule, ...]
    numbers: Mapping[str, NumberColumn]

    @property
    def inputs(self) -> dict[str, tuple[str, ...] | None]:
        terms = self.rules[0].terms
        return {term.column: tuple(term.memberships) if isinstance(term, CategoryTerm) else None for term in terms}

    def number_terms(self, index: int) -> list[NumberTerm]:
        """Every rule's term on one column; none if it is nominal."""
        return [term for rule in self.rules if isinstance(term := rule.terms[index], NumberTerm)]

    def category_terms(self, index: int) -> list[CategoryTerm]:
        return [term for rule in self.rules if isinstance(term := rule.terms[index], CategoryTerm)]

    def firing(self, table: Table, rows: Ints) -> Doubles:
        """Each rule's share of all the rules' firing."""
        return softmax(self._log_firing(table, rows))

    def _chances(self, table: Table, rows: Ints) -> Doubles:
        return softmax(self._scores(self._log_firing(table, rows)))

    def _predict(self, table: Table, rows: Ints) -> Decisions:
        firing = self._log_firing(table, rows)
        scores = self._scores(firing)
        winners = scores.argmax(axis=0)
        deciders = np.where(self.owners[:, None] == winners, firing, -np.inf).argmax(axis=0)
        return Decisions(winners, deciders, softmax(scores).max(axis=0))

    def covered(self, table: Table, rows: Ints, number: int) -> Bools:
        return self.predict(table, rows).deciders == number

    def with_evidence(self, table: Table, rows: Ints, labels: Ints, token: CancellationToken) -> Self:
        token.checkpoint()
        predicted, deciders = self.decide(table, rows)
        rules = [
            replace(rule, **evidence_of(deciders == number, predicted == labels))
            for number, rule in enumerate(self.rules)
        ]
        return replace(self, rules=tuple(rules))

    def _log_firing(self, table: Table, rows: Ints) -> Doubles:
        firing = np.zeros((len(self.rules), len(rows)))
        for logs, rule in zip(firing, self.rules, strict=True):
            for term in rule.terms:
                logs += term.log_factor(table, rows)
        return firing

    def _scores(self, firing: Doubles) -> Doubles:
        scores = np.full((len(self.classes), firing.shape[1]), -np.inf)
        for logs, owner in zip(firing, self.owners, strict=True):
            scores[owner] = np.logaddexp(scores[owner], logs)
        return scores
