"""The conditions of cluster rules. Their phrases are a summary, and not the model itself."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import Self

import numpy as np

from subsetlab.arrays import Doubles, Ints
from subsetlab.data.table import Table
from subsetlab.rules.wording import Phrase, either, whole_percent

# A centre this many deviations from its column's mean is called low or high.
_NOTABLE = 0.2
_MAX_CATEGORIES = 4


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
class NumberTerm:
    """Gaussian membership exp(-((x - centre) / width)²). A rule's firing is multiplied by that and by `weight`."""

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

    def phrase(self, column: NumberColumn) -> Phrase:
        if column.two_valued:
            high_share = (self.centre - column.low) / (column.high - column.low)
            value, share = (column.high, high_share) if self.centre > column.mean else (column.low, 1 - high_share)
            return Phrase(self.column, f"{value:.15g}", whole_percent(round(share, 5)))
        shift = (self.centre - column.mean) / column.deviation
        word = "low" if shift <= -_NOTABLE else "high" if shift >= _NOTABLE else "medium"
        half_width = self.width * math.sqrt(math.log(2))
        ends = max(self.centre - half_width, column.low), min(self.centre + half_width, column.high)
        centre, low, high = (_rounded(value, half_width) for value in (self.centre, *ends))
        return Phrase(self.column, word, f"about {centre}" if low == high else f"about {centre}, {low} to {high}")


@dataclass(frozen=True)
class CategoryTerm:
    column: str
    memberships: Mapping[str, float]

    def log_factor(self, table: Table, rows: Ints) -> Doubles:
        return np.log(table.look_up(self.column, rows, self.memberships, 1.0))

    def phrase(self, all_terms: list[Self]) -> Phrase:
        """Names the categories that fit this rule at least as well as the average rule. The commonest may not."""
        favouring = [
            (category, share)
            for category, share in sorted(self.memberships.items(), key=lambda item: -item[1])
            if share >= fmean(other.memberships[category] for other in all_terms) - 1e-12
        ]
        if not favouring:
            return Phrase(self.column, "anything", "always blank")
        usual = [(category, share) for category, share in favouring if share >= favouring[0][1] / 4]
        shown = usual[:_MAX_CATEGORIES]
        more = f" or {len(usual) - len(shown)} more" if len(usual) > len(shown) else ""
        value = either([category or "blank" for category, _ in shown]) + more
        return Phrase(self.column, value, ", ".join(whole_percent(share) for _, share in shown))


def _rounded(value: float, scale: float) -> str:
    """`value` to the second significant digit of `scale`."""
    decimals = 1 - math.floor(math.log10(scale))
    rounded = round(value, decimals) + 0.0
    if not -12 < decimals < 8:
        return f"{rounded:.12g}"
    return f"{rounded:.{decimals}f}".rstrip("0").rstrip(".") if decimals > 0 else f"{rounded:.0f}"
