"""Fault-tolerant neighbourhood rough sets."""

from typing import Any

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints, Singles
from subsetlab.kernels.bits import lowest_bit
from subsetlab.kernels.compiler import helper, kernel
from subsetlab.kernels.distances import STRIDE, measure, pack, room_for
from subsetlab.kernels.vectors import LANES, bits_less, load, spread, store, where_less

# Far below one row, and far above the rounding of a share times a count.
_SLACK = 1e-7


@helper
def _within(distance: Any, reach: Any, count: Any) -> Any:
    return where_less(distance, reach, count + spread(1), count)


@helper
def _count(
    packed: Singles, labels: Singles, starts: Ints, reach: Any, numeric: int, size: int, counts: Singles
) -> None:
    for start in range(0, len(labels), LANES):
        for label in range(len(starts) - 1):
            even, odd = spread(0), spread(0)
            for first in range(starts[label], starts[label + 1], STRIDE):
                a, b, c, d, e, f, g, h = measure(packed, labels, spread(-1), start, first, numeric, size)
                even = _within(g, reach, _within(e, reach, _within(c, reach, _within(a, reach, even))))
                odd = _within(h, reach, _within(f, reach, _within(d, reach, _within(b, reach, odd))))
            store(counts, label * len(labels) + start, even + odd)


@kernel
def measure_roughness(
    tiles: Singles, nominal: Bools, labels: Singles, starts: Ints, reach: float, certainty: float, logs: Doubles,
    masks: Bools, counts: Singles, measures: Doubles,
) -> None:  # fmt: skip
    """Fill in each subset's [dependency, entropy], for neighbours whose squared distance is below `reach`.

    Class t has the rows from starts[t], padded to whole strides with the label NaN. `logs` holds log2 of each count.
    `counts` is left with the last subset's [class, row] numbers of neighbours.
    """
    packed, totals = room_for(tiles.size), np.empty(len(labels), np.float32)
    for subset in range(masks.shape[0]):
        numeric, size = pack(tiles, masks, subset, nominal, packed)
        _count(packed, labels, starts, spread(reach), numeric, size, counts)
        for start in range(0, len(labels), LANES):
            total = spread(0)
            for label in range(counts.shape[0]):
                total += load(counts, label * len(labels) + start)
            store(totals, start, total)
        certain, entropy = 0, 0.0
        for label in range(counts.shape[0]):
            lower, upper, disorder = 0, 0, 0.0
            for start in range(0, len(labels), LANES):
                near = bits_less(spread(0), load(counts, label * len(labels) + start))
                near &= bits_less(spread(-1), load(labels, start))
                while near:
                    row, near = start + lowest_bit(near), near & (near - 1)
                    count, everyone = np.float64(counts[label, row]), np.float64(totals[row])
                    lower += (labels[row] == label) & (count >= certainty * everyone - _SLACK)
                    upper += bool(count > (1.0 - certainty) * everyone + _SLACK)
                    disorder += count / everyone * (logs[int(everyone)] - logs[int(count)])
            certain += lower
            entropy += np.log2(2.0 - (lower / upper if upper else 0.0)) * disorder
        measures[subset, 0], measures[subset, 1] = certain / (len(logs) - 1), entropy
