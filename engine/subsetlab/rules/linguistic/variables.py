"""Linguistic variables: the columns that the rules read, each with its terms or categories."""

import math
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from subsetlab.arrays import Doubles, Ints
from subsetlab.data.table import Table
from subsetlab.rules.model import Term
from subsetlab.rules.wording import exactly


class Cut(NamedTuple):
    """The crossover from one term to the next: a linear ramp over `at` ± `half_width`."""

    at: float
    half_width: float

    def above(self, values: Doubles) -> Doubles:
        with np.errstate(over="ignore"):
            return np.clip(0.5 + (values - self.at) / (2 * self.half_width), 0, 1)


@dataclass(frozen=True)
class NumberVariable:
    """A fuzzy partition. It is a Ruspini partition, whose memberships add up to 1, where no two ramps overlap."""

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
        """The cuts below and above a range of terms; None where it is open."""
        return self.cuts[first - 1] if first else None, self.cuts[last] if last < len(self.cuts) else None

    def membership(self, values: Doubles, first: int, last: int) -> Doubles:
        below, above = self.bounds(first, last)
        degrees = below.above(values) if below else np.ones_like(values)
        return np.minimum(degrees, 1 - above.above(values)) if above else degrees

    def term(self, index: int) -> Term:
        sides = zip(("in", "out"), self.bounds(index, index), strict=True)
        fades = " and ".join(f"{way} over {exactly(cut.at)} ± {exactly(cut.half_width)}" for way, cut in sides if cut)
        knots = tuple(cut.at + side * cut.half_width for cut in self.cuts for side in (-1, 0, 1))
        membership = partial(self.membership, first=index, last=index)
        ramps = "" if self.two_valued else f"fades {fades}"
        return Term(self.terms[index], membership, knots, span=self.span(index, index), ramps=ramps)

    def core(self, first: int, last: int) -> str:
        """Where a range of terms holds in full. Empty where that is its whole span, or nowhere."""
        below, above = self.bounds(first, last)
        if "about" not in self.span(first, last):
            return ""
        low, high = (below.at + below.half_width if below else None), (above.at - above.half_width if above else None)
        if self.whole:
            low, high = low and math.ceil(low), high and math.floor(high)
        if low is None or high is None:
            return f"from {_tidy(low)}" if low is not None else f"up to {_tidy(high or 0)}"
        return "" if low > high else f"at {_tidy(low)}" if low == high else f"from {_tidy(low)} to {_tidy(high)}"

    def span(self, first: int, last: int) -> str:
        """Where a range of terms holds by more than half, in the column's units."""
        below, above = self.bounds(first, last)
        if self.two_valued:
            at, half_width = self.cuts[0]
            value = at + half_width if below else at - half_width
            return exactly(round(value, 12 - math.floor(math.log10(half_width))))

        def between_wholes(cut: Cut) -> bool:
            return self.whole and cut.at % 1 == 0.5

        def end(cut: Cut, to_whole: float) -> str:
            return exactly(cut.at + to_whole if between_wholes(cut) else cut.at)

        crisp = all(between_wholes(cut) and cut.half_width <= 0.5 for cut in (below, above) if cut)
        about = "" if crisp else "about "
        if below and above:
            low, high = end(below, 0.5), end(above, -0.5)
            return f"{about}{low}" if low == high else f"{about}{low} to {high}"
        if below:
            return f"{about}{end(below, 0.5)} or more" if between_wholes(below) else f"over about {exactly(below.at)}"
        return f"under {about}{end(above, 0.5)}" if above else "any"


def _tidy(number: float) -> str:
    """Without the last digits, which adding two decimals can spoil."""
    return exactly(float(f"{number:.13g}"))


@dataclass(frozen=True)
class CategoryVariable:
    name: str
    #: Those of the training rows.
    categories: tuple[str, ...]

    def read(self, table: Table, rows: Ints) -> Doubles:
        """Indices into `categories`. Any other category is a blank."""
        return table.look_up(self.name, rows, {category: code for code, category in enumerate(self.categories)})


Variable = NumberVariable | CategoryVariable
