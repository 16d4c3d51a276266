"""Whole numbers that act as categories, as postcodes do: the target follows the value, and not its size."""

from typing import NamedTuple

import numpy as np

from subsetlab.arrays import Doubles, Ints
from subsetlab.data.checks.unusable import names_a_person
from subsetlab.data.table import Table, number_in_order
from subsetlab.data.target.task import named_like_a_quantity, words_of
from subsetlab.io.cells import LONGEST_WHOLE
from subsetlab.roles import Kind
from subsetlab.targets.base import Target
from subsetlab.targets.quantity import Quantity

#: Up to this many values, as the hours of a day have, a number stays one and a category is learned value by value.
FEW_CATEGORIES = 24
_FEWEST_ROWS, _MAX_ROWS, _MAX_CANDIDATES, _MAX_CLASSES = 100, 100_000, 50, 8
_YEARS = 1800, 2100
_TIME_WORDS = {"year", "month", "week", "day", "hour", "minute"}
_CODE_WORDS = {
    "branch", "category", "city", "code", "county", "district", "item", "postal", "postcode", "product",
    "region", "shop", "sku", "store", "town", "zip", "zipcode",
}  # fmt: skip
# The test's threshold, in standard errors, and the most that one pair of values adds to it, in means by chance.
_CRITICAL, _MOST_A_PAIR = 4.0, 16.0
# Below this share of the target's variance within values, each value has a single outcome.
_NO_VARIATION = 0.005
# A long tail reaches this many times further above the median than the values do below it.
_SKEW = 3.0


class Candidate(NamedTuple):
    """A column that could hold codes, to judge by its own cells."""

    column: int
    named_like_codes: bool


def named_like_codes(name: str) -> bool:
    return bool(words_of(name) & _CODE_WORDS)


def find_candidates(table: Table, columns: Ints) -> tuple[Candidate, ...]:
    """Columns of many whole numbers that repeat. Where there are very many, they are measurements unless named."""
    distinct = table.distinct[columns]
    columns = columns[(distinct > FEW_CATEGORIES) & (2 * distinct <= table.row_count - table.blanks[columns])]
    if table.row_count < _FEWEST_ROWS or len(columns) == 0:
        return ()
    columns = columns[(table.levels[columns] == 0) & ~(table.values[columns, :10] % 1 > 0).any(axis=1)]
    found = []
    for index in columns.tolist():
        name, values = table.names[index], table.values[index]
        if not (named := named_like_codes(name)) and (
            len(columns) > _MAX_CANDIDATES or named_like_a_quantity(name) or words_of(name) & _TIME_WORDS
        ):
            continue
        low, high = np.fmin.reduce(values), np.fmax.reduce(values)
        unfit = max(-low, high) >= LONGEST_WHOLE or (not named and _YEARS[0] <= low and high <= _YEARS[1])
        if not (
            unfit or table.kinds.get(name) is Kind.NUMBER or names_a_person(name) or (values > np.floor(values)).any()
        ):
            found.append(Candidate(index, named))
    return tuple(found)


def find_codes(
    values: Doubles, candidates: tuple[Candidate, ...], rows: Ints, target: Target, groups: Ints | None
) -> tuple[int, ...]:
    """The candidates that act as categories in these rows of the [column, row] values."""
    if not candidates or len(target.stratum_names) < 2:
        return ()
    if len(rows) > _MAX_ROWS:
        some = np.sort(np.random.default_rng(0).choice(len(rows), _MAX_ROWS, replace=False))
        rows, target, groups = rows[some], target.take(some), None if groups is None else groups[some]
    responses = responses_of(target)
    return tuple(
        each.column for each in candidates if _acts_as_codes(values[each.column, rows], responses, groups, each)
    )


def responses_of(target: Target) -> Doubles:
    """[response, row]: the number, or an indicator of each common class."""
    if isinstance(target, Quantity):
        return target.standardised[None]
    common = np.argsort(-np.bincount(target.strata), kind="stable")
    return 1.0 * (target.strata == common[: _MAX_CLASSES if len(common) > 2 else 1, None])


