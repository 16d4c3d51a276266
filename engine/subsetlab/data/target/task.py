"""Whether a column of numbers is a quantity or class codes."""

import re

import numpy as np

from subsetlab.arrays import Doubles
from subsetlab.data.table import UNTICKED, Table

CLASSES, NUMBER = TASKS = ("classes", "number")
MAX_CLASSES = 200
FEW_VALUES = 10
# Class codes may have this many values if they are whole, and more if they count up from 0 or 1.
_FEW_WHOLE_VALUES, _MAX_CODES = 20, 50
# Of counts, the highest holds at most the first share of the rows, and the two highest the second,
# unless the frequencies halve at each step.
_HIGHEST_SHARE, _TWO_HIGHEST_SHARE = 0.05, 0.1
# The frequencies' variance over their mean, which is about 1 for even codes, and the autocorrelation of their logs.
_LEAST_DISPERSION, _LEAST_AUTOCORRELATION = 3.0, 0.45

_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SURE_CLASS_WORDS = {"class", "label"}
_CLASS_WORDS = {
    *_SURE_CLASS_WORDS, "band", "category", "cluster", "code", "diagnosis", "digit", "grade", "group", "id", "letter",
    "level", "range", "rating", "segment", "species", "stage", "status", "tier", "type",
}  # fmt: skip
_QUANTITY_WORDS = {
    "age", "amount", "charges", "cnt", "cost", "count", "days", "duration", "hours", "income", "minutes", "months",
    "nights", "price", "qty", "quantity", "revenue", "salary", "sales", "seconds", "total", "weeks", "years",
}  # fmt: skip


def words_of(name: str) -> set[str]:
    return set(map(str.lower, _WORDS.findall(name)))


def named_like_classes(name: str) -> bool:
    return bool(words_of(name) & _CLASS_WORDS)


def named_like_a_quantity(name: str) -> bool:
    return bool(words_of(name) & _QUANTITY_WORDS) and not named_like_classes(name)


def is_measurement(table: Table, index: int) -> bool:
    """Whether it has too many different numbers to be class codes."""
    count, values = int(table.distinct[index]), table.values[index]
    if index in table.categories or count <= FEW_VALUES:
        return False
    most = MAX_CLASSES if words_of(table.names[index]) & _SURE_CLASS_WORDS else _MAX_CODES
    counts_up = count <= most and np.nanmin(values) >= 0 and np.nanmax(values) <= count
    return bool(np.any(values % 1 > 0)) or not (count <= _FEW_WHOLE_VALUES or counts_up)


def guess_task(table: Table, index: int) -> str:
    name, count = table.names[index], int(table.distinct[index])
    if index in table.categories or count <= 2:
        return CLASSES
    if is_measurement(table, index):
        return NUMBER
    if named_like_classes(name):
        return CLASSES
    values = table.values[index][~np.isnan(table.values[index])]
    scattered = count > FEW_VALUES and (values.min() < 0 or values.max() > 1.5 * count)
    unlike_codes = scattered or np.any(values % 1 > 0) or count > len(values) / 2
    shaped = _tapers(values, count) or _has_smooth_frequencies(values)
    return NUMBER if named_like_a_quantity(name) or unlike_codes or shaped else CLASSES


def _has_smooth_frequencies(values: Doubles) -> bool:
    """Whether many values are unevenly common, but each about as common as the next. Those of codes are unrelated."""
    counts = np.unique(values, return_counts=True)[1]
    if len(counts) <= FEW_VALUES or counts.var() <= _LEAST_DISPERSION * counts.mean():
        return False
    logs = np.log(counts[:-1])  # the highest value may stand for all above it too
    deviations = logs - logs.mean()
    return bool(deviations[1:] @ deviations[:-1] > _LEAST_AUTOCORRELATION * (deviations @ deviations))


def _tapers(values: Doubles, count: int) -> bool:
    """Whether whole numbers grow ever rarer above the commonest, as counts do. Codes are about even, or irregular."""
    low, high = values.min(), values.max()
    # A few values that do not start at 0 or 1, or that run from 1 to 5, are more likely a rating.
    if count <= FEW_VALUES and not ((low == 0 and high >= 3) or (low == 1 and high > 5)):
        return False
    # Long ranges are taken in bands, since round numbers are reported more often than their neighbours.
    sizes = np.bincount(((values - low) // np.ceil((high - low + 1) / FEW_VALUES)).astype(np.int64))
    tail = sizes[1 + sizes[1:].argmax() :]  # extra zeros make a peak of their own
    lowest = np.minimum.accumulate(tail)
    falls = (tail <= 1.5 * lowest + 3 * np.sqrt(lowest + 1)).all()
    thin = sizes[-2:].sum() <= _TWO_HIGHEST_SHARE * len(values) or (2 * sizes[-2:] <= sizes[-3:-1]).all()
    return bool(falls and thin and sizes[-2] <= sizes.max() / 2 and sizes[-1] <= _HIGHEST_SHARE * len(values))


def why_not_classes(table: Table, index: int) -> str | None:
    """Why this column's values cannot each be a class, if they cannot."""
    count, filled = int(table.distinct[index]), table.row_count - int(table.blanks[index])
    if count == 0:
        return "is empty"
    if count == 1 or table.categories.get(index, (None,))[0] == UNTICKED:
        only = table.spell(index, np.nanmax(table.values[index]))
        noun = "class" if index in table.categories else "value"
        return f"has only one {noun} ('{only}'), so there is nothing to predict"
    if count > MAX_CLASSES:
        return f"has {count:,} classes, and the limit is {MAX_CLASSES}"
    if count > filled / 2:
        return f"has {count:,} different values in {filled:,} rows: too few rows of each class to learn from"
    return None
