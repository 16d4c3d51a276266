"""A numeric target's mean across the values of one column. Nothing here is held out."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from subsetlab.arrays import Doubles
from subsetlab.data.dataset import Dataset
from subsetlab.targets.bins import bin_indices, quantile_cuts

_MAX_BANDS, _FEWEST_ROWS_A_BAND = 8, 10
# A column of numbers with no more values than this is not cut into bands.
_FEW_VALUES = 10


@dataclass(frozen=True)
class TargetMeans:
    """A numeric target's mean in each band or category of a column. Its wild values are winsorised."""

    names: tuple[str, ...]
    rows: tuple[int, ...]
    means: tuple[float, ...]
    #: The mean of all rows.
    overall: float


def target_means(dataset: Dataset, name: str) -> TargetMeans:
    """Numbers come in their own order and categories by their mean. The pooled rare categories and blanks are last."""
    table, index, targets = dataset.table, dataset.table.find(name), dataset.sample.quantity.winsorised
    values = table.values[index, dataset.sample.rows]
    filled = ~np.isnan(values)
    distinct, codes, counts = np.unique(values[filled], return_inverse=True, return_counts=True)
    if index in table.categories or index in dataset.sample.coded:
        common = np.argsort(-counts, kind="stable")[: _MAX_BANDS + (len(distinct) == _MAX_BANDS + 1)]
        common = common[np.argsort(-(np.bincount(codes, targets[filled]) / counts)[common], kind="stable")]
        names = [table.spell(index, value) or "blank" for value in distinct[common]]
        names.append(f"{len(distinct) - len(common):,} others")
        bars = np.full(len(distinct), len(common))
        bars[common] = np.arange(len(common))
        codes = bars[codes]
    elif len(distinct) <= _FEW_VALUES:
        names = [_spelled(value) for value in distinct]
    else:
        cuts = quantile_cuts(values[filled], int(np.clip(len(codes) // _FEWEST_ROWS_A_BAND, 2, _MAX_BANDS)))
        names, codes = _band_names(distinct, cuts), bin_indices(values[filled], cuts)
    bars = np.full(len(values), len(names))
    bars[filled], names = codes, [*names, "blank"]
    rows = np.bincount(bars)
    used = np.flatnonzero(rows)
    means = np.bincount(bars, targets)[used] / rows[used]
    return TargetMeans(
        tuple(names[bar] for bar in used), tuple(rows[used].tolist()), tuple(means.tolist()), float(targets.mean())
    )


def _band_names(distinct: Doubles, cuts: Sequence[float]) -> list[str]:
    """By the lowest and highest value in each band."""
    starts = [0, *np.searchsorted(distinct, cuts), len(distinct)]
    ends = [(distinct[start], distinct[end - 1]) for start, end in pairwise(starts)]
    for digits in range(3, 16):
        names = [" to ".join(dict.fromkeys(_spelled(value, digits) for value in pair)) for pair in ends]
        if len({_spelled(low, digits) for low, _ in ends}) == len(ends):
            break
    return names


def _spelled(value: float, digits: int = 15) -> str:
    """Whole numbers are in full, without separators, since they may be years or codes."""
    return f"{value:.0f}" if 10 ** (digits - 1) <= abs(value) < 1e15 else f"{value:.{digits}g}"
