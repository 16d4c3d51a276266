"""From a sample's cells to the z-scores and category codes that methods and models take."""

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.data.sample import Prepared, Sample, category_offsets
from subsetlab.kernels.columns import fit_scaling, standardise
from subsetlab.targets.wild import WILD_INPUTS

# A wild cell is put this share of the other values' range beyond them.
_WILD_MARGIN = 0.1
_CELLS_A_SORT = 500_000


class Scaling:
    """Means, deviations, limits and categories, learned from training rows alone."""

    def __init__(self, training: Sample) -> None:
        self._offsets = category_offsets(training.levels[training.columns])
        fitted = _fit(training.values, training.columns, training.rows, self._offsets)
        #: `limits` is [column, 2]: the z-scores at which values are clipped.
        self.means, self.deviations, self.limits, suspect, counts = fitted
        if suspect.any():
            self._pull_in_wild_cells(training, np.flatnonzero(suspect))

        self._seen = counts > 0
        seen_before = category_offsets(self._seen)
        self._levels = np.diff(seen_before[self._offsets])
        first_code = np.repeat(seen_before[self._offsets[:-1]], np.diff(self._offsets))
        self._codes = np.where(self._seen, seen_before[:-1] - first_code, np.nan).astype(np.float32)

        #: The sorted numbers of each column that holds codes.
        self._numbers: dict[int, Doubles] = {}
        for column in np.flatnonzero(np.isin(training.columns, training.coded)).tolist() if training.coded else ():
            values = training.values[training.columns[column], training.rows]
            self._numbers[column] = numbers = np.unique(values[~np.isnan(values)])
            self._levels[column] = len(numbers)

    def _pull_in_wild_cells(self, training: Sample, suspect: Ints) -> None:
        """They go just beyond the other values, where trees and ranks still tell them apart."""
        step = max(1, _CELLS_A_SORT // training.row_count)
        for block in (suspect[start : start + step] for start in range(0, len(suspect), step)):
            ordered = training.values[training.columns[block, None], training.rows]
            ordered.sort(axis=1)
            limits = WILD_INPUTS.limits(ordered)
            if not (found := np.isfinite(limits).any(axis=1)).any():
                continue
            wild, ordered, limits = block[found], ordered[found], limits[found]
            tame = ordered.clip(limits[:, :1], limits[:, 1:])
            limits += _WILD_MARGIN * (np.fmax.reduce(tame, axis=1) - tame[:, 0])[:, None] * [-1, 1]
            values, offsets = ordered.clip(limits[:, :1], limits[:, 1:]), np.zeros(len(wild) + 1, np.int64)
            means, deviations, reach, _, _ = _fit(values, np.arange(len(wild)), np.arange(training.row_count), offsets)
            self.means[wild], self.deviations[wild] = means, deviations
            self.limits[wild] = np.where(np.isfinite(limits), (limits - means[:, None]) / deviations[:, None], reach)

    def seen_categories(self, column: int) -> Ints | Doubles:
        """The table's value for each of a prepared column's codes."""
        if column in self._numbers:
            return self._numbers[column]
        return np.flatnonzero(self._seen[self._offsets[column] : self._offsets[column + 1]])

    def apply(self, sample: Sample) -> Prepared:
        out = np.empty((len(sample.columns), len(sample.rows)), np.float32)
        learned = self._offsets, self.means, self.deviations, self.limits, self._codes
        standardise(sample.values, sample.columns, sample.rows, *learned, out)
        for column, numbers in self._numbers.items():
            values = sample.values[sample.columns[column], sample.rows]
            codes = np.searchsorted(numbers, values)
            out[column] = np.where(np.append(numbers, np.nan)[codes] == values, codes, np.nan)
        return Prepared(sample.target, sample.groups, out, self._levels)


def _fit(values: Doubles, columns: Ints, rows: Ints, offsets: Ints) -> tuple[Doubles, Doubles, Doubles, Bools, Ints]:
    (means, deviations), limits = np.empty((2, len(columns))), np.empty((len(columns), 2))
    fitted = means, deviations, limits, np.empty(len(columns), bool), np.zeros(offsets[-1], np.int64)
    fit_scaling(values, columns, rows, offsets, *fitted)
    return fitted
