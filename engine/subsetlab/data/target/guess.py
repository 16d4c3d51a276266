"""Which column to predict, when the user does not say."""

from collections.abc import Set
from string import digits

import numpy as np

from subsetlab.data.table import Table
from subsetlab.data.target.task import (
    CLASSES,
    FEW_VALUES,
    NUMBER,
    is_measurement,
    named_like_a_quantity,
    why_not_classes,
)
from subsetlab.errors import InputError
from subsetlab.io.names import TARGET_NAMES


class TargetNeeded(InputError):
    """The table is readable, but the user must say what to predict."""


def guess_target(table: Table, unfit: Set[int], task: str | None) -> int:
    """What the file declares, else a column named like a target, else the last, else the last that could be one."""
    if table.origin.target is not None:
        return table.origin.target
    if table.origin.lacks_target:
        raise TargetNeeded(f"{table.name} names no class. Choose the target to predict (--target).")

    def holds_classes(index: int) -> bool:
        return task != NUMBER and not is_measurement(table, index) and why_not_classes(table, index) is None

    def holds_a_number(index: int) -> bool:
        return task != CLASSES and index not in table.categories and table.distinct[index] > 1

    backwards = range(len(table.names) - 1, -1, -1)
    sure, likely = ([index for index in backwards if each.fullmatch(table.names[index])] for each in TARGET_NAMES)
    if sure:  # a column that is plainly called the target is the target: if it is unfit, the user is told why
        return sure[0]
    last, classes = backwards[0], [*filter(holds_classes, _like_classes(table, unfit))]
    usable = [index for index in backwards if index not in unfit]
    numbers = [] if task is None and _ends_a_series(table) else [*filter(holds_a_number, usable)]
    candidates = [
        *filter(holds_classes, likely),
        *(index for index in likely if holds_a_number(index) and not _is_coordinate(table, index)),
        *_better_than_last(table, classes, unfit),
        *([last] if last not in unfit and (holds_classes(last) or last in numbers) else []),
        *classes,
        *numbers[:1],
    ]
    if not candidates:
        wanted = {CLASSES: "classes", NUMBER: "a number", None: "classes or a number"}[task]
        raise TargetNeeded(f"No column of {table.name} looks like {wanted}. Choose the target to predict (--target).")
    return candidates[0]


def _like_classes(table: Table, unfit: Set[int]) -> list[int]:
    """From the last column. Words come before numbers, and few classes before many."""
    few_values = np.flatnonzero((table.distinct > 1) & (table.distinct <= FEW_VALUES)).tolist()
    columns = sorted({*table.categories, *few_values} - unfit, reverse=True)
    return sorted(columns, key=lambda index: (table.distinct[index] > FEW_VALUES, index not in table.categories))


def _is_coordinate(table: Table, index: int) -> bool:
    return table.names[index] in ("y", "Y") and table.names[index - 1] in ("x", "X")


def _better_than_last(table: Table, classes: list[int], unfit: Set[int]) -> list[int]:
    """The columns of classes that are a likelier target than many numbers in the last column."""
    names, last = table.names, len(table.names) - 1
    if last in table.categories or table.distinct[last] <= FEW_VALUES or named_like_a_quantity(names[last]):
        return []
    first = next((index for index in range(last) if index not in unfit), None)
    if table.origin.options.header_row == 0:  # the UCI sets have their classes last, or else first
        codes_last = not is_measurement(table, last)
        return [first] if first in classes and (first in table.categories or not codes_last) else []
    return classes if classes == [first] and is_measurement(table, last) else []


def _ends_a_series(table: Table) -> bool:
    """Whether the last column is one more of a numbered series, such as gene_500 after gene_499."""
    if len(table.names) < 2 or table.origin.options.header_row == 0:
        return False
    before, last = table.names[-2:]
    return last[-1] in digits and before[-1] in digits and last.rstrip(digits) == before.rstrip(digits)
