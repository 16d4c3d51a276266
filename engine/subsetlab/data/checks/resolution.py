"""Running every check on a table: the target, the inputs, and the rows that belong together."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from subsetlab.arrays import Doubles, Ints
from subsetlab.data.checks import copies
from subsetlab.data.checks.groups import find_groups, find_repeats, group_by_column
from subsetlab.data.checks.unusable import ID, MAX_CATEGORIES, find_unusable
from subsetlab.data.order import read_times
from subsetlab.data.table import Table
from subsetlab.data.target_column import TargetColumn, guess_target, read_classes
from subsetlab.errors import InputError
from subsetlab.findings import Change, Finding, FixableInputError
from subsetlab.io.dates import are_dates
from subsetlab.phrases import quoted_list
from subsetlab.roles import Kind, Role

#: As a target, this asks for none. No column has an empty name.
NO_TARGET = ""
_NOT_INPUTS = {Role.IGNORE: "excluded", Role.GROUP: "the group column", Role.ORDER: "the order column"}
_UNDOING = {Kind.EXACT: "Keep them apart", Kind.CATEGORY: "Read as categories"}


@dataclass(frozen=True)
class Options:
    #: A numeric target is cut into this many classes of about equal size, or at these values.
    bins: int = 0
    cuts: tuple[float, ...] = ()
    #: Let rows with identical inputs fall into different folds.
    split_repeats: bool = False
    #: How to read 01/02/2024 in the order column. None leaves it to the other dates there.
    day_first: bool | None = None
    #: Whether the target is "classes" or a "number". None asks for a guess.
    task: str | None = None
    #: The user's names for the classes that `bins` or `cuts` make, from the lowest up.
    class_names: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Resolution:
    """What the checks decided. A project stores this, so that its runs do not depend on a later release's checks."""

    target: str
    #: The rows that have a target, and each one's index in `classes`.
    rows: Ints
    labels: Ints
    classes: tuple[str, ...]
    #: Where a numeric target was cut into `classes`; see `bins.bin_indices`.
    cuts: tuple[float, ...]
    #: The inputs.
    columns: Ints
    #: Why each column that is neither an input nor the target is left out.
    set_aside: dict[str, str]
    #: The input that each column repeats which was set aside as a duplicate.
    duplicates: dict[str, str]
    #: Inputs that alone predict the target almost perfectly.
    near_copies: tuple[str, ...]
    #: The column that says which rows came later, if any, and a number from it for each of `rows`.
    order: str | None
    times: Doubles | None
    #: See `Grouping`.
    group: str | None
    groups: Ints | None
    #: A number for each distinct record, where rows repeat. No fold may learn from a copy of a row that tests it.
    records: Ints | None
    #: The notices, each with the changes that undo it.
    findings: list[Finding]
    #: The target's kind. A number has no `classes`, and its `labels` are all 0.
    task: str = "classes"
    #: Whether the classes may be grades, from the lowest to the highest.
    ordered: bool = False


