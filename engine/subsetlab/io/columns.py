"""Typing one column of text. Each distinct cell is read once."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd

from subsetlab.arrays import Doubles, Ints
from subsetlab.errors import InputError
from subsetlab.io import cells
from subsetlab.io.dates import are_dates, read_days
from subsetlab.io.origin import ReadOptions
from subsetlab.phrases import counted
from subsetlab.roles import Kind

#: In a column that holds one mark or nothing, a blank is an answer. This is its category.
UNTICKED = ""
# More different cells than this are IDs or prose. They stay as they are, in order of appearance.
_MAX_SORTED = 10_000
_CELLS_A_BLOCK = 20_000
_UNTIDY = ("  ", " \0", "\0 ", "\0'", "\t", "\n", "\r", "\v", "\f")


def tidied(texts: Sequence[str]) -> list[str]:
    """`cells.tidy` of each. A block of plain text, which is the usual case, needs only one check."""
    result: list[str] = []
    for start in range(0, len(texts), _CELLS_A_BLOCK):
        block = texts[start : start + _CELLS_A_BLOCK]
        joined = "\0".join(["", *block, ""])
        plain = joined.isascii() and not any(mark.strip("\0")[0] in joined and mark in joined for mark in _UNTIDY)
        result += block if plain else [cells.tidy(text) for text in block]
    return result


def _all_differ(texts: list[str]) -> bool:
    """Several times quicker than building a set of a million IDs. A chance collision only costs the short cut."""
    return bool(np.diff(np.sort(np.fromiter(map(hash, texts), np.int64, len(texts)))).all())


@dataclass(frozen=True, eq=False)
class Text:
    """A column as each row's index in `cells`, or -1 where it is empty. The cells differ, and each one is used."""

    codes: Ints
    cells: Sequence[str]

    @classmethod
    def of(cls, codes: Ints, listed: Sequence[str], missing: Sequence[str] = ()) -> "Text":
        """From cells that may be untidy, repeated or unused."""
        tidy = tidied(listed)
        used = np.bincount(codes + 1, minlength=len(tidy) + 1)[1:] > 0
        if len(tidy) > _MAX_SORTED and used.all() and _all_differ(["", *missing, *tidy]):
            return cls(codes, tidy)
        spelled = np.array(tidy, object)
        for marker in ("", *missing):
            used &= spelled != marker
        indices = np.full(len(spelled) + 1, -1)
        indices[:-1][used], distinct = pd.factorize(spelled[used])
        return cls(indices[codes], distinct.tolist())

    @property
    def counts(self) -> list[int]:
        return np.bincount(self.codes + 1, minlength=len(self.cells) + 1)[1:].tolist()

    def per_row(self, numbers: Sequence[float] | Doubles) -> Doubles:
        """A number for each row, from one for each cell."""
        return np.append(numbers, np.nan)[self.codes]


@dataclass(frozen=True, eq=False)
class Original:
    text: Text
    #: The notice about the way it was read, and the type that undoes that.
    notice: str = ""
    undo: Kind | None = None


@dataclass(frozen=True, eq=False)
class Column:
    values: Doubles
    #: Empty for numbers.
    categories: tuple[str, ...] = ()
    original: Original | None = None


def read_column(name: str, text: Text, options: ReadOptions, kind: Kind | None) -> Column:
    """As `kind`, or as whatever the cells look like."""
    if kind in (None, Kind.NUMBER) and (column := _as_numbers(name, text, options, forced=kind is not None)):
        return column
    return _as_categories(name, text, exact=kind is Kind.EXACT)


def _as_numbers(name: str, text: Text, options: ReadOptions, forced: bool) -> Column | None:
    if seconds := cells.read_durations(text.cells):
        return Column(text.per_row(seconds), (), Original(text, f"The times in '{name}' are read as seconds."))
    if forced and are_dates(text.cells):
        dated = Text.of(text.codes, ["" if cells.is_blank(cell) else cell for cell in text.cells])
        notice = f"The dates in '{name}' are read as days since 1970."
        return Column(dated.per_row(read_days(name, dated.cells)), (), Original(text, notice, Kind.CATEGORY))
    counts = text.counts
    read = cells.read_numbers(text.cells, counts, options.decimal or ".", forced)
    if read is None:
        return None
    numbers, strays = read
    if not strays:
        return Column(text.per_row(numbers), (), Original(text))
    if np.isnan(numbers).all():
        raise InputError(f"'{name}' holds no numbers, only words such as '{text.cells[strays[0]]}'.")
    notice = (
        f"'{name}' is numeric but for {counted(sum(counts[index] for index in strays), 'cell')}, read as blank: "
        f"first '{text.cells[strays[0]]}' in row {np.argmax(text.codes == strays[0]) + 1:,} of the data."
    )
    return Column(text.per_row(numbers), (), Original(text, notice, Kind.CATEGORY))


def _as_categories(name: str, text: Text, exact: bool) -> Column:
    if len(text.cells) > _MAX_SORTED:
        empty = set(filter(cells.is_empty, cells.BLANK_SPELLINGS))
        if not empty.isdisjoint(text.cells):
            text = Text.of(text.codes, text.cells, list(empty.intersection(text.cells)))
        return Column(np.where(text.codes < 0, np.nan, text.codes), tuple(text.cells))

    filled = [not cells.is_empty(cell) for cell in text.cells]
    kept = list(compress(text.cells, filled))
    variants = {} if exact else cells.usual_spellings(kept, list(compress(text.counts, filled)))
    categories = tuple(sorted(set(kept) - variants.keys()))
    indices = {category: index for index, category in enumerate(categories)}
    values = text.per_row([indices.get(variants.get(cell, cell), np.nan) for cell in text.cells])
    if len(categories) == 1 and np.isnan(values).mean() >= 0.05:
        values, categories = (values == 0).astype(float), (UNTICKED, *categories)
    if not variants:
        return Column(values, categories)
    merged = sorted(f"'{was}' as '{now}'" for was, now in variants.items())
    notice = f"In '{name}', read {', '.join(merged[:5])}{' and more' if len(merged) > 5 else ''}."
    return Column(values, categories, Original(text, notice, Kind.EXACT))
