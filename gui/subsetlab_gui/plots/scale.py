"""Axes in a numeric target's units."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from subsetlab.arrays import Doubles
from subsetlab.targets.quantity import Quantity

# A linear axis is given up when the middle 80% of the values would take less than this share of it.
_LEAST_SHARE = 0.15
# A log scale must span at least this ratio, or it would look linear.
_LEAST_RATIO = 5
# With longer texts than this, an axis gets fewer ticks.
_LETTERS_A_TICK = 6
_SUFFIXES = ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k"))


def tick_texts(values: list[float]) -> list[str]:
    """Such as 250k. Values are written in full if all are under 10,000, as years are."""
    large = max(map(abs, values), default=0) >= 10_000

    def text(value: float) -> str:
        unit, suffix = next((each for each in _SUFFIXES if large and each[0] <= abs(value) < 1e15), (1, ""))
        return f"{value / unit + 0.0:.10g}{suffix}".replace("-", "−", value < 0)

    return [text(value) for value in values]


@dataclass(frozen=True)
class Scale:
    """Linear, or for a long tail the inverse hyperbolic sine: a log scale that also takes zero and negative values."""

    low: float
    high: float
    #: The scale is about linear within this distance of zero. 0 makes it linear throughout.
    linear_within: float = 0.0

    @classmethod
    def fitting(cls, values: Doubles) -> Self:
        """It spans all but the wild values."""
        values = Quantity.of(values).winsorised
        low, bottom, top, high = np.quantile(values, [0, 0.1, 0.9, 1]).tolist()
        if low == high:
            return cls(low - (abs(low) or 1) / 2, high + (abs(high) or 1) / 2)
        if top - bottom >= _LEAST_SHARE * (high - low):
            return cls(low, high)
        small = float(np.quantile(np.abs(values[values != 0]), 0.1 if low >= 0 else 0.5))
        return cls(low, high, small if max(-low, high) > _LEAST_RATIO * small else 0.0)

    @property
    def note(self) -> str:
        return " (log scale)" if self.linear_within else ""

    @property
    def span(self) -> tuple[float, float]:
        return float(self.position(self.low)), float(self.position(self.high))

    def position(self, values: ArrayLike) -> Any:
        """Values beyond the scale sit at its ends."""
        values = np.clip(np.asarray(values), self.low, self.high)
        return np.arcsinh(values / self.linear_within) if self.linear_within else values

    def holds(self, values: Doubles) -> Any:
        return (self.low <= values) & (values <= self.high)

    def ticks(self, most: int = 6) -> list[tuple[float, str]]:
        values = self._log_ticks(most) if self.linear_within else []
        values = values if len(values) > 1 else self._even_ticks(most)
        texts = tick_texts(values)
        stride = -(-sum(map(len, texts)) // (_LETTERS_A_TICK * most))
        return list(zip(self.position(values).tolist(), texts, strict=True))[::stride]

    def _even_ticks(self, most: int) -> list[float]:
        least = (self.high - self.low) / most
        step = next(each for each in 10 ** np.floor(np.log10(least)) * np.array([1, 2, 5, 10]) if each >= least)
        return (step * np.arange(np.ceil(self.low / step), np.floor(self.high / step) + 1)).tolist()

    def _log_ticks(self, most: int) -> list[float]:
        first, last = np.floor(np.log10([self.linear_within, max(-self.low, self.high)]))
        values: list[float] = []
        for multiples, stride in (((1, 2, 5), 1), ((1, 3), 1), *(((1,), stride) for stride in (1, 2, 3, 6, 12, 50))):
            sizes = np.outer(10 ** np.arange(last, first - 1, -stride), multiples).ravel()
            sizes = sizes[sizes >= self.linear_within * (1 if self.low > 0 else stride)]
            candidates = np.sort([*-sizes, 0, *sizes])
            if len(values := candidates[self.holds(candidates)].tolist()) <= most + 1:
                break
        return values
