"""Per-column statistics and scaling. Values are [column, row]; a blank is NaN; a category is its whole-number code."""

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints, Singles
from subsetlab.kernels.compiler import helper, kernel

#: New values are clipped here at the latest, so that their squares stay finite in float32.
Z_LIMIT = 1e6
#: They are left alone up to at least this many times the training range beyond it.
_LEAST_REACH = 3.0


@helper
def _is_tame_and_sparse(values: Doubles, column: int, rows: Ints, present: int, low: float, high: float) -> bool:
    """Whether it is mostly at its lowest value, with too short a tail for a wild value: a word's count, for example."""
    lowest, second = 0, high
    for row in rows:
        value = values[np.uint64(column), np.uint64(row)]
        lowest += value == low
        second = min(second, value if value > low else high)
    return lowest > 0.75 * present + 1 and high - low < 200 * (second - low)


@kernel
def fit_scaling(
    values: Doubles, columns: Ints, rows: Ints, offsets: Ints, means: Doubles, deviations: Doubles, limits: Doubles,
    suspect: Bools, counts: Ints,
) -> None:  # fmt: skip
    """Mean and deviation of each numeric column, and the count of each category, over `rows`.

    Column k owns counts[offsets[k]:offsets[k + 1]], which is empty if it is numeric. A constant gets deviation 1.
    `limits` is [column, 2]: the z-scores at which new values are clipped. Only a `suspect` column can have wild
    values: few of its values are far from its mean.
    """
    for index in range(len(columns)):
        column, nominal = np.uint64(columns[index]), offsets[index + 1] > offsets[index]
        means[index], deviations[index], suspect[index] = 0.0, 1.0, False
        limits[index, 0], limits[index, 1] = -Z_LIMIT, Z_LIMIT
        present, total, low, high = 0, 0.0, np.inf, -np.inf
        for row in rows:
            value = values[column, np.uint64(row)]  # unsigned indices skip the check for negative ones
            if not np.isnan(value):
                present += 1
                total += value / len(rows)
                low, high = min(low, value), max(high, value)
                if nominal:
                    counts[offsets[index] + int(value)] += 1
        if present == 0 or nominal:
            continue
        if low == high:
            means[index] = low
            continue
        mean = total * (len(rows) / present)
        unit = max(high - mean, mean - low)  # squares in this unit neither overflow nor vanish
        squares, far = 0.0, 0
        for row in rows:
            value = values[column, np.uint64(row)]
            if not np.isnan(value):
                square = ((value - mean) / unit) ** 2
                squares += square
                far += square > 0.25
        deviation = unit * np.sqrt(squares / present)
        means[index], deviations[index] = mean, deviation
        if far <= max(present // 10, 6):
            suspect[index] = not _is_tame_and_sparse(values, columns[index], rows, present, low, high)
        lowest, highest = (low - mean) / deviation, (high - mean) / deviation
        reach = (highest - lowest) * max(unit / deviation, _LEAST_REACH)  # further where the tail is long
        limits[index, 0], limits[index, 1] = max(-Z_LIMIT, lowest - reach), min(Z_LIMIT, highest + reach)


@kernel
def standardise(
    values: Doubles, columns: Ints, rows: Ints, offsets: Ints, means: Doubles, deviations: Doubles, limits: Doubles,
    codes: Singles, out: Singles,
) -> None:  # fmt: skip
    """Clipped z-scores for numbers; for categories, the entry of `codes`."""
    taken = np.empty(len(rows), np.float64)
    for index in range(len(columns)):
        for row in range(len(rows)):
            taken[row] = values[np.uint64(columns[index]), np.uint64(rows[row])]
        if offsets[index + 1] > offsets[index]:
            for row in range(len(rows)):
                out[index, row] = np.nan if np.isnan(taken[row]) else codes[offsets[index] + int(taken[row])]
        else:  # a loop of its own, which can be vectorised. A blank fails both comparisons, and stays.
            mean, deviation, low, high = means[index], deviations[index], limits[index, 0], limits[index, 1]
            for row in range(len(rows)):
                score = (taken[row] - mean) / deviation
                out[index, row] = high if score > high else low if score < low else score


@kernel
def describe_groups(
    values: Singles, offsets: Ints, starts: Ints, rows: Ints, memberships: Doubles,
    sizes: Doubles, centres: Doubles, deviations: Doubles, counts: Doubles,
) -> None:  # fmt: skip
    """Fuzzy statistics of each [column, group]; group g holds rows[starts[g]:starts[g + 1]].

    Centres weigh a row by its squared membership, as c-means does; sizes, deviations and the [category, group]
    counts by its membership. A group that is blank throughout a column gets the whole column's centre and deviation.
    """
    for column in range(values.shape[0]):
        nominal = offsets[column + 1] > offsets[column]
        for group in range(len(starts) - 1):
            size, first, second, weights, weighted_sum = 0.0, 0.0, 0.0, 0.0, 0.0
            for member in range(starts[group], starts[group + 1]):
                value, share = np.float64(values[column, rows[member]]), memberships[member]
                if np.isnan(value):
                    continue
                size += share
                if nominal:
                    counts[offsets[column] + int(value), group] += share
                else:
                    first += share * value
                    second += share * value * value
                    weights += share * share
                    weighted_sum += share * share * value
            centre, variance = 0.0, 1.0
            if weights > 0:
                centre = weighted_sum / weights
                variance = max((second - 2.0 * centre * first) / size + centre * centre, 0.0)
            sizes[column, group], centres[column, group] = size, centre
            deviations[column, group] = np.sqrt(variance)
