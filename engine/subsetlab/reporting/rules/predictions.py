"""A table with the rules' prediction added to each row."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from subsetlab.data.matching import match_columns
from subsetlab.data.table import Table
from subsetlab.io.cells import is_number
from subsetlab.phrases import counted, quoted_list
from subsetlab.reporting.csv_files import as_text, csv_bytes, spelled_rows
from subsetlab.rules.model import OTHERWISE, RuleSet

_ADDED = ("prediction", "confidence", "rule", "rule_text")
_MAX_CONDITIONS = 6
#: Marked as text already, or a telephone number: nothing that a spreadsheet could run.
_HARMLESS = re.compile(r"'.*|[+-][\d ()./-]*", re.DOTALL)


@dataclass(frozen=True)
class Predicted:
    csv: bytes
    summary: str
    notices: tuple[str, ...]


def predict_table(rules: RuleSet, table: Table) -> Predicted:
    """The table's own cells come out as the file spelled them, if it was opened with `keep_cells`."""
    matched = match_columns(table, rules.inputs)
    decisions = rules.predict(matched, np.arange(table.row_count))
    labels = list(map(_kept, rules.classes))
    reasons = {
        index: ("otherwise" if index == OTHERWISE else index + 1, rules.text(rule, most=_MAX_CONDITIONS))
        for index, rule in rules.indexed.items()
    }
    header, own_rows = _own_cells(table)
    added = free_names(_ADDED, table.names)
    rows = (
        (*own, labels[winner], f"{confidence:.4f}", *reasons[decider])
        for own, winner, decider, confidence in zip(own_rows, *(each.tolist() for each in decisions), strict=True)
    )

    notices = list(matched.notices)
    if renamed := [name for name in added if name not in _ADDED]:
        notices.append(f"The table has columns of the usual names, so the new ones include {quoted_list(renamed)}.")
    if rules.columns and (blind := int(np.isnan(matched.values).all(axis=0).sum())):
        notices.append(f"In {counted(blind, 'row')}, every column that the rules read is blank.")
    counts = np.bincount(decisions.classes, minlength=len(labels))
    commonest = [index for index in np.argsort(-counts, kind="stable").tolist() if counts[index]]
    tally = ", ".join(f"{counts[index]:,} {rules.classes[index]}" for index in commonest[:6])
    summary = f"Predicted {rules.target} for {counted(table.row_count, 'row')}: {tally}{', …' * (len(commonest) > 6)}."
    return Predicted(csv_bytes([*map(_kept, header), *added], rows), summary, tuple(notices))


def free_names(wanted: Sequence[str], taken: Iterable[str]) -> list[str]:
    """The wanted names, numbered where a table has them already."""
    folded, names = {name.casefold() for name in taken}, []
    for stem in wanted:
        name, number = stem, 1
        while name in folded:
            number += 1
            name = f"{stem}_{number}"
        names.append(name)
    return names


def _own_cells(table: Table) -> tuple[Sequence[str], Iterator[tuple[str, ...]]]:
    if table.cells is None:
        return table.names, spelled_rows(table, list(range(len(table.names))))
    columns = (
        [_kept(cell) if cell[:1] in "=@+-\t\r" else cell for cell in column] for column in table.cells.to_numpy().T
    )
    return list(table.cells.columns), zip(*columns, strict=True)


def _kept(cell: str) -> str:
    """As it is, unless a spreadsheet would run it."""
    return cell if _HARMLESS.fullmatch(cell) or is_number(cell) else as_text(cell)
