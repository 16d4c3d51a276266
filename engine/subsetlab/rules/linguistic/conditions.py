"""The conditions of linguistic rules. Each takes the values that its variable reads."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from subsetlab.arrays import Bools, Doubles
from subsetlab.data.table import UNTICKED
from subsetlab.rules.linguistic.variables import CategoryVariable, NumberVariable, Variable
from subsetlab.rules.wording import Phrase, either, quoted

_MAX_NAMED, _EXAMPLES = 6, 2


@dataclass(frozen=True)
class Condition(ABC):
    variable: Variable

    @property
    def column(self) -> str:
        return self.variable.name

    @abstractmethod
    def degrees(self, values: Doubles) -> Doubles:
        """The degrees of membership, from 0 to 1."""

    @abstractmethod
    def holds(self, values: Doubles) -> Bools:
        """The crisp reading, as the phrase gives it."""

    @abstractmethod
    def phrase(self) -> Phrase: ...


@dataclass(frozen=True)
class InTerms(Condition):
    """A number lies in a range of adjacent terms."""

    variable: NumberVariable
    first: int
    last: int
    #: The degree of a blank: the mean degree of the training rows.
    if_blank: float

    def degrees(self, values: Doubles) -> Doubles:
        return np.where(np.isnan(values), self.if_blank, self.variable.membership(values, self.first, self.last))

    def holds(self, values: Doubles) -> Bools:
        below, above = self.variable.bounds(self.first, self.last)
        if below and above:
            return (below.at <= values) & (values <= above.at)
        return values > below.at if below else values < self.variable.cuts[self.last].at

    def phrase(self) -> Phrase:
        terms, first, last = self.variable.terms, self.first, self.last
        if last - first < 2:
            value = either(list(terms[first : last + 1]))
        elif last - first == len(terms) - 2:
            value = f"not {quoted(terms[0 if first else -1])}"
        elif first == 0 or last == len(terms) - 1:
            value = f"{quoted(terms[first or last])} or {'higher' if first else 'lower'}"
        else:
            value = f"{quoted(terms[first])} to {quoted(terms[last])}"
        detail = self.variable.span(first, last)
        return Phrase(self.column, value, "" if detail.replace(",", "") == value else detail)


@dataclass(frozen=True)
class OneOf(Condition):
    variable: CategoryVariable
    categories: tuple[str, ...]
    if_blank: float

    def degrees(self, values: Doubles) -> Doubles:
        return np.where(np.isnan(values), self.if_blank, self.holds(values))

    def holds(self, values: Doubles) -> Bools:
        return np.isin(values, self._codes)

    @cached_property
    def _codes(self) -> Doubles:
        """Found once and through a set, since a condition may list thousands of categories."""
        listed = set(self.categories)
        return np.array([code for code, each in enumerate(self.variable.categories) if each in listed], float)

    def phrase(self) -> Phrase:
        names = ["blank" if each == UNTICKED else each for each in self.categories]
        if len(names) <= _MAX_NAMED:
            return Phrase(self.column, either(names))
        examples = ", ".join(map(quoted, names[:_EXAMPLES]))
        return Phrase(self.column, f"one of {len(names):,} values", f"{examples}, …", tuple(names))


class IsBlank(Condition):
    def degrees(self, values: Doubles) -> Doubles:
        return self.holds(values).astype(float)

    def holds(self, values: Doubles) -> Bools:
        return np.isnan(values)

    def phrase(self) -> Phrase:
        return Phrase(self.column, "blank")