def has_one_outcome_a_value(values: Doubles, responses: Doubles) -> bool:
    """As each subject has whose rows all carry its label."""
    filled = ~np.isnan(values)
    counts, _, variances = _repeated_values(number_in_order(values[filled])[1], responses[:, filled])
    return len(counts) > 0 and _never_varies(variances, responses)


def _never_varies(variances: Doubles, responses: Doubles) -> bool:
    return bool(variances.mean() < _NO_VARIATION * responses.var(axis=1).sum())


def _repeated_values(codes: Ints, responses: Doubles) -> tuple[Ints, Doubles, Doubles]:
    """Of each value with two rows or more, in order: its rows, its [response, value] means and its variance."""
    counts = np.bincount(codes)
    repeated = np.flatnonzero(counts > 1)
    sums, counts = np.array([np.bincount(codes, each) for each in responses])[:, repeated], counts[repeated]
    squares = np.bincount(codes, (responses * responses).sum(axis=0))[repeated]
    return counts, sums / counts, np.maximum(squares - (sums * sums).sum(axis=0) / counts, 0) / (counts - 1)


def _independent_rows(values: Doubles, groups: Ints | None, keep_runs: bool) -> Ints:
    """Rows of one group agree whatever the column means. So does a run of one value, unless the column is sorted."""
    kept = ~np.isnan(values)
    if not keep_runs:
        steps = values[1:] - values[:-1]
        rises, falls = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
        if 10 * min(rises, falls) > rises + falls:
            kept[1:] &= steps != 0
    rows = np.flatnonzero(kept)
    if groups is None or len(rows) == 0:
        return rows
    return rows[np.unique(number_in_order(values[rows])[1] * (groups.max() + 1) + groups[rows], return_index=True)[1]]


def _acts_as_codes(values: Doubles, responses: Doubles, groups: Ints | None, candidate: Candidate) -> bool:
    """Whether neighbouring values differ more than rows of one value do, and by more than they agree.

    The first is von Neumann's test of successive differences, on the means. It ignores a trend, and one or two jumps.
    """
    rows = _independent_rows(values, groups, candidate.named_like_codes)
    if len(rows) < _FEWEST_ROWS:
        return False
    counts, means, variances = _repeated_values(number_in_order(values[rows])[1], responses[:, rows])
    if len(counts) <= FEW_CATEGORIES:
        return False
    weights, errors = 1 / (1 / counts[1:] + 1 / counts[:-1]), variances / counts
    differences = weights * ((means[:, 1:] - means[:, :-1]) ** 2).sum(axis=0)
    by_chance = weights @ (errors[1:] + errors[:-1]) / len(weights)
    # Of the logarithm of the ratio. Successive differences are correlated, and the variances are estimates too.
    standard_error = np.sqrt((3 + 2 * (1 / (counts - 1)).mean()) / len(weights))
    if np.minimum(differences, _MOST_A_PAIR * by_chance).mean() < by_chance * np.exp(_CRITICAL * standard_error):
        return False
    centred = means - ((means[:, 1:] + means[:, :-1]) @ weights / (2 * weights.sum()))[:, None]
    covariance = weights @ (centred[:, 1:] * centred[:, :-1]).sum(axis=0)
    if covariance >= (differences - by_chance).sum() / 2:
        return False
    # With one outcome a value it may number subjects, whose labels a model would only look up.
    return candidate.named_like_codes or not (
        _never_varies(variances, responses) or _is_shaped_like_amounts(values[~np.isnan(values)])
    )


def _is_shaped_like_amounts(values: Doubles) -> bool:
    """Mostly zeros, or a long tail in which the values thin out. Rows that share an odd amount often share a payer."""

    def is_skewed(numbers: Doubles) -> bool:
        low, middle, high = np.quantile(numbers, [0.02, 0.5, 0.98])
        return bool(high - middle > _SKEW * (middle - low))

    return bool(np.mean(values == 0) > 0.5) or (is_skewed(values) and is_skewed(np.unique(values)))
