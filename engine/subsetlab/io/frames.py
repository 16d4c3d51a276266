"""Data frames and series of other libraries, such as Polars and pyarrow, as pandas holds them.

They are converted column by column, because Polars' own conversion needs pyarrow.
"""

from typing import Any

import narwhals.stable.v2 as nw
import pandas as pd

from subsetlab.errors import InputError


def is_frame(value: Any) -> bool:
    """By the test that scikit-learn applies before it reads column names."""
    return nw.dependencies.is_into_dataframe(value)


def pandas_frame(frame: Any) -> pd.DataFrame:
    if isinstance(frame, pd.DataFrame):
        return frame
    if not is_frame(frame):
        raise InputError(f"A data frame with its rows in memory is needed, not this {type(frame).__name__}.")
    columns = nw.from_native(frame, eager_only=True).iter_columns()
    return pd.DataFrame({column.name: _converted(column) for column in columns})


def pandas_series(values: Any) -> Any:
    """Anything but a series, such as a list or an array, is returned as it is."""
    if isinstance(values, pd.Series) or not nw.dependencies.is_into_series(values):
        return values
    return _converted(nw.from_native(values, series_only=True))


def _converted(column: nw.Series[Any]) -> pd.Series:
    """NumPy has no categories, time zones or nested values, and no blank among whole numbers or booleans."""
    dtype, name = column.dtype, column.name or None
    if dtype in (nw.Categorical, nw.Enum):
        return pd.Series(column.to_list(), dtype="category", name=name)
    if (dtype.is_integer() or dtype == nw.Boolean) and 0 < column.null_count() < len(column):
        return pd.Series(pd.array(column.to_list()), name=name)
    if (isinstance(dtype, nw.Datetime) and dtype.time_zone) or dtype.is_nested() or dtype in (nw.Int128, nw.UInt128):
        return pd.Series(column.to_list(), name=name)
    return pd.Series(column.to_numpy(), name=name)
