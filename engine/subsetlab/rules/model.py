"""A fuzzy rule set as plain data, in the user's column names and units."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from subsetlab.arrays import Doubles, Ints
from subsetlab.data.table import Table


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
        place = table.find(self.column)
        factors = [self.memberships.get(category, 1.0) for category in table.categories[place]]
        return np.log([*factors, 1.0])[table.codes(place, rows)]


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
class Rule:
    label: str
    terms: tuple[NumberTerm | CategoryTerm, ...]
    #: The share of the table's rows that this rule decides, and how many of those it gets right (None if none).
    covers: float = 0.0
    right: float | None = None


@dataclass(frozen=True)
class RuleSet:
    """A rule fires with the product of its terms, a class scores the sum of its rules, and the highest score wins.

    A blank, or a category that training never saw, leaves its term out of the product.
    """

    target: str
    classes: tuple[str, ...]
    rules: tuple[Rule, ...]
    numbers: Mapping[str, NumberColumn]

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(term.column for term in self.rules[0].terms)

    def number_terms(self, place: int) -> list[NumberTerm]:
        """Every rule's term on one column; none if it is nominal."""
        return [term for rule in self.rules if isinstance(term := rule.terms[place], NumberTerm)]

    def category_terms(self, place: int) -> list[CategoryTerm]:
        return [term for rule in self.rules if isinstance(term := rule.terms[place], CategoryTerm)]

    def decide(self, table: Table, rows: Ints) -> tuple[Ints, Ints]:
        """For each row, the winning class and that class's strongest rule."""
        firing = np.zeros((len(self.rules), len(rows)))
        for logs, rule in zip(firing, self.rules, strict=True):
            for term in rule.terms:
                logs += term.log_factor(table, rows)
        owners = np.array([self.classes.index(rule.label) for rule in self.rules])
        scores = np.full((len(self.classes), len(rows)), -np.inf)
        for logs, owner in zip(firing, owners, strict=True):
            scores[owner] = np.logaddexp(scores[owner], logs)
        winners = scores.argmax(axis=0)
        return winners, np.where(owners[:, None] == winners, firing, -np.inf).argmax(axis=0)