def resolve(
    table: Table, target: str | None, roles: Mapping[str, Role], options: Options, keep_target_copies: bool = False
) -> Resolution:
    """A `target` of None asks for a guess."""
    names, given = table.names, {table.find(name): role for name, role in roles.items()}
    findings, unusable = table_findings(table), find_unusable(table)
    if target is None:
        target = names[guess_target(table, unusable.keys() | given.keys(), bool(options.bins or options.cuts))]
        findings.append(Finding(f"The target was guessed to be '{target}'."))
    targets = [] if target == NO_TARGET else [table.find(target)]
    read = TargetColumn(np.arange(table.row_count), np.zeros(table.row_count, np.int64), (), (), [])
    for index in targets:
        target, read = names[index], read_classes(table, index, options.bins, options.cuts)
        if index in given:
            raise InputError(f"'{target}' is the target, so it cannot have the role '{given[index].value}'.")
        unusable.pop(index, None)
    findings += read.findings
    rows, labelled = read.rows, (read.rows, read.labels, len(read.classes))
    task = "none" if not targets else "classes" if read.classes else "number"

    reasons = {index: reason for index, reason in unusable.items() if index not in given}
    reasons |= {index: _NOT_INPUTS[role] for index, role in given.items() if role in _NOT_INPUTS}

    def inputs() -> Ints:
        return np.delete(np.arange(len(names)), [*targets, *reasons])

    if compared := task == "classes" and not keep_target_copies:
        found = copies.find_target_copies(table, inputs(), *labelled)
        reasons |= {index: "a copy of the target" for index in found if index not in given}
    repeated = {index: first for index, first in copies.find_duplicates(table, inputs()).items() if index not in given}
    reasons |= {index: f"a duplicate of '{names[first]}'" for index, first in repeated.items()}
    columns, set_aside = inputs(), {names[index]: reasons[index] for index in sorted(reasons)}
    _check_inputs(table, columns, set_aside)
    leaks = copies.find_near_copies(table, columns, *labelled) if compared else []
    near_copies = tuple(names[index] for index in leaks)
    findings += [_near_copy_finding(near_copies, target)] if near_copies else []

    order = _only(roles, Role.ORDER)
    times = None if order is None else read_times(table, table.find(order), rows, options.day_first)
    records, about_repeats = find_repeats(table, columns, rows, options.split_repeats)
    if group := _only(roles, Role.GROUP):
        grouping = group_by_column(table, table.find(group), rows)
    else:  # an ID still ties its rows together when it is excluded, but not once the user has made it an input
        ids = [index for index, reason in unusable.items() if reason == ID and index not in columns]
        grouping = find_groups(table, ids, rows, records)
    return Resolution(
        target, rows, read.labels, read.classes, read.cuts, columns, set_aside,
        {names[index]: names[first] for index, first in repeated.items()}, near_copies, order, times,
        grouping.column, grouping.groups, records, [*findings, *grouping.findings, *about_repeats], task,
    )  # fmt: skip


def table_findings(table: Table) -> list[Finding]:
    """The notices from reading the table, with the change of type that undoes each."""
    undos = {
        original.notice: (Change(_UNDOING[original.undo], kinds={table.names[index]: original.undo}),)
        for index, original in table.originals.items()
        if original.undo
    }
    return [Finding(notice, undos.get(notice, ())) for notice in table.notices]


def _check_inputs(table: Table, columns: Ints, set_aside: Mapping[str, str]) -> None:
    if len(columns) == 0:
        why = "; ".join(f"'{name}' is {reason}" for name, reason in list(set_aside.items())[:5])
        raise InputError(f"No column is left to choose from{': ' if why else ''}{why}.")
    widest = columns[np.argmax(table.levels[columns])]
    if table.levels[widest] > MAX_CATEGORIES:
        name, dated = table.names[widest], are_dates(table.categories[widest])
        raise FixableInputError(
            f"'{name}' has {table.levels[widest]:,} categories, and an input may have at most {MAX_CATEGORIES:,}.",
            Change("Set it aside", roles={name: None}),
            *([Change("Read it as days", kinds={name: Kind.NUMBER})] if dated else []),
        )


def _near_copy_finding(names: tuple[str, ...], target: str) -> Finding:
    verb, pronoun = ("alone predicts", "it") if len(names) == 1 else ("each predict", "them")
    text = f"{quoted_list(names, 3)} {verb} '{target}' almost perfectly. "
    text += "If that is known only after the outcome, the score is optimistic."
    return Finding(text, (Change(f"Exclude {pronoun}", roles=dict.fromkeys(names, Role.IGNORE)),), urgent=True)


def _only(roles: Mapping[str, Role], role: Role) -> str | None:
    named = [name for name, given in roles.items() if given is role]
    if len(named) > 1:
        raise InputError(f"Only one column can be the {role.value}, not {quoted_list(named)}.")
    return named[0] if named else None
