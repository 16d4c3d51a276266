"""Which column to predict, and whether it holds classes."""

import re
from collections.abc import Mapping

import numpy as np

from subsetlab.data.table import UNTICKED, Table
from subsetlab.errors import InputError

MOST_CLASSES = 200

# Surest first.
_TARGET_NAMES = (
    re.compile(r"target|class|class[ _]?label|label|класс|类别", re.IGNORECASE),
    re.compile(r"y|outcome|response|diagnosis|species|churn(ed)?|survived|attrition|fraud", re.IGNORECASE),
)


def why_not_classes(table: Table, place: int) -> str | None:
    """Why this column cannot be the target, if it cannot."""
    count, filled = int(table.distinct[place]), table.row_count - int(table.blanks[place])
    values = table.values[place]
    if count == 0:
        return "is empty"
    if count == 1 or table.categories.get(place, (None,))[0] == UNTICKED:
        return f"has only one class ('{table.spell(place, np.nanmax(values))}'), so there is nothing to tell apart"
    if place not in table.categories and count > 10:
        coded = not np.any(values % 1 > 0) and (count <= 20 or np.nanmax(values) - np.nanmin(values) < count)
        if not coded:
            return f"is a measurement with {count:,} different values. Group them into a few classes first"
    if count > MOST_CLASSES:
        return f"has {count:,} classes, and the limit is {MOST_CLASSES}"
    if count > filled / 2:
        return f"has {count:,} different values in {filled:,} rows: too few rows of each class to learn from"
    return None


def guess_target(table: Table, unusable: Mapping[int, str]) -> int:
    """A column named like a target, else the last column, else the last that looks like classes."""
    last = len(table.names) - 1
    named = [
        place for pattern in _TARGET_NAMES for place in range(last, -1, -1) if pattern.fullmatch(table.names[place])
    ]
    few_values = np.flatnonzero((table.distinct > 1) & (table.distinct <= 10)).tolist()
    # Of the columns that only look like classes, words come before numbers, and few classes before many.
    others = sorted({*table.categories, *few_values} - unusable.keys(), reverse=True)
    others.sort(key=lambda place: (table.distinct[place] > 10, place not in table.categories))
    for place in [*named, *([] if last in unusable else [last]), *others]:
        # A column that is plainly called the target is the target: if it is unfit, the user should hear why.
        if _TARGET_NAMES[0].fullmatch(table.names[place]) or why_not_classes(table, place) is None:
            return place
    raise InputError(
        f"No column of {table.name} looks like classes to predict. "
        f"The last, '{table.names[last]}', {why_not_classes(table, last) or 'is ' + unusable[last]}."
    )
