"""A table whose columns have types, but no roles yet."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.errors import InputError
from subsetlab.io.cells import tidy
from subsetlab.io.columns import UNTICKED, Original, Text, read_column, tidied
from subsetlab.io.grid import Grid
from subsetlab.io.names import unique_names
from subsetlab.io.origin import Origin
from subsetlab.io.parallel import parallel_map
from subsetlab.phrases import counted, suggestion
from subsetlab.roles import Kind
from subsetlab.targets.wild import WILD_INPUTS

__all__ = ["UNTICKED", "Table", "number_in_order"]

_CELLS_A_SORT = 200_000


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    names: tuple[str, ...]
    #: [column, row]. A blank is NaN; a category is its index in `categories`.
    values: Doubles
    #: The sorted categories of each nominal column, by the column's index.
    categories: dict[int, tuple[str, ...]]
    notices: tuple[str, ...]
    #: The file that it was read from, which no export may overwrite.
    source: Path | None = None
    origin: Origin = field(default_factory=Origin)
    #: The text of each column that lost something in being typed, so that its type can be changed.
    originals: Mapping[int, Original] = field(default_factory=dict)
    #: On request, these rows and columns as the file spells them, under its own names. Some formats have no text.
    cells: pd.DataFrame | None = None
    #: The file's own spelling of each name whose spaces were tidied.
    headers: Mapping[str, str] = field(default_factory=dict)
    #: The types that the user chose.
    kinds: Mapping[str, Kind] = field(default_factory=dict)

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, name: str = "table") -> "Table":
        return cls.from_grid(Grid.from_frame(frame), name)

    @classmethod
    def from_grid(cls, grid: Grid, name: str, checkpoint: Callable[[], object] = lambda: None) -> "Table":
        """Type each column of text. This uses up the grid, whose values it takes over."""
        values, notices = grid.values, list(grid.notices)
        if values.size == 0:
            raise InputError("the table has no rows." if len(values) else "the table has no columns.")
        names = unique_names(tidied(grid.names), notices)

        def read(index: int) -> tuple[int, tuple[str, ...], Original | None]:
            checkpoint()
            column = read_column(names[index], grid.text(index), grid.origin.options, grid.kinds.get(index))
            values[index] = column.values
            return index, column.categories, column.original

        columns = parallel_map(read, sorted(grid.texts), 40 * values.shape[1])
        categories = {index: found for index, found, _ in columns if found}
        originals = {index: original for index, _, original in columns if original}
        notices += [original.notice for original in originals.values() if original.notice]
        _blank_infinities(values, names, notices)
        headers = {now: was for now, was in zip(names, grid.names, strict=True) if now != was and now == tidy(was)}
        return cls(name, names, values, categories, tuple(notices), None, grid.origin, originals, grid.cells, headers)

    def retyped(self, kinds: Mapping[str, Kind]) -> "Table":
        """This table with these columns read again, from their text, as the given types."""
        if not kinds:
            return self
        values, categories, originals = self.values.copy(), dict(self.categories), dict(self.originals)
        for name, kind in kinds.items():
            index = self.find(name)
            if kind is Kind.NUMBER and index not in categories:
                continue
            column = read_column(self.names[index], self._text(index), self.origin.options, kind)
            values[index] = np.where(np.isinf(column.values), np.nan, column.values)
            categories[index] = column.categories
            originals[index] = column.original or Original(self._text(index))
        outdated = {original.notice for original in self.originals.values()}
        notices = [notice for notice in self.notices if notice not in outdated]
        notices += [original.notice for original in originals.values() if original.notice]
        categories = {index: categories[index] for index in sorted(categories) if categories[index]}
        chosen = {**self.kinds, **{self.names[self.find(name)]: kind for name, kind in kinds.items()}}
        return replace(
            self, values=values, categories=categories, originals=originals, notices=tuple(notices), kinds=chosen
        )

    def _text(self, index: int) -> Text:
        if index in self.originals:
            return self.originals[index].text
        if index in self.categories:
            return Text.of(self.codes(index, slice(None)), self.categories[index])
        codes, numbers = pd.factorize(self.values[index])
        mark = self.origin.options.decimal or "."
        return Text(codes, [repr(number + 0.0).removesuffix(".0").replace(".", mark) for number in numbers.tolist()])

    def with_labels(self, name: str, labels: np.ndarray) -> "Table":
        """This table with one more nominal column, whose values are taken exactly as they are."""
        uniques, codes = number_in_order(labels)
        names = unique_names([*self.names, name], [])
        return replace(
            self,
            names=names,
            values=np.vstack([self.values, np.where(codes < 0, np.nan, codes)]),
            categories={**self.categories, len(self.names): tuple(map(str, uniques))},
        )

    def with_numbers(self, name: str, numbers: Doubles) -> "Table":
        """This table with one more numeric column."""
        return replace(self, names=unique_names([*self.names, name], []), values=np.vstack([self.values, numbers]))

    def to_frame(self, columns: Ints, rows: Ints) -> pd.DataFrame:
        """These cells as floats and text, indexed by their rows in the table."""
        frame = pd.DataFrame(self.values[np.ix_(columns, rows)].T, rows, [self.names[index] for index in columns])
        for index in self.categories.keys() & set(columns.tolist()):
            codes = self.codes(index, rows)
            frame[self.names[index]] = pd.array(np.array([*self.categories[index], None])[codes], dtype="str")
        return frame

    @property
    def row_count(self) -> int:
        return self.values.shape[1]

    @cached_property
    def levels(self) -> Ints:
        """The number of categories in each column; 0 for a numeric one."""
        levels = np.zeros(len(self.names), np.int64)
        for index, categories in self.categories.items():
            levels[index] = len(categories)
        return levels

    @cached_property
    def blanks(self) -> Ints:
        return _count_in_rows(np.isnan(self.values))

    @cached_property
    def _from_sorting(self) -> tuple[Ints, Doubles]:
        step = max(1, _CELLS_A_SORT // self.row_count)

        def describe(start: int) -> tuple[Ints, Doubles]:
            block = np.sort(self.values[start : start + step], axis=1)  # blanks go last
            return _count_in_rows(block[:, 1:] > block[:, :-1]) + ~np.isnan(block[:, 0]), WILD_INPUTS.limits(block)

        counts, limits = zip(*parallel_map(describe, range(0, len(self.names), step), self.values.size), strict=True)
        return np.concatenate(counts), np.concatenate(limits)

    @property
    def distinct(self) -> Ints:
        """The number of different values in each column, blanks aside."""
        return self._from_sorting[0]

    @property
    def tame_limits(self) -> Doubles:
        """[column, 2]: cells beyond these are wild. They are for notices, since they come from all rows."""
        return self._from_sorting[1]

    @cached_property
    def checksum(self) -> str:
        """SHA-256 of the names and values, whatever file they came from."""
        digest = hashlib.sha256(repr((self.names, self.categories)).encode())
        digest.update(self.values.data)
        return digest.hexdigest()

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.names)}

    def find(self, name: str) -> int:
        """A column's index. Letter case is ignored where the match is still unique."""
        if name in self._indices:
            return self._indices[name]
        folded = tidy(str(name)).casefold()
        matches = [index for index, known in enumerate(self.names) if known.casefold() == folded]
        if len(matches) != 1:
            raise InputError(f"{self.name} has no column '{name}'. {suggestion(str(name), self.names)}")
        return matches[0]

    def codes(self, index: int, rows: Ints | slice) -> Ints:
        """A nominal column's indices in `categories`. A blank is -1, so it picks whatever is listed after them."""
        return np.nan_to_num(self.values[index, rows], nan=-1).astype(np.int64)

    def as_categories(self, index: int, rows: Ints | slice) -> tuple[Ints, Sequence[str]]:
        """Any column's `codes`, and the categories that they index. Each different number is one."""
        if index in self.categories:
            return self.codes(index, rows), self.categories[index]
        codes, numbers = pd.factorize(self.values[index, rows], sort=True)
        return codes, [self.spell(index, number) for number in numbers.tolist()]

    def look_up(self, name: str, rows: Ints, known: Mapping[str, float], otherwise: float = np.nan) -> Doubles:
        """The entry of `known` for each row's category."""
        codes, categories = self.as_categories(self.find(name), rows)
        return np.array([*(known.get(category, otherwise) for category in categories), otherwise])[codes]

    def kind(self, index: int) -> str:
        return "category" if index in self.categories else "number"

    def spell(self, index: int, value: float) -> str:
        return self.categories[index][int(value)] if index in self.categories else f"{value:.15g}"


