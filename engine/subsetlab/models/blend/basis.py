"""The basis functions of an additive model, and the effects that are weighted sums of them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from subsetlab.arrays import Doubles, Ints, Singles
from subsetlab.models.blend.encoding import category_codes

#: The kinds of basis function. Each has a ridge penalty of its own.
SLOPE, BEND, CATEGORY = range(3)
# The outer knots leave out one in this many values, so that a wild cell has no leverage.
_TRIM = 200


@dataclass(frozen=True, eq=False)
class Effect:
    column: int
    #: Of a number, rising. The curve is straight between them, and level beyond. Empty for a category.
    knots: Doubles
    #: [knot or category, output], and last the effect of a blank.
    values: Doubles

    def read(self, values: Singles) -> Doubles:
        """[output, row]"""
        own = values[self.column]
        if not len(self.knots):
            return self.values[category_codes(own, len(self.values) - 1)].T
        curves = [np.interp(own, self.knots, each[:-1]) for each in self.values.T]
        return np.where(np.isnan(own), self.values[-1, :, None], curves)


class Basis(NamedTuple):
    #: With one output for each function.
    effect: Effect
    #: [function, row]
    design: Singles
    kinds: Ints


def number_basis(column: int, values: Singles, knot_count: int) -> Basis | None:
    """A line, a ramp between each two knots, and an indicator of blanks. None if there is no value."""
    known = np.sort(values)
    if not (count := int(np.searchsorted(known, np.inf))):
        return None
    trim = count // _TRIM
    knots = known[trim + np.arange(knot_count) * (count - 1 - 2 * trim) // (knot_count - 1)]
    knots = knots if knots[0] < knots[-1] else known[[0, count - 1]]
    knots = knots[np.append(True, knots[1:] > knots[:-1])]
    ramps = len(knots) - 1 if len(knots) > 2 else 0
    lows, highs = np.append(knots[0], knots[:ramps])[:, None], np.append(knots[-1], knots[1 : ramps + 1])[:, None]
    # The knots go through the same arithmetic as the rows, and give the functions' values there.
    both = (np.append(values, knots).clip(lows, highs) - lows) / np.maximum(highs - lows, np.float32(1e-30))
    blank = np.isnan(both[0])
    filled = both[:, : len(values)] if count == len(values) else both[:, : len(values)][:, ~blank[: len(values)]]
    deviation = filled[0].std() or 1
    both -= filled.mean(axis=1, keepdims=True)
    both[0] /= deviation
    table, kinds = np.vstack([both[:, len(values) :].T, np.zeros(len(both))]), [SLOPE, *[BEND] * ramps]
    if count < len(values):
        both, kinds = np.vstack([np.nan_to_num(both), blank]), [*kinds, CATEGORY]
        table = np.column_stack([table, np.arange(len(table)) == len(knots)])
    return Basis(Effect(column, knots.astype(float), table), both[:, : len(values)], np.array(kinds))


def indicator_basis(column: int, codes: Ints, levels: int) -> Basis:
    counts = np.bincount(codes)
    present = np.flatnonzero(counts)
    table = (np.arange(levels + 1)[:, None] == present) - counts[present] / len(codes)
    design = table.T.astype(np.float32).take(codes, axis=1)
    return Basis(Effect(column, np.zeros(0), table), design, np.full(len(present), CATEGORY))


def encoding_basis(column: int, encodings: list[tuple[Singles, Singles]]) -> Basis:
    """For too many categories: a line in each target encoding, which comes as a lookup and the rows' values."""
    lookups, design = map(np.array, zip(*encodings, strict=True))
    scale = design.std(axis=1, keepdims=True) + np.float32(1e-9)
    effect = Effect(column, np.zeros(0), (lookups / scale).T.astype(float))
    return Basis(effect, design / scale, np.full(len(scale), SLOPE))
