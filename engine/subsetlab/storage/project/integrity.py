"""Integrity checks on what a project file holds. Each returns what it is given, or raises `ValueError`.

Kernels trust their arrays, so an index out of range must never reach one.
"""

import numpy as np

from subsetlab.data.checks.resolution import Resolution
from subsetlab.data.table import Table
from subsetlab.models import MODELS
from subsetlab.runs.result import Result
from subsetlab.targets.metrics import METRICS


def check_table(table: Table) -> Table:
    values = table.values
    _require(
        values.ndim == 2 and len(values) == len(set(table.names)) and values.size > 0, "a table has the wrong shape"
    )
    for index, categories in table.categories.items():
        codes = values[index][~np.isnan(values[index])]
        _require(index >= 0 and bool(np.isin(codes, np.arange(len(categories))).all()), "a category is unknown")
    for original in table.originals.values():
        codes = original.text.codes
        fits = codes.shape == (table.row_count,) and -1 <= codes.min() <= codes.max() < len(original.text.cells)
        _require(bool(fits), "a column's text does not fit it")
    return table


def check_resolution(found: Resolution, table: Table) -> Resolution:
    by_row = [each for each in (found.rows, found.labels, found.times, found.groups, found.records) if each is not None]
    _require(all(each.shape == (len(found.rows),) for each in by_row), "a data set has the wrong shape")
    limits = (found.rows, table.row_count), (found.labels, len(found.classes) or 1), (found.columns, len(table.names))
    for indices, end in (*limits, *([] if found.groups is None else [(found.groups, np.inf)])):
        _require(indices.ndim == 1 and 0 <= indices.min() <= indices.max() < end, "a data set does not fit its table")
    _require(not found.target or found.target in table.names, "a data set's target is not in its table")
    return found


def check_result(result: Result, table: Table) -> Result:
    history, named = result.history, {*result.selected, *(result.rules.columns if result.rules else ())}
    curves = (history.scores, history.best_fitness, history.mean_fitness, *history.traces.values())
    _require(
        len(history) > 0 and all(curve.shape == (len(history),) for curve in curves), "a curve has the wrong length"
    )
    shape = len(history), len(history.columns)
    _require(history.weights.shape == history.masks.shape == shape, "a search's history has the wrong shape")
    _require(bool(result.selected) and named <= set(table.names), "a result names a column that its table lacks")
    if held_out := result.held_out:
        compared, size = result.evidence.models if result.evidence else (), len(held_out.confusion.classes)
        needed = {result.metric.id, held_out.verdict_metric}
        _require(needed <= set(held_out.scores) <= set(METRICS), "a result's metrics are missing or unknown")
        _require({each.model for each in compared} | {held_out.model} <= set(MODELS), "a result names an unknown model")
        _require(np.shape(held_out.confusion.counts) == (size, size), "a confusion matrix has the wrong shape")
    return result


def check_index(index: int) -> int:
    """Python would count a negative one from the end."""
    _require(index >= 0, "an index is negative")
    return index


def _require(holds: bool, problem: str) -> None:
    if not holds:
        raise ValueError(problem)
