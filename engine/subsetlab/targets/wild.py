"""Wild values: a few that lie beyond a wide gap from all the others, as a mistyped cell does."""

from typing import NamedTuple

import numpy as np

from subsetlab.arrays import Doubles, Ints

_WILD_ROWS = 3
#: The tail is measured against the quartile on its side.
_QUARTILES = np.array([0.25, 0.75])
_SIDES = np.array([-1, 1])[:, None]


class GapRule(NamedTuple):
    #: At most this share of the rows, or three, are wild at each end.
    share: float
    #: The gap is a multiple of the range of the other values. A long tail has wide gaps of its own, so the multiple is
    #: how many times further than the quartile the tail reaches from the median, within these bounds.
    least_gap: float
    most_gap: float
    #: The count may pass the share by this many standard deviations, so that samples of one table agree.
    leeway: float = 0.0

    def limits(self, ordered: Doubles) -> Doubles:
        """The [column, 2] lowest and highest values that are not wild, and infinity at an end that has no wild value.

        `ordered` is [column, row], sorted with the blanks last.
        """
        limits, rows = np.tile([-np.inf, np.inf], (len(ordered), 1)), ordered.shape[1]
        filled = np.full(len(ordered), rows)
        if (with_blanks := np.isnan(ordered[:, -1])).any():
            filled[with_blanks] -= np.isnan(ordered[with_blanks]).sum(axis=1)
        columns, count = np.arange(len(ordered)), self._most_wild(filled)
        low, high = ordered[columns, count], ordered[columns, filled - 1 - count]
        with np.errstate(all="ignore"):
            tails = np.maximum(low - ordered[:, 0], ordered[columns, filled - 1] - high)
            if (suspect := tails > self.least_gap * (high - low)).any():
                limits[suspect] = self._before_gaps(ordered[suspect], filled[suspect])
        return limits

    def _most_wild(self, rows: Ints) -> Ints:
        most = self.share * rows + self.leeway * np.sqrt(self.share * rows)
        return np.minimum(np.maximum(most.astype(np.int64), _WILD_ROWS), rows // 10)

    def _before_gaps(self, ordered: Doubles, filled: Ints) -> Doubles:
        """Rows at the median count as one, or in a column of mostly zeros every other value would be wild."""
        columns, last = np.arange(len(ordered))[:, None], filled[:, None] - 1
        median = ordered[columns, last // 2]
        count = self._most_wild(filled - (ordered == median).sum(axis=1) + 1)[:, None]
        # [column, side, step], from the innermost value that could not be wild to the end.
        steps = np.minimum(np.arange(count.max() + 2), count)[:, None]
        tails = ordered[columns[:, None], np.hstack([count, last - count])[:, :, None] + _SIDES * steps]
        inner, quartiles = tails[:, :, :-1], ordered[columns, (last * _QUARTILES).round().astype(np.int64)]
        lengths = np.abs(inner - median[:, None]) / np.abs(quartiles - median)[:, :, None]
        ranges = np.abs(inner - tails[:, ::-1, :1])
        multiples = np.fmax(np.fmin(lengths, self.most_gap), self.least_gap)
        beyond = (np.abs(np.diff(tails)) > multiples * ranges) & (ranges[:, :, :1] > 0)
        found = np.take_along_axis(inner, beyond.argmax(axis=2)[:, :, None], 2)[:, :, 0]
        return np.where(beyond.any(axis=2), found, [-np.inf, np.inf])


#: One far value of a target decides a squared error, even if it is honest.
WILD_TARGETS = GapRule(0.02, 1.5, 1.5, leeway=3.0)
#: `kernels.columns` has a quick test for columns without wild values, which must not be stricter than this.
WILD_INPUTS = GapRule(0.05, 3.0, 200.0)
