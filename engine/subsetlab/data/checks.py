"""Columns that a search should not see, and rows that must share a fold."""

import re

import numpy as np

from subsetlab.arrays import Ints
from subsetlab.data.table import Table

MOST_CATEGORIES = 1000
_FEW_VALUES = 20
_FEWEST_ROWS_TO_JUDGE = 10

_ID_NAME = re.compile(
    r"(?i:(?:^|[\W_])(?:id|uuid|guid)$|^id[\W_]|^(?:index|no\.?|nr\.?|#|№|unnamed: 0)$"
    r"|^(?:row|record|case|serial|account|customer|client|patient|subject|order|invoice|sample|user)"
    r"[\W_]*(?:id|no\.?|nr\.?|num|number|#)$)|[a-z](?:ID|Id)$"
)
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
    for place in np.flatnonzero(_counts_rows(table)).tolist():
        reasons[place] = "an ID: it numbers the rows"
    for place, name in enumerate(table.names):
        if _ID_NAME.search(name) and _could_identify(table, place):
            reasons[place] = ID
    for place, categories in table.categories.items():
        if place not in reasons and (reason := _judge_text(categories, table.row_count - int(table.blanks[place]))):
            reasons[place] = reason
    for place in np.flatnonzero(table.distinct <= 1).tolist():
        constant = "constant, apart from blanks" if table.blanks[place] else "constant"
        reasons[place] = constant if table.distinct[place] else "empty"
    return reasons


def _counts_rows(table: Table) -> np.ndarray:
    counts = (table.distinct == table.row_count) & (table.levels == 0) & (table.row_count >= _FEWEST_ROWS_TO_JUDGE)
    counts &= (table.values[:, 0] == 0) | (table.values[:, 0] == 1)
    counts[counts] = (np.diff(table.values[counts], axis=1) == 1).all(axis=1)
    return counts


def _could_identify(table: Table, place: int) -> bool:
    distinct, filled = table.distinct[place], table.row_count - table.blanks[place]
    return bool((distinct > _FEW_VALUES or distinct == filled) and not np.any(table.values[place] % 1 > 0))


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
    values = table.values[np.ix_(suspects, rows)]
    first_of_class = np.unique(labels, return_index=True)[1]
    return suspects[(values == values[:, first_of_class[labels]]).all(axis=1)].tolist()


def number_groups(values: np.ndarray) -> Ints:
    """Number the values in order of first appearance. Each blank is a group of its own."""
    _, first, inverse = np.unique(values, return_index=True, return_inverse=True, equal_nan=False)
    return np.argsort(np.argsort(first))[inverse]


def find_repeated_records(table: Table, columns: Ints, rows: Ints) -> Ints | None:
    """A group for each distinct record, if some repeat although the columns allow far more records than rows."""
    distinct = table.distinct[columns]
    if distinct.max() == table.row_count or np.log(np.maximum(distinct, 1)).sum() <= np.log(10 * len(rows)):
        return None
    hashes = np.zeros(table.row_count, np.uint64)
    for column in columns:
        hashes ^= (table.values[column] + 0.0).view(np.uint64)  # adding zero turns -0.0 into 0.0
        hashes ^= hashes >> np.uint64(32)
        hashes *= np.uint64(0x9E3779B97F4A7C15)
    groups = number_groups(hashes[rows])
    return groups if groups.max() + 1 < len(rows) else None


def join_groups(first: Ints, second: Ints) -> Ints:
    """Groups in which rows that share either kind of group stay together."""
    from scipy.sparse import coo_array, csgraph  # slow to import, and few tables get here

    nodes = first.max() + second.max() + 2
    links = coo_array((np.ones(len(first), bool), (first, first.max() + 1 + second)), shape=(nodes, nodes))
    return number_groups(csgraph.connected_components(links, directed=False)[1][first])
