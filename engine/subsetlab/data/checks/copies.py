"""Columns that repeat another column, or leak the target."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from subsetlab.arrays import Doubles, Ints
from subsetlab.data.table import Table
from subsetlab.targets.sampling import stratified_sample

# A check screens every column on a few rows, and then tests the remaining columns on many.
SCREEN_ROWS = 64
TEST_ROWS = 5000
FEWEST_ROWS = 20
# A column leaks the target if, sorted by it, the class changes at most this share as often as by chance.
_NEARLY_PERFECT = 0.1
_MIN_EXPECTED_CHANGES = 15


def find_duplicates(table: Table, columns: Ints) -> dict[int, int]:
    """The earlier column that each duplicate repeats: exactly, or as categories under other labels."""
    if table.row_count < FEWEST_ROWS:  # in so few rows, columns agree by chance
        return {}
    numeric = table.levels[columns] == 0
    # Unlike a matrix product, einsum rounds every column alike.
    sums = np.einsum("ij,j->i", table.values, np.sqrt(np.arange(2.0, table.row_count + 2)))
    sums = np.where(np.isnan(sums), table.blanks * table.row_count + table.distinct, sums)[columns]
    candidates = columns[numeric][pd.Index(sums[numeric]).duplicated(keep=False)]
    originals = dict(_repeats(table, candidates, lambda values: values + 0.0))

    if not numeric.all():
        # Where neighbouring rows differ does not depend on the labels.
        head = table.values[:, :: max(1, table.row_count // SCREEN_ROWS)][columns, :SCREEN_ROWS]
        steps = head[:, 1:] != head[:, :-1]
        patterns = (steps << np.arange(steps.shape[1])).sum(axis=1) ^ table.distinct[columns]
        alike = pd.Index(patterns).duplicated(keep=False) & np.isin(patterns, patterns[~numeric])
        alike &= table.distinct[columns] <= table.row_count / 2
        for index, first in _repeats(table, columns[alike], lambda values: pd.factorize(values)[0]):
            if table.levels[index] or table.levels[first]:  # between numbers it is a rescaling, which rules can tell
                originals[index] = first
    return {index: originals.get(first, first) for index, first in originals.items()}


def _repeats(table: Table, candidates: Ints, form: Callable[[Doubles], np.ndarray]) -> Iterator[tuple[int, int]]:
    """Each candidate whose `form` an earlier one has, with that one."""
    firsts: dict[bytes, int] = {}
    for index in candidates.tolist():
        first = firsts.setdefault(form(table.values[index]).tobytes(), index)
        if first != index:
            yield index, first


def find_target_copies(table: Table, columns: Ints, rows: Ints, labels: Ints, class_count: int) -> list[int]:
    """Columns that relabel the target one to one. A column that merely predicts it well is not a copy."""
    if len(rows) < FEWEST_ROWS:
        return []
    candidates = columns[table.distinct[columns] == class_count]
    head, alike = table.values[np.ix_(candidates, rows[:SCREEN_ROWS])], np.diff(labels[:SCREEN_ROWS]) == 0
    contradicted = np.where(alike, np.abs(np.diff(head)) > 0, np.diff(head) == 0).any(axis=1)
    copies = []
    for column in candidates[~contradicted].tolist():
        values = table.values[column, rows]
        filled = ~np.isnan(values)
        translation = np.full(class_count, np.nan)
        translation[labels[filled]] = values[filled]
        if filled.mean() > 0.5 and (translation[labels[filled]] == values[filled]).all():
            copies.append(column)
    return copies


def find_near_copies(table: Table, columns: Ints, rows: Ints, labels: Ints, class_count: int) -> list[int]:
    """Columns that alone tell the class almost without error: by their values, or by where they are blank."""
    generator = np.random.default_rng(0)
    sampled = generator.permutation(stratified_sample(labels, TEST_ROWS, generator, protect_rare=True))
    rows, labels = rows[sampled], labels[sampled]
    if _expected_changes(labels) < _MIN_EXPECTED_CHANGES:
        return []
    few = stratified_sample(labels, max(SCREEN_ROWS, 8 * class_count), generator, protect_rare=True)
    promising = _runs_ratio(table.values[np.ix_(columns, rows[few])], labels[few]) <= 0.5
    candidates = columns[promising | (table.levels[columns] > 8)]  # the screen has too few rows of each
    return candidates[_runs_ratio(table.values[np.ix_(candidates, rows)], labels) <= _NEARLY_PERFECT].tolist()


def _expected_changes(labels: Ints) -> float:
    return float(len(labels) - (np.bincount(labels) ** 2).sum() / len(labels))


def _runs_ratio(values: Doubles, labels: Ints) -> Doubles:
    """A runs test: class changes along each sorted column, over those expected by chance. Rows must be shuffled."""
    along = labels.astype(np.int16)[np.argsort(np.where(np.isnan(values), np.inf, values), axis=1)]
    excess = (along[:, 1:] != along[:, :-1]).sum(axis=1) - (np.count_nonzero(np.bincount(labels)) - 1)
    return excess / _expected_changes(labels)
