"""Which column to predict, and its classes."""

from collections.abc import Set
from dataclasses import dataclass

import numpy as np

from subsetlab.arrays import Ints
from subsetlab.data.table import UNTICKED, Table, number_in_order
from subsetlab.errors import InputError
from subsetlab.findings import Change, Finding, FixableInputError
from subsetlab.io.names import TARGET_NAMES
from subsetlab.phrases import counted, quoted_list
from subsetlab.targets.bins import bin_indices, bin_names, quantile_cuts

MAX_CLASSES = 200
_TINY_CLASS = 5
# A numeric target may have this many values; more if they are whole; more again if they count up from 0 or 1.
_FEW_VALUES, _FEW_WHOLE_VALUES, _MAX_CODES = 10, 20, 50

_BINNINGS = tuple(Change(f"{count} classes", options={"bins": count, "cuts": ()}) for count in (2, 3, 4, 5))
_NO_BINS = Change("No bins", options={"bins": 0, "cuts": ()})


class TargetNeeded(InputError):
    """The table is readable, but the user must say what to predict."""


@dataclass(frozen=True)
class TargetColumn:
    #: The rows that have a label, and each one's index in `classes`.
    rows: Ints
    labels: Ints
    classes: tuple[str, ...]
    cuts: tuple[float, ...]
    findings: list[Finding]


def read_classes(table: Table, index: int, bins: int, cuts: tuple[float, ...]) -> TargetColumn:
    name, rows = table.names[index], np.flatnonzero(~np.isnan(table.values[index]))
    values, findings = table.values[index, rows], []
    if (bins or cuts) and table.distinct[index] > 1:
        if index in table.categories:
            text = f"The target '{name}' holds categories, and only numbers can be cut into bins."
            raise FixableInputError(text, _NO_BINS)
        cuts = tuple(sorted(set(map(float, cuts)))) or quantile_cuts(values, bins)
        classes, labels = bin_names(cuts), bin_indices(values, cuts)
        if (sizes := np.bincount(labels, minlength=len(classes))).min() == 0:
            text = f"No row has a '{name}' of {classes[sizes.argmin()]}. Choose other cuts."
            raise FixableInputError(text, *_BINNINGS)
        findings.append(Finding(f"'{name}' is cut into {len(classes)} classes.", (_NO_BINS,)))
    elif _is_measurement(table, index):
        classes, labels = (), np.zeros(len(rows), np.int64)
    elif problem := why_not_classes(table, index):
        raise FixableInputError(f"The target '{name}' {problem}.")
    else:
        distinct, labels = number_in_order(values)
        classes = tuple(table.spell(index, value) for value in distinct)
        if index not in table.categories and len(classes) > _FEW_VALUES:
            text = f"Each of the {len(classes)} numbers in '{name}' is a class. If it is a quantity, cut it into bins."
            findings.append(Finding(text, _BINNINGS[:2]))

    if unlabelled := table.row_count - len(rows):
        findings.append(Finding(f"Left out {counted(unlabelled, 'row')} with a blank '{name}'."))
    if tiny := [label for label, count in zip(classes, np.bincount(labels), strict=False) if count < _TINY_CLASS]:
        text = f"Fewer than {_TINY_CLASS} rows, too few for a reliable score, in class {quoted_list(tiny)}."
        findings.append(Finding(text))
    return TargetColumn(rows, labels, classes, cuts, findings)


def _is_measurement(table: Table, index: int) -> bool:
    count, values = int(table.distinct[index]), table.values[index]
    if index in table.categories or count <= _FEW_VALUES:
        return False
    counts_up = count <= _MAX_CODES and np.nanmin(values) >= 0 and np.nanmax(values) <= count
    return bool(np.any(values % 1 > 0)) or not (count <= _FEW_WHOLE_VALUES or counts_up)


def why_not_classes(table: Table, index: int) -> str | None:
    """Why this column cannot be the target as it is, if it cannot."""
    count, filled = int(table.distinct[index]), table.row_count - int(table.blanks[index])
    if count == 0:
        return "is empty"
    if count == 1 or table.categories.get(index, (None,))[0] == UNTICKED:
        only = table.spell(index, np.nanmax(table.values[index]))
        return f"has only one class ('{only}'), so there is nothing to tell apart"
    if _is_measurement(table, index):
        return f"is a measurement with {count:,} different values. Cut it into a few classes (--bins)"
    if count > MAX_CLASSES:
        return f"has {count:,} classes, and the limit is {MAX_CLASSES}"
    if count > filled / 2:
        return f"has {count:,} different values in {filled:,} rows: too few rows of each class to learn from"
    return None


def guess_target(table: Table, unfit: Set[int], binned: bool) -> int:
    """What the file declares, else a column named like a target, else the last, else the last that could be one."""
    if table.origin.target is not None:
        return table.origin.target
    if table.origin.lacks_target:
        raise TargetNeeded(f"{table.name} names no class. Choose the target to predict (--target).")
    last = len(table.names) - 1
    named = [
        index for pattern in TARGET_NAMES for index in range(last, -1, -1) if pattern.fullmatch(table.names[index])
    ]
    few_values = np.flatnonzero((table.distinct > 1) & (table.distinct <= _FEW_VALUES)).tolist()
    # Of the columns that only look like classes, words come before numbers, and few classes before many.
    others = sorted({*table.categories, *few_values} - unfit, reverse=True)
    others.sort(key=lambda index: (table.distinct[index] > _FEW_VALUES, index not in table.categories))
    # Many codes in the last column are a poorer guess than words in the first, which is where the UCI sets put them.
    first = [0] if 0 in table.categories and 0 not in unfit and table.origin.options.header_row == 0 else []
    doubtful = last not in table.categories and table.distinct[last] > _FEW_VALUES and not binned
    for index in [*named, *(first if doubtful else []), *([] if last in unfit else [last]), *others]:
        # A column that is plainly called the target is the target: if it is unfit, the user is told why.
        if binned or TARGET_NAMES[0].fullmatch(table.names[index]) or why_not_classes(table, index) is None:
            return index
    raise TargetNeeded(f"No column of {table.name} looks like classes. Choose the target to predict (--target).")
