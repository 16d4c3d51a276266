"""Reading the target column: as a number, as classes, or cut into classes."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from subsetlab.arrays import Doubles, Ints
from subsetlab.data.options import Options
from subsetlab.data.table import Table, number_in_order
from subsetlab.data.target.grades import grade_order
from subsetlab.data.target.task import (
    CLASSES,
    NUMBER,
    guess_task,
    is_measurement,
    named_like_a_quantity,
    named_like_classes,
    why_not_classes,
)
from subsetlab.errors import InputError
from subsetlab.findings import Change, Finding, FixableInputError
from subsetlab.io.cells import is_number
from subsetlab.phrases import amount, counted, quoted_list
from subsetlab.roles import Kind
from subsetlab.targets.bins import bin_indices, bin_names, quantile_cuts
from subsetlab.targets.quantity import Quantity

_TINY_CLASS = 5
# A number is refused with fewer rows than the first, and pointed out with fewer than the second.
_FEWEST_ROWS, _FEW_ROWS = 5, 20
# Sums of squares of larger values would overflow.
_LARGEST = 1e100

#: The fields of `Options` that describe the target, at their defaults.
UNDECIDED: dict[str, Any] = {"task": None, "bins": 0, "cuts": (), "class_names": ()}
AS_NUMBER = Change("Predict a number", options=UNDECIDED | {"task": NUMBER})
AS_CLASSES = Change("Predict classes", options=UNDECIDED | {"task": CLASSES})
_NO_BINS = Change("No bins", options=UNDECIDED)
_NO_NAMES = Change("No names", options={"class_names": ()})


def cut_into(count: int) -> Change:
    return Change(f"{count} classes", options=UNDECIDED | {"bins": count})


USUAL_BINS = (2, 3, 4, 5)
_BINNINGS = tuple(map(cut_into, USUAL_BINS))


@dataclass(frozen=True)
class TargetColumn:
    task: str
    #: The rows that have a value, and each one's index in `classes`. A number has none, and its labels are 0.
    rows: Ints
    labels: Ints
    classes: tuple[str, ...] = ()
    cuts: tuple[float, ...] = ()
    ordered: bool = False
    findings: list[Finding] = field(default_factory=list)


def read_target(table: Table, index: int, options: Options, sorted_classes: bool = False) -> TargetColumn:
    """With `sorted_classes`, grade words are not put in the order of their scale."""
    name, rows = table.names[index], np.flatnonzero(~np.isnan(table.values[index]))
    if table.distinct[index] < 2:
        raise InputError(f"The target '{name}' {why_not_classes(table, index)}.")
    if options.cuts_target:
        read = _cut(table, index, rows, options)
    elif (options.task or guess_task(table, index)) == NUMBER:
        read = _number(table, index, rows)
    else:
        read = _classes(table, index, rows, sorted_classes)

    findings = [] if options.task or options.cuts_target else _assumption(table, index, read.task)
    findings += read.findings
    if unlabelled := table.row_count - len(rows):
        findings.append(Finding(f"Left out {counted(unlabelled, 'row')} with a blank '{name}'."))
    sizes = zip(read.classes, np.bincount(read.labels), strict=False)
    if tiny := [label for label, size in sizes if size < _TINY_CLASS]:
        text = f"Fewer than {_TINY_CLASS} rows, too few for a reliable score, in class {quoted_list(tiny)}."
        findings.append(Finding(text))
    return replace(read, findings=findings)


def _assumption(table: Table, index: int, task: str) -> list[Finding]:
    """Says which task was guessed, where the other is plausible too."""
    name, count = table.names[index], int(table.distinct[index])
    if index in table.categories or is_measurement(table, index):
        return []
    if task == NUMBER and not (named_like_a_quantity(name) or why_not_classes(table, index)):
        text = f"'{name}' is taken as a number, though its {count} values could be classes (--task classes)."
        return [Finding(text, (AS_CLASSES,))]
    if task == CLASSES and count > 3 and not named_like_classes(name):
        text = f"'{name}' is taken as {count} classes, though it could be a number (--task number)."
        return [Finding(text, (AS_NUMBER,))]
    return []


def _classes(table: Table, index: int, rows: Ints, sorted_classes: bool) -> TargetColumn:
    name, numeric = table.names[index], index not in table.categories
    if problem := why_not_classes(table, index):
        if numeric and table.distinct[index] > 2:
            text = f"The target '{name}' {problem}. Predict it as a number (--task number), or cut it (--bins)."
            raise FixableInputError(text, AS_NUMBER, *_BINNINGS)
        raise FixableInputError(f"The target '{name}' {problem}.", *_retyping(table, index))
    distinct, labels = number_in_order(table.values[index, rows])
    classes = tuple(table.spell(index, value) for value in distinct)
    if numeric or (order := grade_order(classes)) is None or (sorted_classes and order != sorted(order)):
        return TargetColumn(CLASSES, rows, labels, classes, ordered=numeric and len(classes) > 2)
    return TargetColumn(CLASSES, rows, np.argsort(order)[labels], tuple(classes[each] for each in order), ordered=True)


def _retyping(table: Table, index: int) -> list[Change]:
    """An offer to read a column of categories as numbers, if most of them are."""
    cells = table.categories.get(index, ())
    some = cells[:: len(cells) // 100 + 1]
    if sum(map(is_number, some)) <= len(some) / 2:
        return []
    return [Change("Read it as numbers", kinds={table.names[index]: Kind.NUMBER}, options=AS_NUMBER.options)]


def _cut(table: Table, index: int, rows: Ints, options: Options) -> TargetColumn:
    name, values, names = table.names[index], table.values[index, rows], options.class_names
    if index in table.categories:
        raise FixableInputError(
            f"The target '{name}' holds categories, and only numbers can be cut into bins.", _NO_BINS
        )
    if options.task == NUMBER:
        raise FixableInputError(f"'{name}' cannot be both predicted as a number and cut into classes.", AS_NUMBER)
    if len(names) == 1:
        raise FixableInputError(f"'{names[0]}' is the only class name. Give one for each class.", _NO_NAMES)
    cuts = tuple(sorted(set(map(float, options.cuts)))) or quantile_cuts(values, options.bins or len(names))
    ranges, labels = bin_names(cuts), bin_indices(values, cuts)
    if (sizes := np.bincount(labels, minlength=len(ranges))).min() == 0:
        raise FixableInputError(f"No row has a '{name}' of {ranges[sizes.argmin()]}. Choose other cuts.", *_BINNINGS)
    text = f"'{name}' is cut into {len(ranges)} classes"
    if names:
        if len(names) != len(ranges):
            raise FixableInputError(f"{text}, but {len(names)} names are given: {quoted_list(names)}.", _NO_NAMES)
        if "" in names or len({each.casefold() for each in names}) < len(names):
            raise FixableInputError(f"Each class needs a name of its own, unlike {quoted_list(names)}.", _NO_NAMES)
        text += ": " + ", ".join(f"{each} ({span})" for each, span in zip(names, ranges, strict=True))
    return TargetColumn(
        CLASSES, rows, labels, names or ranges, cuts, len(ranges) > 2, [Finding(f"{text}.", (_NO_BINS,))]
    )


def _number(table: Table, index: int, rows: Ints) -> TargetColumn:
    name, values = table.names[index], table.values[index, rows]
    if index in table.categories:
        text = f"The target '{name}' holds categories, such as '{table.categories[index][-1]}', and not numbers."
        raise FixableInputError(text, *_retyping(table, index), AS_CLASSES)
    if len(rows) < _FEWEST_ROWS:
        raise InputError(f"The target '{name}' has a value in {len(rows)} rows, and needs at least {_FEWEST_ROWS}.")
    if (largest := np.abs(values).max()) > _LARGEST:
        raise InputError(f"The target '{name}' reaches {largest:g}, and the limit is {_LARGEST:g}.")
    findings, middle = _wild_values(name, values, rows), float(np.median(values))
    if len(rows) < _FEW_ROWS:
        findings.append(Finding(f"Only {len(rows)} rows have a '{name}', too few for a reliable score."))
    elif (others := int((values != middle).sum())) < _TINY_CLASS:
        text = f"'{name}' is {amount(middle)} in all but {counted(others, 'row')}, too few for a reliable score."
        findings.append(Finding(text))
    return TargetColumn(NUMBER, rows, np.zeros(len(rows), np.int64), findings=findings)


def _wild_values(name: str, values: Doubles, rows: Ints) -> list[Finding]:
    target = Quantity.of(values)
    wild = np.flatnonzero(target.wild)
    if len(wild) == 0:
        return []
    wildest = wild[np.argsort(-np.abs(values - target.winsorised)[wild], kind="stable")[:3]]
    listed = ", ".join(f"{amount(values[each])} in row {rows[each] + 1:,}" for each in wildest)
    more = f" and {len(wild) - len(wildest):,} more" if len(wild) > len(wildest) else ""
    low, high = map(amount, target.limits)
    text = f"'{name}' has {counted(len(wild), 'value')} far outside {low} to {high}: {listed}{more}. "
    return [Finding(text + "Such values are pulled in to that range for learning, and count as they are in the score.")]
