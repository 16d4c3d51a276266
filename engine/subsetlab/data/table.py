"""A table whose columns have types, but no roles yet."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from subsetlab.arrays import Doubles, Ints
from subsetlab.data import cells
from subsetlab.errors import InputError
from subsetlab.phrases import counted, quoted_list, suggestion

_CELLS_A_SORT = 2_000_000


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    #: The tidied cells, for the user.
    frame: pd.DataFrame
    names: tuple[str, ...]
    #: The same as [column, row] numbers, for the kernels. A blank is NaN; a category is its place in `categories`.
    values: Doubles
    #: The sorted categories of each nominal column, by the column's place.
    categories: dict[int, tuple[str, ...]]
    notices: tuple[str, ...]

    @classmethod
    def from_frame(
        cls, frame: pd.DataFrame, name: str = "table", *, decimal: str = ".", notices: Iterable[str] = ()
    ) -> "Table":
        """Type each column. `decimal` settles numbers in text, such as `1,234`, that could be read either way."""
        if frame.empty:
            raise InputError("the table has no rows." if len(frame.columns) else "the table has no columns.")
        notes = list(notices)
        names = _unique_names([cells.tidy(str(label)) for label in frame.columns], notes)
        frame = frame.set_axis(pd.Index(names, dtype=object), axis=1).reset_index(drop=True)
        numeric = np.array([dtype.kind in "iuf" for dtype in frame.dtypes])
        values = np.empty((len(names), len(frame)))
        values[numeric] = (frame if numeric.all() else frame.loc[:, numeric]).to_numpy(float, na_value=np.nan).T

        categories, typed = {}, {}
        for place in np.flatnonzero(~numeric).tolist():
            values[place], found = _read_text_column(frame.iloc[:, place], decimal, notes)
            typed[names[place]] = _as_cells(values[place], found)
            if found is not None:
                categories[place] = found
        if typed:
            frame = pd.concat([frame.loc[:, numeric], pd.DataFrame(typed)], axis=1)[list(names)]
        _blank_infinities(values, names, notes)
        return cls(name, frame, names, values, categories, tuple(notes))

    def with_labels(self, name: str, labels: np.ndarray) -> "Table":
        """This table with one more nominal column, whose values are taken exactly as they are."""
        codes, uniques = pd.factorize(labels, sort=True)
        names = _unique_names([*self.names, name], [])
        return replace(
            self,
            frame=self.frame.assign(**{names[-1]: labels}),
            names=names,
            values=np.vstack([self.values, np.where(codes < 0, np.nan, codes)]),
            categories={**self.categories, len(self.names): tuple(map(str, uniques))},
        )

    @property
    def row_count(self) -> int:
        return self.values.shape[1]

    @cached_property
    def levels(self) -> Ints:
        """The number of categories in each column; 0 for a numeric one."""
        levels = np.zeros(len(self.names), np.int64)
        for place, categories in self.categories.items():
            levels[place] = len(categories)
        return levels

    @cached_property
    def blanks(self) -> Ints:
        return np.isnan(self.values).sum(axis=1)

    @cached_property
    def distinct(self) -> Ints:
        """The number of different values in each column, blanks aside."""
        step = max(1, _CELLS_A_SORT // self.row_count)
        blocks = (np.sort(self.values[start : start + step], axis=1) for start in range(0, len(self.names), step))
        rises = np.concatenate([(block[:, 1:] > block[:, :-1]).sum(axis=1) for block in blocks])
        return rises + (self.blanks < self.row_count)

    @cached_property
    def checksum(self) -> str:
        """SHA-256 of the names and values, whatever file they came from."""
        digest = hashlib.sha256(repr((self.names, self.categories)).encode())
        digest.update(self.values.data)
        return digest.hexdigest()

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.names)}

    def find(self, name: str) -> int:
        """A column's place. Letter case is forgiven where that leaves no doubt."""
        if name in self._places:
            return self._places[name]
        folded = cells.tidy(str(name)).casefold()
        matches = [place for place, known in enumerate(self.names) if known.casefold() == folded]
        if len(matches) != 1:
            raise InputError(f"{self.name} has no column '{name}'. {suggestion(str(name), self.names)}")
        return matches[0]

    def spell(self, place: int, value: float) -> str:
        return self.categories[place][int(value)] if place in self.categories else f"{value:.15g}"


def _unique_names(given: Sequence[str], notices: list[str]) -> tuple[str, ...]:
    """Number the unnamed and repeated columns, never taking a name that another column has."""
    taken, seen, names, renamed = set(given), set(), [], []
    suffixes: Counter[str] = Counter()
    for place, original in enumerate(given):
        name = original
        if not name or name in seen:
            name = stem = original or f"column_{place + 1}"
            while name in taken:
                suffixes[stem] += 1
                name = f"{stem}_{suffixes[stem] + 1}"
            taken.add(name)
            if original:
                renamed.append(name)
        seen.add(name)
        names.append(name)
    if renamed:
        notices.append(f"Repeated column names were numbered: {quoted_list(renamed)}.")
    return tuple(names)


def _read_text_column(column: pd.Series, decimal: str, notices: list[str]) -> tuple[Doubles, tuple[str, ...] | None]:
    """The column as numbers, with its categories if it is nominal. Each distinct cell is read once."""
    codes, uniques = pd.factorize(column.astype(str) if column.dtype == object else column)
    distinct = [cells.tidy(str(cell)) for cell in uniques]
    counts = np.bincount(codes + 1, minlength=len(distinct) + 1)[1:].tolist()
    declared_nominal = isinstance(column.dtype, pd.CategoricalDtype)

    if not declared_nominal and (read := cells.read_numbers(distinct, counts, decimal)):
        numbers, strays = read
        if strays:
            notices.append(
                f"'{column.name}' is numeric but for {counted(sum(counts[place] for place in strays), 'cell')}, read as "
                f"blank: first '{distinct[strays[0]]}' in row {np.argmax(codes == strays[0]) + 1:,} of the data."
            )
        return np.array([*numbers, np.nan])[codes], None

    spelled: Sequence[str | None] = distinct if declared_nominal else cells.read_categories(distinct, counts)
    merged = sorted({f"'{was}' as '{now}'" for was, now in zip(distinct, spelled, strict=True) if now and now != was})
    if merged:
        notices.append(f"In '{column.name}', read {', '.join(merged[:5])}{' and more' if len(merged) > 5 else ''}.")
    categories = tuple(sorted({category for category in spelled if category is not None}))
    places: dict[str | None, int] = {category: place for place, category in enumerate(categories)}
    return np.array([*(places.get(category, np.nan) for category in spelled), np.nan])[codes], categories or None


def _as_cells(values: Doubles, categories: tuple[str, ...] | None) -> pd.Series:
    if categories is None:
        return pd.Series(values)
    codes = np.nan_to_num(values, nan=-1).astype(np.int64)
    return pd.Series(np.array([*categories, None], dtype=object)[codes], dtype="str")


def _blank_infinities(values: Doubles, names: Sequence[str], notices: list[str]) -> None:
    infinite = np.isinf(values)
    if infinite.any():
        column, row = np.argwhere(infinite)[0]
        notices.append(
            f"{counted(int(infinite.sum()), 'infinite value is', 'infinite values are')} read as blank: "
            f"first in '{names[column]}', row {row + 1:,} of the data."
        )
        values[infinite] = np.nan
