"""Fault-tolerant neighbourhood rough sets."""

from typing import Any

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints, Singles
from subsetlab.kernels.compiler import helper, kernel
from subsetlab.kernels.distances import STRIDE, aligned_empty, measure_eight, pack
from subsetlab.kernels.vectors import LANES, bits_less, load, splat, store, trailing_zeros, where_less

# A tolerance for the rounding of a share times a count, far below one row.
_SLACK = 1e-7


@helper
def _within(distance: Any, limit: Any, count: Any) -> Any:
    return where_less(distance, limit, count + splat(1), count)


@helper
def _count(
    packed: Singles, labels: Singles, starts: Ints, limit: Any, numeric: int, size: int, counts: Singles
) -> None:
    for start in range(0, len(labels), LANES):
        for label in range(len(starts) - 1):
            even, odd = splat(0), splat(0)
            for first in range(starts[label], starts[label + 1], STRIDE):
                a, b, c, d, e, f, g, h = measure_eight(packed, labels, splat(-1), start, first, numeric, size)
                even = _within(g, limit, _within(e, limit, _within(c, limit, _within(a, limit, even))))
                odd = _within(h, limit, _within(f, limit, _within(d, limit, _within(b, limit, odd))))
            store(counts, label * len(labels) + start, even + odd)


@kernel
def measure_roughness(
    tiles: Singles, nominal: Bools, labels: Singles, starts: Ints, limit: float, certainty: float, logs: Doubles,
    masks: Bools, counts: Singles, measures: Doubles,
) -> None:  # fmt: skip
    """Fill in each subset's [dependency, entropy], for neighbours whose squared distance is below `limit`.

    Class t has the rows from starts[t], padded to whole strides with the label NaN. `logs` holds log2 of each count.
    `counts` is left with the last subset's [class, row] numbers of neighbours.
    """
    packed, totals = aligned_empty(tiles.size), np.empty(len(labels), np.float32)
    for subset in range(masks.shape[0]):
        numeric, size = pack(tiles, masks, subset, nominal, packed)
        _count(packed, labels, starts, splat(limit), numeric, size, counts)
        for start in range(0, len(labels), LANES):
            total = splat(0)
            for label in range(counts.shape[0]):
                total += load(counts, label * len(labels) + start)
            store(totals, start, total)
        certain, entropy = 0, 0.0
        for label in range(counts.shape[0]):
            lower, upper, class_entropy = 0, 0, 0.0
            for start in range(0, len(labels), LANES):
                near = bits_less(splat(0), load(counts, label * len(labels) + start))
                near &= bits_less(splat(-1), load(labels, start))
                while near:
                    row, near = start + trailing_zeros(near), near & (near - 1)
                    count, neighbours = np.float64(counts[label, row]), np.float64(totals[row])
                    lower += (labels[row] == label) & (count >= certainty * neighbours - _SLACK)
                    upper += bool(count > (1.0 - certainty) * neighbours + _SLACK)
                    class_entropy += count / neighbours * (logs[int(neighbours)] - logs[int(count)])
            certain += lower
            entropy += np.log2(2.0 - (lower / upper if upper else 0.0)) * class_entropy
        measures[subset, 0], measures[subset, 1] = certain / (len(logs) - 1), entropy
