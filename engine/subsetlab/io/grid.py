"""What every reader makes of a file: columns of numbers, and columns of text that have no type yet."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from subsetlab.arrays import Doubles
from subsetlab.errors import InputError
from subsetlab.io.cells import LONGEST_WHOLE
from subsetlab.io.columns import Text
from subsetlab.io.origin import Origin
from subsetlab.roles import Kind

#: Four gigabytes of values. A small sparse or packed file can describe far more.
MAX_CELLS = 500_000_000
MAX_COLUMNS = 2_000_000
_ROWS_A_BLOCK = 1000


@dataclass(eq=False)
class Grid:
    #: As the file has them: they may be empty or repeated.
    names: list[str]
    #: [column, row]. An empty cell is NaN; a text is its index in the column's `texts`.
    values: Doubles
    texts: dict[int, Sequence[str]] = field(default_factory=dict)
    #: The types that the file declares for columns of text.
    kinds: dict[int, Kind] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    origin: Origin = field(default_factory=Origin)
    #: See `Table.cells`.
    cells: pd.DataFrame | None = None

    @classmethod
    def from_frame(cls, frame: pd.DataFrame) -> "Grid":
        dtypes = frame.dtypes.tolist()
        kinds = np.array([dtype.kind for dtype in dtypes], "U1")
        whole = (kinds == "i") | (kinds == "u")
        numeric = whole | (kinds == "f")
        if numeric.all():
            values = by_column(frame.to_numpy(float, na_value=np.nan))
        else:
            values = np.empty(frame.shape[::-1])
            values[numeric] = frame.iloc[:, numeric].to_numpy(float, na_value=np.nan).T
        if whole.any():  # whole numbers too long for a float are codes: as text they keep every digit
            numeric[whole] = ~(np.abs(values[whole]) >= LONGEST_WHOLE).any(axis=1)

        grid = cls(list(map(str, frame.columns.tolist())), values)
        if numeric.all():  # even an empty selection of columns takes time
            return grid
        for index, (_, column) in zip(np.flatnonzero(~numeric).tolist(), frame.iloc[:, ~numeric].items(), strict=True):
            if kinds[index] == "m":
                values[index] = column.dt.total_seconds()
                continue
            grid.set_text(index, (column.astype(str) if column.dtype == object else column).array)
            if isinstance(dtypes[index], pd.CategoricalDtype):
                grid.kinds[index] = Kind.EXACT
        return grid

    def set_text(self, index: int, column: ExtensionArray | np.ndarray) -> None:
        codes, distinct = pd.factorize(column) if isinstance(column, np.ndarray) else column.factorize()
        self.values[index] = np.where(codes < 0, np.nan, codes)
        self.texts[index] = [str(cell) for cell in distinct.tolist()]

    def add_labels(self, name: str, labels: Sequence[str]) -> None:
        """One more column, of categories that are taken exactly as they are."""
        index = len(self.names)
        self.names.append(name)
        self.values = np.vstack([self.values, np.empty(len(labels))])
        self.set_text(index, np.array(labels, object))
        self.kinds[index] = Kind.EXACT

    def text(self, index: int) -> Text:
        codes = np.where(np.isnan(self.values[index]), -1, self.values[index]).astype(np.int64)
        return Text.of(codes, self.texts[index], self.origin.options.missing)


def by_column(rows: np.ndarray) -> Doubles:
    """A [column, row] copy. Transposing a tall array whole would read all of it from memory once for each column."""
    values = np.empty(rows.shape[::-1])
    for start in range(0, len(rows), _ROWS_A_BLOCK):
        values[:, start : start + _ROWS_A_BLOCK] = rows[start : start + _ROWS_A_BLOCK].T
    return values


def check_size(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"it has {columns:,} columns, and the limit is {MAX_COLUMNS:,}.")
    if rows * columns > MAX_CELLS:
        raise InputError(f"it has {rows:,} rows of {columns:,} columns, and the limit is {MAX_CELLS:,} cells.")
