"""Integrity checks on what a project file holds. Each returns what it is given, or raises `ValueError`.

Kernels trust their arrays, so an index out of range must never reach one.
"""

import numpy as np

from subsetlab.data.checks.resolution import Resolution
from subsetlab.data.table import Table
from subsetlab.evaluation.held_out import HeldOut
from subsetlab.models import MODELS
from subsetlab.runs.result import Result
from subsetlab.targets.metrics import METRICS
from subsetlab.targets.metrics.base import Metric
from subsetlab.targets.predictions import Predictions
from subsetlab.targets.quantity import Quantity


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
    if found.task == Quantity.kind:
        index = table.find(found.target)
        numeric = index not in table.categories and np.isfinite(table.values[index, found.rows]).all()
        _require(bool(numeric), "a data set's target is not a number")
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
    _require(
        not result.model or {*result.model.inputs} <= {*result.selected}, "a model reads other columns than its run's"
    )
    if held_out := result.held_out:
        compared = result.evidence.models if result.evidence else ()
        _require(not result.evidence or bool(compared), "a result's evidence names no model")
        _require({each.model for each in compared} | {held_out.model} <= set(MODELS), "a result names an unknown model")
        _check_held_out(held_out, result.metric)
    return result


def _check_held_out(held_out: HeldOut, aimed_for: Metric) -> None:
    is_number, confusion, usual = Quantity.kind in aimed_for.targets, held_out.confusion, held_out.without_wild
    needed = {aimed_for.id, held_out.verdict_metric, *(("r2", "mae") if is_number else ())}
    for scores in (held_out.scores, *([usual.scores] if usual else [])):
        _require(needed <= set(scores) <= set(METRICS), "a result's metrics are missing or unknown")
    size = len(confusion.classes) if confusion else 0
    fits = is_number if confusion is None else np.shape(confusion.counts) == (size, size)
    _require(fits, "a confusion matrix has the wrong shape")
    if held_out.predictions is not None:
        _check_predictions(held_out.predictions, size)


def _check_predictions(kept: Predictions, class_count: int) -> None:
    """`class_count` is 0 for a number."""
    rows, values = sum(kept.fold_sizes), (kept.actual, kept.predicted)
    by_row = [each for each in (kept.rows, *values, kept.groups) if each is not None]
    outputs = kept.outputs is None or kept.outputs.shape == ((rows, class_count) if class_count else (rows,))
    fits = rows > 0 and outputs and all(each.shape == (rows,) for each in by_row)
    _require(fits, "the held-out predictions have the wrong shape")
    for each in values:
        known = np.isin(each, np.arange(class_count)) if class_count else np.isfinite(each)
        _require(bool(known.all()), "a held-out prediction does not fit its target")


def check_index(index: int) -> int:
    """Python would count a negative one from the end."""
    _require(index >= 0, "an index is negative")
    return index


def _require(holds: bool, problem: str) -> None:
    if not holds:
        raise ValueError(problem)
