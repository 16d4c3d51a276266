"""A target that is a number: a price, a duration or a count."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.targets.base import SupervisedTarget
from subsetlab.targets.bins import bin_indices, bin_names, quantile_cuts
from subsetlab.targets.wild import WILD_TARGETS

_BANDS, _FEWEST_ROWS_A_BAND = 5, 10
# Tails are compressed from this many mean absolute deviations off the median.
_LINEAR_REACH = 3.0


@dataclass(frozen=True, eq=False, kw_only=True)
class Quantity(SupervisedTarget):
    """The strata are quantile bands. Models return one value for each row, in the target's units."""

    kind = "number"
    verdict_metric = "rank"

    cuts: tuple[float, ...]
    #: The lowest and highest values that are not wild.
    limits: tuple[float, float]
    #: The median and the reach of the compression, then the mean and deviation of the compressed values.
    compression: tuple[float, float, float, float]

    @classmethod
    def of(cls, values: Doubles) -> Self:
        ordered = np.sort(values)
        bands = int(np.clip(len(values) // _FEWEST_ROWS_A_BAND, 2, _BANDS))
        cuts = quantile_cuts(ordered, bands) if ordered[0] < ordered[-1] else ()
        low, high = WILD_TARGETS.limits(ordered[None])[0].clip(ordered[0], ordered[-1]).tolist()
        limits, median = (low, high), float(np.median(ordered))
        offsets = np.clip(ordered, *limits) - median
        reach = _LINEAR_REACH * float(np.abs(offsets).mean()) or 1.0
        compressed = np.arcsinh(offsets / reach)
        compression = median, reach, float(compressed.mean()), float(compressed.std()) or 1.0
        return cls(values, bin_names(cuts) if cuts else ("all",), cuts=cuts, limits=limits, compression=compression)

    def refitted(self) -> Self:
        return replace(self.of(self.values), balanced=self.balanced)

    def with_limits_of(self, rows: Bools) -> Self:
        """With limits that take in these rows too, but for values that are wild even among them."""
        low, high = self.of(self.values[rows]).limits
        return replace(self, limits=(min(low, self.limits[0]), max(high, self.limits[1])))

    @cached_property
    def strata(self) -> Ints:
        return bin_indices(self.values, self.cuts)

    @cached_property
    def winsorised(self) -> Doubles:
        """What models learn from, since one mistyped value would outweigh all the others."""
        return np.clip(self.values, *self.limits)

    @property
    def wild(self) -> Bools:
        return self.values != self.winsorised

    @cached_property
    def standardised(self) -> Doubles:
        """Z-scores with long tails compressed by the inverse hyperbolic sine, so that no few rows steer a search."""
        median, reach, mean, deviation = self.compression
        return (np.arcsinh((self.winsorised - median) / reach) - mean) / deviation

    @property
    def default_metric(self) -> str:
        return "rank" if self.wild.any() else "r2"

    @property
    def prior(self) -> Doubles:
        return np.array(np.median(self.values))

    def decide(self, outputs: Doubles) -> Doubles:
        return outputs
