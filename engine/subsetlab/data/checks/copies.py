"""Columns that repeat another column, or give the target away."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.data.table import Table
from subsetlab.targets.sampling import stratified_sample

# A check first looks at this many rows of every column, and then closely at the few columns that are left.
_GLANCE = 64
_CLOSE_LOOK = 5000
_FEWEST_ROWS = 20
# A column gives the target away if, sorted by it, the class changes at most this share as often as by chance.
_NEARLY_PERFECT = 0.1
_FEWEST_CHANCE_CHANGES = 15


def find_duplicates(table: Table, columns: Ints) -> dict[int, int]:
    """The earlier column that each duplicate repeats: exactly, or as categories under other labels."""
    if table.row_count < _FEWEST_ROWS:  # in so few rows, columns agree by chance
        return {}
    numeric = table.levels[columns] == 0
    # Unlike a matrix product, einsum rounds every column alike.
    sums = np.einsum("ij,j->i", table.values, np.sqrt(np.arange(2.0, table.row_count + 2)))
    sums = np.where(np.isnan(sums), table.blanks * table.row_count + table.distinct, sums)[columns]
    originals = dict(_repeats(table, columns[numeric][_shared(sums[numeric])], lambda values: values + 0.0))

    if not numeric.all():
        # Where neighbouring rows differ does not depend on the labels.
        glance = table.values[:, :: max(1, table.row_count // _GLANCE)][columns, :_GLANCE]
        steps = glance[:, 1:] != glance[:, :-1]
        patterns = (steps << np.arange(steps.shape[1])).sum(axis=1) ^ table.distinct[columns]
        suspects = _shared(patterns) & np.isin(patterns, patterns[~numeric])
        suspects &= table.distinct[columns] <= table.row_count / 2
        for index, first in _repeats(table, columns[suspects], lambda values: pd.factorize(values)[0]):
            if table.levels[index] or table.levels[first]:  # between numbers it is a rescaling, which rules can tell
                originals[index] = first
    return {index: originals.get(first, first) for index, first in originals.items()}


def _shared(keys: np.ndarray) -> Bools:
    _, inverse, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return counts[inverse] > 1


def _repeats(table: Table, suspects: Ints, form: Callable[[Doubles], np.ndarray]) -> Iterator[tuple[int, int]]:
    """Each suspect whose `form` an earlier one has, with that one."""
    firsts: dict[bytes, int] = {}
    for index in suspects.tolist():
        first = firsts.setdefault(form(table.values[index]).tobytes(), index)
        if first != index:
            yield index, first


def find_target_copies(table: Table, columns: Ints, rows: Ints, labels: Ints, class_count: int) -> list[int]:
    """Columns that relabel the target one to one. A column that merely predicts it well is not a copy."""
    if len(rows) < _FEWEST_ROWS:
        return []
    suspects = columns[table.distinct[columns] == class_count]
    glance, alike = table.values[np.ix_(suspects, rows[:_GLANCE])], np.diff(labels[:_GLANCE]) == 0
    contradicted = np.where(alike, np.abs(np.diff(glance)) > 0, np.diff(glance) == 0).any(axis=1)
    copies = []
    for column in suspects[~contradicted].tolist():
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
    close = generator.permutation(stratified_sample(labels, _CLOSE_LOOK, generator, protect_rare=True))
    rows, labels = rows[close], labels[close]
    if _chance_changes(labels) < _FEWEST_CHANCE_CHANGES:
        return []
    few = stratified_sample(labels, max(_GLANCE, 8 * class_count), generator, protect_rare=True)
    promising = _disorder(table.values[np.ix_(columns, rows[few])], labels[few]) <= 0.5
    suspects = columns[promising | (table.levels[columns] > 8)]  # a glance has too few rows of each category
    return suspects[_disorder(table.values[np.ix_(suspects, rows)], labels) <= _NEARLY_PERFECT].tolist()


def _chance_changes(labels: Ints) -> float:
    return float(len(labels) - (np.bincount(labels) ** 2).sum() / len(labels))


def _disorder(values: Doubles, labels: Ints) -> Doubles:
    """How often the class changes along each sorted column: 0 at best, and near 1 by chance. Rows must be shuffled."""
    along = labels.astype(np.int16)[np.argsort(np.where(np.isnan(values), np.inf, values), axis=1)]
    needless = (along[:, 1:] != along[:, :-1]).sum(axis=1) - (np.count_nonzero(np.bincount(labels)) - 1)
    return needless / _chance_changes(labels)
