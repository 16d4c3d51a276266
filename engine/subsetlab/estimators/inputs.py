"""What scikit-learn hands to an estimator, as the engine's tables and settings."""

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from narwhals.dependencies import is_polars_lazyframe
from sklearn.base import BaseEstimator
from sklearn.utils import check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from subsetlab.data.table import Table
from subsetlab.errors import InputError
from subsetlab.io.frames import is_frame, pandas_frame, pandas_series
from subsetlab.io.grid import Grid, by_column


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
    table, y = fitted_table(estimator, X), pandas_series(y)
    labels = y if type(y) is np.ndarray and y.ndim == 1 and y.dtype.kind == "i" else column_or_1d(y, warn=True)
    if table.row_count != len(labels):
        check_consistent_length(table.values.T, labels)
    if labels.dtype.kind not in "biu":
        known = labels[~pd.isna(labels)]
        if len(known) == 0 or (known.dtype.kind == "f" and np.isinf(known).any()):
            raise InputError(f"Input y contains {'infinity' if len(known) else 'NaN'}, where classes are needed.")
        check_classification_targets(known)
    return table.with_labels(target, labels), labels


def seed_of(random_state: int | np.random.RandomState | None) -> int:
    if isinstance(random_state, Integral):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31 - 1))
