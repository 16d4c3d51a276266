"""A table with the prediction of the model or the rules added to each row."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from subsetlab.arrays import Doubles, Ints
from subsetlab.data.matching import match_columns
from subsetlab.data.table import Table
from subsetlab.io.cells import is_number
from subsetlab.models.predictor import Predictor
from subsetlab.phrases import amount, counted, quoted_list, tally
from subsetlab.reporting.csv_files import as_text, csv_bytes, spelled_rows
from subsetlab.rules.classes import ClassRules
from subsetlab.rules.model import RuleSet
from subsetlab.rules.sugeno.model import NumberRules

_MAX_CONDITIONS = 6
#: Marked as text already, or a telephone number: nothing that a spreadsheet could run.
_HARMLESS = re.compile(r"'.*|[+-][\d ()./-]*", re.DOTALL)


@dataclass(frozen=True)
class Predicted:
    csv: bytes
    summary: str
    notices: tuple[str, ...]


class _Added(NamedTuple):
    """The new columns by name, and what they predict in a few words."""

    columns: dict[str, Iterable[object]]
    outline: str


def predict_table(predictor: Predictor | RuleSet, table: Table) -> Predicted:
    """The table's own cells come out as the file spelled them, if it was opened with `keep_cells`."""
    matched, everywhere = match_columns(table, predictor.inputs), np.arange(table.row_count)
    if isinstance(predictor, Predictor):
        reads, (columns, outline) = "the model reads", _by_model(predictor, matched, everywhere)
    else:
        reads, (columns, outline) = "the rules read", _by_rules(predictor, matched, everywhere)
    header, own_rows = _own_cells(table)
    added = free_names(list(columns), table.names)
    rows = ((*own, *new) for own, *new in zip(own_rows, *columns.values(), strict=True))

    notices = list(matched.notices)
    if renamed := [name for name, wanted in zip(added, columns, strict=True) if name != wanted]:
        notices.append(f"The table has columns of the usual names, so the new ones include {quoted_list(renamed)}.")
    if predictor.inputs and (blind := int(np.isnan(matched.values).all(axis=0).sum())):
        notices.append(f"In {counted(blind, 'row')}, every column that {reads} is blank.")
    summary = f"Predicted {predictor.target} for {counted(table.row_count, 'row')}: {outline}."
    return Predicted(csv_bytes([*map(_kept, header), *added], rows), summary, tuple(notices))


def _by_model(model: Predictor, table: Table, rows: Ints) -> _Added:
    outputs = model.outputs(table, rows)
    return _classes(model.classes, model.decide(outputs), outputs, {}) if model.classes else _numbers(outputs)


def _by_rules(rules: RuleSet, table: Table, rows: Ints) -> _Added:
    if isinstance(rules, NumberRules):
        values, deciders = rules.predict(table, rows)
        columns, outline = _numbers(values)
        return _Added(columns | _reasons(rules, deciders), outline)
    assert isinstance(rules, ClassRules)
    winners, deciders, _ = rules.predict(table, rows)
    return _classes(rules.classes, winners, rules.calibrated(table, rows), _reasons(rules, deciders))


def _reasons(rules: RuleSet, deciders: Ints) -> dict[str, Iterable[object]]:
    numbers = {index: rules.name(index).lower().removeprefix("rule ") for index in rules.indexed}
    texts = {index: rules.text(rule, most=_MAX_CONDITIONS) for index, rule in rules.indexed.items()}
    return {"rule": map(numbers.get, deciders.tolist()), "rule_text": map(texts.get, deciders.tolist())}


def _numbers(values: Doubles) -> _Added:
    low, middle, high = np.quantile(values, [0, 0.5, 1], method="lower").tolist()
    cells = (f"{value + 0.0:.12g}" for value in values.tolist())
    outline = amount(low) if low == high else f"from {amount(low)} to {amount(high)}, with a median of {amount(middle)}"
    return _Added({"prediction": cells}, outline)


def _classes(
    classes: Sequence[str], winners: Ints, probabilities: Doubles, reasons: dict[str, Iterable[object]]
) -> _Added:
    labels, counts = list(map(_kept, classes)), np.bincount(winners, minlength=len(classes))
    commonest = [index for index in np.argsort(-counts, kind="stable").tolist() if counts[index]]
    outline = tally((classes[index], counts[index]) for index in commonest[:6]) + ", …" * (len(commonest) > 6)
    confidence = probabilities[np.arange(len(winners)), winners]
    columns = {"prediction": map(labels.__getitem__, winners.tolist()), "confidence": _decimals(confidence, 4)}
    # The prefix also keeps a class such as "=1+1" from being run as a formula.
    shares = {f"probability_{name}": _decimals(own, 6) for name, own in zip(classes, probabilities.T, strict=True)}
    return _Added({**columns, **reasons, **shares}, outline)


def _decimals(values: Doubles, places: int) -> Iterator[str]:
    return (f"{value:.{places}f}" for value in values)


def free_names(wanted: Sequence[str], taken: Iterable[str]) -> list[str]:
    """The wanted names, numbered where a table has them already."""
    folded, names = {name.casefold() for name in taken}, []
    for stem in wanted:
        name, number = stem, 1
        while name.casefold() in folded:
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
