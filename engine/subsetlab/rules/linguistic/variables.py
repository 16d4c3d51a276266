"""The columns of linguistic rules with their terms, and the conditions that can be put to them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.data.table import Table


class Cut(NamedTuple):
    """One term gives way to the next in a straight line, from `at - reach` to `at + reach`."""

    at: float
    reach: float

    def above(self, values: Doubles) -> Doubles:
        with np.errstate(over="ignore"):
            return np.clip(0.5 + (values - self.at) / (2 * self.reach), 0, 1)


@dataclass(frozen=True)
class NumberVariable:
    name: str
    #: From low to high, with a cut between each two.
    terms: tuple[str, ...]
    cuts: tuple[Cut, ...]
    #: What the training rows held: whole numbers only; no values but the two ends of the one cut.
    whole: bool = False
    two_valued: bool = False

    def read(self, table: Table, rows: Ints) -> Doubles:
        return table.values[table.find(self.name), rows]

    def bounds(self, first: int, last: int) -> tuple[Cut | None, Cut | None]:
        """The cuts below and above a run of terms; None where it is open."""
        return self.cuts[first - 1] if first else None, self.cuts[last] if last < len(self.cuts) else None

    def membership(self, values: Doubles, first: int, last: int) -> Doubles:
        below, above = self.bounds(first, last)
        degrees = below.above(values) if below else np.ones_like(values)
        return np.minimum(degrees, 1 - above.above(values)) if above else degrees


@dataclass(frozen=True)
class CategoryVariable:
    name: str
    #: Those of the training rows.
    categories: tuple[str, ...]

    def read(self, table: Table, rows: Ints) -> Doubles:
        """Places in `categories`. Any other category is a blank."""
        index, known = table.find(self.name), {category: code for code, category in enumerate(self.categories)}
        codes = [known.get(category, np.nan) for category in table.categories[index]]
        return np.array([*codes, np.nan])[table.codes(index, rows)]


Variable = NumberVariable | CategoryVariable


@dataclass(frozen=True)
class InTerms:
    """A number lies in a run of adjacent terms."""

    variable: NumberVariable
    first: int
    last: int
    #: How well a blank meets this: as well as the training rows did on average.
    if_blank: float

    def degrees(self, values: Doubles) -> Doubles:
        return np.where(np.isnan(values), self.if_blank, self.variable.membership(values, self.first, self.last))

    def holds(self, values: Doubles) -> Bools:
        """As the words say: under, over, or from one number to another."""
        below, above = self.variable.bounds(self.first, self.last)
        if below and above:
            return (below.at <= values) & (values <= above.at)
        return values > below.at if below else values < self.variable.cuts[self.last].at


@dataclass(frozen=True)
class OneOf:
    variable: CategoryVariable
    categories: tuple[str, ...]
    if_blank: float

    def degrees(self, values: Doubles) -> Doubles:
        return np.where(np.isnan(values), self.if_blank, self.holds(values))

    def holds(self, values: Doubles) -> Bools:
        return np.logical_or.reduce([values == self.variable.categories.index(each) for each in self.categories])


@dataclass(frozen=True)
class IsBlank:
    variable: Variable

    def degrees(self, values: Doubles) -> Doubles:
        return self.holds(values).astype(float)

    def holds(self, values: Doubles) -> Bools:
        return np.isnan(values)


Condition = InTerms | OneOf | IsBlank
