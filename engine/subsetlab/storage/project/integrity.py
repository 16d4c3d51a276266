"""Checks on what a project file holds. Kernels trust their arrays, so a code out of range must never reach one."""

import numpy as np

from subsetlab.data.table import Table
from subsetlab.runs.result import Result
from subsetlab.storage.project.record import ProjectRecord


def check(record: ProjectRecord) -> None:
    """Raises `ValueError`."""
    for table in record.tables:
        _check_table(table)
    for run in record.runs:
        _require(run.state.ended, "a run has not ended")
        for result in filter(None, (run.result, run.found)):
            _check_result(result, record.tables[record.recipes[run.recipe].table])


def _check_table(table: Table) -> None:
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


def _check_result(result: Result, table: Table) -> None:
    history, named = result.history, {*result.selected, *(result.rules.columns if result.rules else ())}
    curves = (history.scores, history.best_fitness, history.mean_fitness, *history.traces.values())
    _require(
        len(history) > 0 and all(curve.shape == (len(history),) for curve in curves), "a curve has the wrong length"
    )
    shape = len(history), len(history.columns)
    _require(history.weights.shape == history.masks.shape == shape, "a search's history has the wrong shape")
    _require(bool(result.selected) and named <= set(table.names), "a result names a column that its table lacks")


def _require(sound: bool, problem: str) -> None:
    if not sound:
        raise ValueError(problem)