def number_in_order(values: np.ndarray) -> tuple[np.ndarray, Ints]:
    """The different values, sorted, and each one's index among them; -1 for a blank."""
    if values.dtype.kind in "if" and len(values) and values.min() >= 0 and values.max() < len(values):
        whole = values.astype(np.int64)
        if (whole == values).all():  # as classes mostly are: counting them is many times quicker than hashing
            used = np.bincount(whole) > 0
            return np.flatnonzero(used).astype(values.dtype), (used.cumsum() - 1)[whole]
    codes, distinct = pd.factorize(values, sort=True)
    return distinct, codes


def _count_in_rows(marks: Bools) -> Ints:
    """NumPy counts a whole array many times faster than it sums along an axis."""
    return np.array([np.count_nonzero(row) for row in marks]) if marks.shape[1] > 1000 else marks.sum(axis=1)


def _blank_infinities(values: Doubles, names: tuple[str, ...], notices: list[str]) -> None:
    infinite = np.isinf(values)
    if infinite.any():
        column, row = np.argwhere(infinite)[0]
        notices.append(
            f"{counted(int(infinite.sum()), 'infinite value is', 'infinite values are')} read as blank: "
            f"first in '{names[column]}', row {row + 1:,} of the data."
        )
        values[infinite] = np.nan
