"""A table whose columns have types, but no roles yet."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from subsetlab.arrays import Doubles, Ints
from subsetlab.data import cells
from subsetlab.errors import InputError
from subsetlab.phrases import counted, quoted_list, suggestion

#: In a column that holds one mark or nothing, a blank is an answer. This is its category.
UNTICKED = ""
_CELLS_A_SORT = 2_000_000


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    names: tuple[str, ...]
    #: [column, row]. A blank is NaN; a category is its place in `categories`.
    values: Doubles
    #: The sorted categories of each nominal column, by the column's place.
    categories: dict[int, tuple[str, ...]]
    notices: tuple[str, ...]
    #: The file that it was read from, which no export may overwrite.
    source: Path | None = None

    @classmethod
    def from_frame(
        cls, frame: pd.DataFrame, name: str = "table", *, decimal: str = ".", notices: Iterable[str] = ()
    ) -> "Table":
        """Type each column. `decimal` settles numbers in text, such as `1,234`, that could be read either way."""
        if frame.empty:
            raise InputError("the table has no rows." if len(frame.columns) else "the table has no columns.")
        notes = list(notices)
        names = _unique_names([cells.tidy(str(label)) for label in frame.columns], notes)
        kinds = np.array([dtype.kind for dtype in frame.dtypes])
        numeric = np.isin(kinds, ["i", "u", "f"])
        values = np.empty((len(names), len(frame)))
        values[numeric] = (frame if numeric.all() else frame.iloc[:, numeric]).to_numpy(float, na_value=np.nan).T

        # Whole numbers too long for a float are codes: as text they keep every digit.
        whole = numeric & (kinds != "f")
        numeric[whole] = ~(np.abs(values[whole]) >= cells.LONGEST_WHOLE).any(axis=1)

        categories = {}
        for place in np.flatnonzero(~numeric).tolist():
            values[place], found = _read_text_column(frame.iloc[:, place].rename(names[place]), decimal, notes)
            if found is not None:
                categories[place] = found
        _blank_infinities(values, names, notes)
        return cls(name, names, values, categories, tuple(notes))

    def with_labels(self, name: str, labels: np.ndarray) -> "Table":
        """This table with one more nominal column, whose values are taken exactly as they are."""
        codes, uniques = pd.factorize(labels, sort=True)
        names = _unique_names([*self.names, name], [])
        return replace(
            self,
            names=names,
            values=np.vstack([self.values, np.where(codes < 0, np.nan, codes)]),
            categories={**self.categories, len(self.names): tuple(map(str, uniques))},
        )

    def to_frame(self, columns: Ints, rows: Ints) -> pd.DataFrame:
        """These cells as floats and text, indexed by their rows in the table."""
        frame = pd.DataFrame(self.values[np.ix_(columns, rows)].T, rows, [self.names[place] for place in columns])
        for place in self.categories.keys() & set(columns.tolist()):
            codes = self.codes(place, rows)
            frame[self.names[place]] = pd.array(np.array([*self.categories[place], None])[codes], dtype="str")
        return frame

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

    def codes(self, place: int, rows: Ints | slice) -> Ints:
        """A nominal column's places in `categories`. A blank is -1, so it picks whatever is listed after them."""
        return np.nan_to_num(self.values[place, rows], nan=-1).astype(np.int64)

    def kind(self, place: int) -> str:
        return "category" if place in self.categories else "number"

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
            lost = counted(sum(counts[place] for place in strays), "cell")
            notices.append(
                f"'{column.name}' is numeric but for {lost}, read as blank: "
                f"first '{distinct[strays[0]]}' in row {np.argmax(codes == strays[0]) + 1:,} of the data."
            )
        return np.array([*numbers, np.nan])[codes], None

    spelled: Sequence[str | None] = distinct if declared_nominal else cells.read_categories(distinct, counts)
    merged = sorted({f"'{was}' as '{now}'" for was, now in zip(distinct, spelled, strict=True) if now and now != was})
    if merged:
        notices.append(f"In '{column.name}', read {', '.join(merged[:5])}{' and more' if len(merged) > 5 else ''}.")
    categories = tuple(sorted({category for category in spelled if category is not None}))
    places: dict[str | None, int] = {category: place for place, category in enumerate(categories)}
    values = np.array([*(places.get(category, np.nan) for category in spelled), np.nan])[codes]
    if len(categories) == 1 and np.isnan(values).mean() >= 0.05:
        return (values == 0).astype(float), (UNTICKED, *categories)
    return values, categories or None


def _blank_infinities(values: Doubles, names: Sequence[str], notices: list[str]) -> None:
    infinite = np.isinf(values)
    if infinite.any():
        column, row = np.argwhere(infinite)[0]
        notices.append(
            f"{counted(int(infinite.sum()), 'infinite value is', 'infinite values are')} read as blank: "
            f"first in '{names[column]}', row {row + 1:,} of the data."
        )
        values[infinite] = np.nan
