"""What scikit-learn hands to an estimator, as the engine's tables and settings."""

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from narwhals.dependencies import is_polars_lazyframe
from pandas.api.types import infer_dtype
from sklearn.base import BaseEstimator
from sklearn.utils import check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from subsetlab.arrays import Doubles
from subsetlab.data.table import Table
from subsetlab.data.target.task import CLASSES, FEW_VALUES, NUMBER, guess_task
from subsetlab.errors import InputError
from subsetlab.io.frames import is_frame, pandas_frame, pandas_series
from subsetlab.io.grid import Grid, by_column

_NUMERIC_KINDS = ("integer", "floating", "mixed-integer-float", "decimal")


def checked_frame(estimator: BaseEstimator, X: Any, fitting: bool) -> pd.DataFrame:
    """A fit notes the columns of `X` on the estimator; later calls must bring the same."""
    if is_frame(X):
        validate_data(estimator, X, reset=fitting, skip_check_array=True)
        return pandas_frame(X)
    if is_polars_lazyframe(X):
        raise InputError("X is a lazy frame. Collect its rows first.")
    fewest = 2 if fitting else 1
    X = validate_data(estimator, X, reset=fitting, dtype=None, ensure_all_finite=False, ensure_min_samples=fewest)
    return pd.DataFrame(X, columns=pd.Index(_numbered(X), dtype="object"), copy=False)


def _numbered(X: np.ndarray) -> list[str]:
    return [f"x{index}" for index in range(X.shape[1])]


def fitted_table(estimator: BaseEstimator, X: Any) -> Table:
    """An array of floats needs neither conversion nor a DataFrame, which take longer than a small fit."""
    if type(X) is np.ndarray and X.dtype.kind == "f" and X.ndim == 2 and min(X.shape) > 1:
        validate_data(estimator, X, skip_check_array=True)
        return Table.from_grid(Grid(_numbered(X), by_column(X)), "X")
    return Table.from_frame(checked_frame(estimator, X, fitting=True), "X")


def labelled_table(estimator: BaseEstimator, X: Any, y: Any, target: str) -> tuple[Table, np.ndarray]:
    """`X` with the labels as its last column, and the labels as they were given."""
    table = fitted_table(estimator, X)
    labels = _target_values(table, y)
    if labels.dtype.kind not in "biu":
        check_classification_targets(labels[~pd.isna(labels)])
    return table.with_labels(target, labels), labels


def numeric_table(estimator: BaseEstimator, X: Any, y: Any, target: str) -> tuple[Table, Doubles]:
    """`X` with the numbers as its last column, and the numbers."""
    table = fitted_table(estimator, X)
    numbers = _as_numbers(_target_values(table, y))
    return table.with_numbers(target, numbers), numbers


def supervised_table(estimator: BaseEstimator, X: Any, y: Any, task: str | None) -> tuple[Table, str]:
    """`X` with `y` as its last column, and the task, which is guessed if it is None."""
    table, y = fitted_table(estimator, X), pandas_series(y)
    values = _target_values(table, y)
    if (task := task or _guess_task(y, values)) == NUMBER:
        return table.with_numbers("y", _as_numbers(values)), task
    return table.with_labels("y", values), task


def _target_values(table: Table, y: Any) -> np.ndarray:
    y = pandas_series(y)
    values = y if type(y) is np.ndarray and y.ndim == 1 and y.dtype.kind == "i" else column_or_1d(y, warn=True)
    if table.row_count != len(values):
        check_consistent_length(table.values.T, values)
    if values.dtype.kind not in "biu":
        known = values[~pd.isna(values)]
        if len(known) == 0 or (known.dtype.kind == "f" and np.isinf(known).any()):
            raise InputError(f"Input y contains {'infinity' if len(known) else 'NaN'}, where a target is needed.")
    return values


def _as_numbers(values: np.ndarray) -> Doubles:
    if (kind := infer_dtype(values)) not in (*_NUMERIC_KINDS, "boolean"):
        raise InputError(f"Input y holds {kind} values, where numbers are needed.")
    numbers = np.where(pd.isna(values), np.nan, values).astype(float)
    if np.isinf(numbers).any():
        raise InputError("Input y contains infinity, where a target is needed.")
    return numbers


def _guess_task(y: Any, values: np.ndarray) -> str:
    """As for a file's target column, but a few whole values are classes, since scikit-learn encodes labels so."""
    if infer_dtype(values) not in _NUMERIC_KINDS or isinstance(getattr(y, "dtype", None), pd.CategoricalDtype):
        return CLASSES
    numbers = _as_numbers(values)
    distinct = np.unique(numbers[~np.isnan(numbers)])
    if np.any(distinct % 1):
        return NUMBER
    if len(distinct) <= min(FEW_VALUES, len(numbers) / 2):
        return CLASSES
    return guess_task(Table.from_grid(Grid([str(getattr(y, "name", None) or "y")], numbers[None].copy()), "y"), 0)


def seed_of(random_state: int | np.random.RandomState | None) -> int:
    if isinstance(random_state, Integral):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31 - 1))
