"""Columns that a search should not see."""

import re

import numpy as np

from subsetlab.arrays import Ints
from subsetlab.data.table import Table

MOST_CATEGORIES = 1000
_FEW_VALUES = 20
_FEWEST_SUBJECTS = 5
_FEWEST_ROWS_TO_JUDGE = 10

_ID_NAME = re.compile(
    r"(?i:(?:^|[\W_])(?:id|uuid|guid)$|^id[\W_]"
    r"|^(?:row|record|case|serial|account|customer|client|patient|subject|order|invoice|sample|user)"
    r"[\W_]*(?:id|no\.?|nr\.?|num|number|#)$)|[a-z](?:ID|Id)$"
)
# These may also name a measurement, so they mark an ID only where no value repeats.
_COUNTER_NAME = re.compile(r"index|no\.?|nr\.?|#|№|unnamed: 0", re.IGNORECASE)
_SUBJECT = re.compile(r"patient|subject|participant|person|customer|client|user|member|donor|sample", re.IGNORECASE)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{{2,4}}|\d\d?[- ]{_MONTH}[- ]\d{{2,4}}"
    rf"|{_MONTH} \d\d?,? \d{{4}})(?:[T ].*)?",
    re.IGNORECASE,
)

ID = "an ID"


def find_unusable(table: Table) -> dict[int, str]:
    """Why each unusable column is so, by its place."""
    reasons = {}
    # A numeric column needs more than distinct values to be an ID: gene counts are all distinct too.
    for place in _row_counters(table):
        reasons[place] = "an ID: it numbers the rows"
    for place, name in enumerate(table.names):
        counter = _COUNTER_NAME.fullmatch(name) and table.distinct[place] == table.row_count
        if (counter or _ID_NAME.search(name)) and _could_identify(table, place):
            reasons[place] = ID
    for place, categories in table.categories.items():
        if place not in reasons and (reason := _judge_text(categories, table.row_count - int(table.blanks[place]))):
            reasons[place] = reason
    for place in np.flatnonzero(table.distinct <= 1).tolist():
        constant = "constant, apart from blanks" if table.blanks[place] else "constant"
        reasons[place] = constant if table.distinct[place] else "empty"
    return reasons


def names_a_subject(name: str) -> bool:
    """Whether an ID's name speaks of a person or a specimen, and not of a category such as a store."""
    return _SUBJECT.search(name) is not None


def _row_counters(table: Table) -> list[int]:
    """Columns of distinct whole numbers that rise down the table, mostly by one, or stand first without a name."""
    if table.row_count < _FEWEST_ROWS_TO_JUDGE:
        return []
    suspects = np.flatnonzero((table.distinct == table.row_count) & (table.levels == 0))
    start = table.values[suspects, :_FEWEST_ROWS_TO_JUDGE]
    whole = (start % 1 == 0).all(axis=1)
    rising = suspects[whole & (np.diff(start, axis=1) > 0).all(axis=1)].tolist()
    counters = [
        place for place in rising if (steps := np.diff(table.values[place])).min() > 0 and np.median(steps) <= 2
    ]
    unnamed_first = 0 in suspects[whole] and table.names[0] == "column_1"
    return [*counters, 0] if unnamed_first and np.ptp(table.values[0]) < 10 * table.row_count else counters


def _could_identify(table: Table, place: int) -> bool:
    distinct, filled = table.distinct[place], table.row_count - table.blanks[place]
    enough = _FEWEST_SUBJECTS if names_a_subject(table.names[place]) else _FEW_VALUES + 1
    return bool((distinct >= enough or distinct == filled) and not np.any(table.values[place] % 1 > 0))


def _judge_text(categories: tuple[str, ...], filled: int) -> str | None:
    first = categories[:100]
    if sum(_DATE.fullmatch(category) is not None for category in first) > 0.9 * len(first):
        return "a date"
    if len(categories) > max(_FEW_VALUES, filled / 2) or len(categories) == filled >= _FEWEST_ROWS_TO_JUDGE:
        wordy = np.mean([len(category.split()) for category in first]) > 3
        return "free text" if wordy else "an ID: most rows have a value of their own"
    if len(categories) > MOST_CATEGORIES:
        return f"more than {MOST_CATEGORIES:,} categories"
    return None


def find_target_copies(table: Table, columns: Ints, rows: Ints, labels: Ints, class_count: int) -> list[int]:
    """Columns that relabel the target one to one. A column that merely predicts it well is not a copy."""
    if len(rows) < 2 * _FEWEST_ROWS_TO_JUDGE:
        return []
    suspects = columns[table.distinct[columns] == class_count]
    copies = []
    for column in suspects.tolist():
        values = table.values[column, rows]
        filled = ~np.isnan(values)
        translation = np.full(class_count, np.nan)
        translation[labels[filled]] = values[filled]
        if filled.mean() > 0.5 and (translation[labels[filled]] == values[filled]).all():
            copies.append(column)
    return copies
