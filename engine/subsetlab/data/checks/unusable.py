"""Columns that a search should not see."""

import re

import numpy as np

from subsetlab.data.table import Table
from subsetlab.io.dates import DATE, EARLIEST_DATE_NUMBER, are_date_numbers, are_dates

MAX_CATEGORIES = 100_000
_FEW_VALUES = 20
_FEWEST_SUBJECTS, _FEW_SUBJECTS = 5, 9
_FEWEST_ROWS = 10

_ID_NAME = re.compile(
    r"(?i:(?:^|[\W_])(?:id|uuid|guid)$|^id[\W_]"
    r"|^(?:row|record|case|serial|account|customer|client|patient|subject|order|invoice|sample|user)"
    r"[\W_]*(?:id|no\.?|nr\.?|num|number|#)$)|[a-z](?:ID|Id)$"
)
# These may also name a measurement, so they mark an ID only where no value repeats.
_COUNTER_NAME = re.compile(r"index|no\.?|nr\.?|#|№|unnamed: 0", re.IGNORECASE)
_SUBJECTS = {"patient", "subject", "participant", "person", "customer", "client", "user", "member", "donor", "sample"}
_PERSON_NAME = re.compile(
    rf"(?:^(?:first|last|full|sur|nick)?[\W_]*name|e?-?mail(?:[\W_]*address)?|phone|mobile|login|{'|'.join(sorted(_SUBJECTS))}"
    r"|employee|student|author|speaker|owner|buyer|guest|player|applicant|contact|account|household)"
    r"(?:[\W_]*(?:name|code|key|ref|no|number))?$",
    re.IGNORECASE,
)
# Only names that start with "id" or end like this are worth the patterns above, which are slow on a wide table.
_ID_ENDINGS = ("id", "no", "nr", ".", "num", "number", "#", "№", "index", ": 0")

ID = "an ID"


def find_unusable(table: Table) -> dict[int, str]:
    """Why each unusable column is so, by its index."""
    reasons = {}
    # A numeric column needs more than distinct values to be an ID: gene counts are all distinct too.
    if _starts_with_case_numbers(table):
        reasons[0] = ID
    for index in _row_counters(table):
        reasons[index] = "an ID: it numbers the rows"
    for index, name in enumerate(map(str.lower, table.names)):
        if not name.endswith(_ID_ENDINGS) and not name.startswith("id"):
            continue
        counter = _COUNTER_NAME.fullmatch(name) and table.distinct[index] == table.row_count
        if (counter or _ID_NAME.search(table.names[index])) and _could_identify(table, index):
            reasons[index] = ID
    for index, name in enumerate(map(str.lower, table.names)):
        if name in _SUBJECTS and _could_identify(table, index) and _has_many_small_groups(table, index):
            reasons.setdefault(index, ID)
    for index in np.flatnonzero(np.fmax.reduce(table.values[:, :20], axis=1) >= EARLIEST_DATE_NUMBER).tolist():
        if index not in table.categories and are_date_numbers(table.names[index], table.values[index]):
            reasons[index] = DATE
    for index, categories in table.categories.items():
        if index not in reasons and (reason := _text_problem(categories, table.row_count - int(table.blanks[index]))):
            reasons[index] = reason
    for index in np.flatnonzero(table.distinct <= 1).tolist():
        constant = "constant, apart from blanks" if table.blanks[index] else "constant"
        reasons[index] = constant if table.distinct[index] else "empty"
    return reasons | dict(table.origin.set_aside)


def names_a_subject(name: str) -> bool:
    """Whether an ID's name speaks of a person or a specimen, and not of a category such as a store."""
    return any(word in name.lower() for word in _SUBJECTS)


def names_a_person(name: str) -> bool:
    """As `email` and `customer_name` do, and `customer_zip` and `product_name` do not."""
    return bool(_PERSON_NAME.search(name))


def _row_counters(table: Table) -> list[int]:
    """Columns of distinct whole numbers that rise down the table, mostly by one, or stand first without a name."""
    if table.row_count < _FEWEST_ROWS:
        return []
    candidates = np.flatnonzero((table.distinct == table.row_count) & (table.levels == 0))
    if len(candidates) == 0:
        return []
    start = table.values[candidates, :_FEWEST_ROWS]
    whole = (start % 1 == 0).all(axis=1)
    rising = candidates[whole & (np.diff(start, axis=1) > 0).all(axis=1)].tolist()
    counters = [
        index for index in rising if (steps := np.diff(table.values[index])).min() > 0 and np.median(steps) <= 2
    ]
    unnamed_first = 0 in candidates[whole] and table.names[0] == "column_1"
    return [*counters, 0] if unnamed_first and np.ptp(table.values[0]) < 10 * table.row_count else counters


def _starts_with_case_numbers(table: Table) -> bool:
    """Whether a table without names starts with long whole numbers that hardly repeat, unlike its other columns."""
    if table.origin.options.header_row != 0 or table.row_count < _FEWEST_ROWS:
        return False
    start = table.values[:, :200]
    alike = (table.levels == 0) & (table.distinct > 0.9 * table.row_count) & (start % 1 == 0).all(axis=1)
    return bool(alike[0] and np.median(start[0]) >= 10_000 and alike[1:].mean() < 0.1) if len(alike) > 1 else False


def _could_identify(table: Table, index: int) -> bool:
    distinct, filled = table.distinct[index], table.row_count - table.blanks[index]
    enough = _FEWEST_SUBJECTS if names_a_subject(table.names[index]) else _FEW_VALUES + 1
    return bool((distinct >= enough or distinct == filled) and not np.any(table.values[index] % 1 > 0))


def _has_many_small_groups(table: Table, index: int) -> bool:
    """Unlike a school subject, which has few values, or the count of a word, which has one common one."""
    counts = np.unique(table.values[index], return_counts=True, equal_nan=False)[1]
    return bool(table.distinct[index] > _FEW_SUBJECTS and counts.max() <= table.row_count / 5)


def _text_problem(categories: tuple[str, ...], filled: int) -> str | None:
    if are_dates(categories):
        return DATE
    if len(categories) > max(_FEW_VALUES, filled / 2) or len(categories) == filled >= _FEWEST_ROWS:
        wordy = np.mean([len(category.split()) for category in categories[:100]]) > 3
        return "free text" if wordy else "an ID: most rows have a value of their own"
    if len(categories) > MAX_CATEGORIES:
        return f"more than {MAX_CATEGORIES:,} categories"
    return None
