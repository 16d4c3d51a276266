"""Running every check on a table: the target, the inputs, and the rows that belong together."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from subsetlab.arrays import Doubles, Ints
from subsetlab.data.checks import copies, number_copies
from subsetlab.data.checks.groups import find_groups, find_repeats, group_by_column
from subsetlab.data.checks.people import find_people
from subsetlab.data.checks.unusable import ID, MAX_CATEGORIES, find_unusable
from subsetlab.data.checks.wild_cells import wild_cell_findings
from subsetlab.data.codes import FEW_CATEGORIES
from subsetlab.data.options import Options
from subsetlab.data.order import read_times
from subsetlab.data.table import Table
from subsetlab.data.target.column import TargetColumn, read_target
from subsetlab.data.target.guess import guess_target
from subsetlab.data.target.task import NUMBER
from subsetlab.errors import InputError
from subsetlab.findings import Change, Finding, FixableInputError
from subsetlab.io.dates import are_dates
from subsetlab.phrases import quoted_list
from subsetlab.roles import Kind, Role
from subsetlab.targets.classes import Classes
from subsetlab.targets.quantity import Quantity

#: As a target, this asks for none. No column has an empty name.
NO_TARGET = ""
_NOT_INPUTS = {Role.IGNORE: "excluded", Role.GROUP: "the group column", Role.ORDER: "the order column"}
_UNDOING = {Kind.EXACT: "Keep them apart", Kind.CATEGORY: "Read as categories"}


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
    table: Table, target: str | None, roles: Mapping[str, Role], options: Options, keep_target_copies: bool = False,
    sorted_classes: bool = False,
) -> Resolution:  # fmt: skip
    """A `target` of None asks for a guess. `Dataset` explains the switches."""
    names, given = table.names, {table.find(name): role for name, role in roles.items()}
    findings, unusable = table_findings(table), find_unusable(table)
    if target is None:
        wanted = NUMBER if options.cuts_target else options.task
        target = names[guess_target(table, unusable.keys() | given.keys(), wanted)]
        findings.append(Finding(f"The target was guessed to be '{target}'."))
    targets = [] if target == NO_TARGET else [table.find(target)]
    read = TargetColumn("none", np.arange(table.row_count), np.zeros(table.row_count, np.int64))
    for index in targets:
        target, read = names[index], read_target(table, index, options, sorted_classes)
        if index in given:
            raise InputError(f"'{target}' is the target, so it cannot have the role '{given[index].value}'.")
        unusable.pop(index, None)
    findings += read.findings
    rows = read.rows
    if (table.levels > FEW_CATEGORIES).any():
        values = (
            Quantity.of(table.values[targets[0], rows]) if read.task == NUMBER else Classes(read.labels, read.classes)
        )
        usable = np.delete(np.arange(len(names)), [*targets, *unusable])
        unusable |= dict.fromkeys(find_people(table, usable, rows, values), ID)

    reasons = {index: reason for index, reason in unusable.items() if index not in given}
    reasons |= {index: _NOT_INPUTS[role] for index, role in given.items() if role in _NOT_INPUTS}

    def inputs() -> Ints:
        return np.delete(np.arange(len(names)), [*targets, *reasons])

    if compared := bool(targets) and not keep_target_copies:
        found = _target_copies(table, inputs(), targets[0], read)
        reasons |= {index: "a copy of the target" for index in found if index not in given}
    repeated = {index: first for index, first in copies.find_duplicates(table, inputs()).items() if index not in given}
    reasons |= {index: f"a duplicate of '{names[first]}'" for index, first in repeated.items()}
    columns, set_aside = inputs(), {names[index]: reasons[index] for index in sorted(reasons)}
    _check_inputs(table, columns, set_aside)
    leaks = _near_copies(table, columns, targets[0], read) if compared else []
    near_copies = tuple(names[index] for index in leaks)
    findings += [_near_copy_finding(near_copies, target)] if near_copies else []
    findings += wild_cell_findings(table, columns)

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
        grouping.column, grouping.groups, records, [*findings, *grouping.findings, *about_repeats],
        read.task, read.ordered,
    )  # fmt: skip


def table_findings(table: Table) -> list[Finding]:
    """The notices from reading the table, with the change of type that undoes each."""
    undos = {
        original.notice: (Change(_UNDOING[original.undo], kinds={table.names[index]: original.undo}),)
        for index, original in table.originals.items()
        if original.undo
    }
    return [Finding(notice, undos.get(notice, ())) for notice in table.notices]


def _target_copies(table: Table, columns: Ints, target: int, read: TargetColumn) -> list[int]:
    """A copy of a number that was cut into classes leaks those too."""
    found = []
    if read.task == NUMBER or read.cuts:
        found += number_copies.find_copies(table, columns, read.rows, table.values[target, read.rows])
    if read.classes:
        found += copies.find_target_copies(table, columns, read.rows, read.labels, len(read.classes))
    return found


def _near_copies(table: Table, columns: Ints, target: int, read: TargetColumn) -> list[int]:
    if read.task == NUMBER:
        return number_copies.find_near_copies(table, columns, read.rows, table.values[target, read.rows])
    return copies.find_near_copies(table, columns, read.rows, read.labels, len(read.classes))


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
