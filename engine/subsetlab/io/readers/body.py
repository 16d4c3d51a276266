"""Parsing the rows of a delimited text, a piece at a time."""

import io
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from itertools import accumulate, chain, islice
from typing import Any

import numpy as np
import pandas as pd

from subsetlab.arrays import Doubles, Ints
from subsetlab.errors import InputError
from subsetlab.io.cells import BLANK_SPELLINGS, LONGEST_WHOLE
from subsetlab.io.grid import Grid
from subsetlab.io.parallel import parallel_map
from subsetlab.io.readers.layout import Layout, Record, columns_of
from subsetlab.io.readers.ragged import refuse_long_line, short_lines, unclosed_quote
from subsetlab.io.readers.source import Source
from subsetlab.io.readers.wide import parse_numbers, read_wide
from subsetlab.tasks import Outcome

# A number that pandas reads as `cells` would: no leading zero, and not too long for a float.
_PLAIN_COLUMN = {
    mark: re.compile(
        rf"(?:[+-]?+(?:(?:[1-9][0-9]{{0,14}}+|0)(?:[{mark}][0-9]*+)?+|[{mark}][0-9]++)(?:[eE][+-]?[0-9]++)?+\n)++"
    )
    for mark in ".,"
}
_WIDE = 1000
_INSPECTED_CELLS = 500
_FEWEST_BYTES_A_PIECE = 4_000_000
# pandas has a cost for each column of each piece.
_BYTES_A_COLUMN = 20_000


@dataclass(frozen=True)
class _Piece:
    #: Each column's numbers, or its indices in `texts`, with -1 for an empty cell. None if it broke its expected type.
    columns: list[np.ndarray | None]
    texts: dict[int, list[str]]
    rows: int


def read_body(source: Source, layout: Layout, textual: Collection[int] = ()) -> Grid:
    """A column for each of the layout's names. The `textual` ones are kept as text even if they look like numbers."""
    for record in layout.body:
        if any(record.cells[len(layout.names) :]):
            raise layout.too_many_cells(record.line, len(record.cells))
    texts = _text_columns(layout).union(textual)
    grid = read_wide(source, layout, texts) if len(layout.names) >= _WIDE else None
    if grid is None:
        grid = _read_pieces(source, layout, texts, _repeating_words(source, layout, texts))
        grid.notices += short_lines(source, layout, grid)
    return grid


def read_verbatim(source: Source, layout: Layout) -> pd.DataFrame:
    """The rows of `read_body`, every cell as text."""
    frames = _parse(source, layout, lambda frame: frame[1:], dtype=str, na_filter=False)
    return pd.concat(frames, ignore_index=True).fillna("")


def _text_columns(layout: Layout) -> set[int]:
    """The columns whose first rows are not plain numbers."""
    markers, plain = set(BLANK_SPELLINGS), _PLAIN_COLUMN[layout.decimal]
    filled = ("\n".join([cell for cell in column if cell not in markers]) for column in columns_of(layout.body))
    numeric = {index for index, cells in enumerate(filled) if plain.fullmatch(cells + "\n")}
    return set(range(len(layout.names))) - numeric


def _repeating_words(source: Source, layout: Layout, texts: set[int]) -> set[int]:
    """The columns that pandas reads quicker as categories. It would respell those that hold only digits or TRUE."""
    if len(source.content) < _FEWEST_BYTES_A_PIECE or len(layout.names) >= _WIDE:
        return set()
    distinct = {index: set(column) for index, column in enumerate(columns_of(layout.body)) if index in texts}
    return {
        index
        for index, cells in distinct.items()
        if len(cells) < len(layout.body) / 2
        and any(cell[:1].isalpha() and cell.lower() not in ("true", "false") for cell in cells)
    }


def _read_pieces(source: Source, layout: Layout, texts: set[int], words: set[int]) -> Grid:
    count, blanks = len(layout.names), [""]
    # Each marker costs pandas time in each column, so it is given only those that are known to occur.
    seen = sorted({""}.union(*(record.cells for record in layout.body)).intersection(BLANK_SPELLINGS))
    pieces = _parse(
        source,
        layout,
        lambda frame: _split_columns(frame, layout, texts),
        dtype={index: "category" if index in words else object for index in texts} or None,
        # "NA" can be a category.
        na_values={index: blanks if index in texts else seen for index in range(_width(layout))}
        if seen[1:]
        else blanks,
    )
    mistyped = {index for piece in pieces for index, column in enumerate(piece.columns) if column is None}
    if mistyped:  # only another pass can bring back their spelling
        return _read_pieces(source, layout, texts | mistyped, words - mistyped)

    ends = list(accumulate(piece.rows for piece in pieces))
    grid = Grid(list(layout.names), np.empty((count, ends[-1])))

    def fill(index: int) -> None:
        listed = 0
        for piece, end in zip(pieces, ends, strict=True):
            part = grid.values[index, end - piece.rows : end]
            part[:] = piece.columns[index]
            if index in texts:
                part[part < 0] = np.nan
                part += listed
                listed += len(piece.texts[index])
            piece.columns[index] = None

    parallel_map(fill, range(count), grid.values.size if count < _WIDE else 0)
    grid.texts = {index: list(chain.from_iterable(piece.texts[index] for piece in pieces)) for index in sorted(texts)}
    return grid


def _split_columns(frame: pd.DataFrame, layout: Layout, texts: set[int]) -> _Piece:
    piece = _Piece([], {}, len(frame) - 1)
    for index, (_, column) in enumerate(islice(frame.items(), len(layout.names))):
        values: np.ndarray | None
        if isinstance(column.array, pd.Categorical):
            piece.texts[index] = cells = column.array.categories.tolist()
            values = column.array.codes[1:] if all(type(cell) is str for cell in cells) else None
        elif index in texts:
            values, piece.texts[index] = _listed(column.to_numpy()[1:])
        else:
            values = _numbers(column, layout)
        piece.columns.append(values)
    return piece


def _listed(cells: np.ndarray) -> tuple[Ints, list[str]]:
    """Each cell's index in a list. That may hold repeats, so IDs need not be compared here."""
    if len(set(cells[:_INSPECTED_CELLS])) < _INSPECTED_CELLS:
        codes, distinct = pd.factorize(cells)
        return codes, distinct.tolist()
    filled = cells == cells  # an empty cell is NaN
    return np.where(filled, filled.cumsum() - 1, -1), cells[filled].tolist()


def _numbers(column: pd.Series, layout: Layout) -> Doubles | None:
    if column.dtype.kind == "f":
        values = column.to_numpy()[1:]
    elif column.dtype != "str":
        return None
    else:  # perhaps only for a marker that the first rows did not have
        try:
            values = parse_numbers(column.fillna("").tolist()[1:], layout)
        except ValueError:
            return None
    fits = len(values) == len(column) - 1 and np.fmax.reduce(values, initial=0) < LONGEST_WHOLE
    return values if fits else None


def _width(layout: Layout) -> int:
    """Trailing separators can make a line longer than the header. Whatever stands in the spare columns is an error."""
    return max(len(layout.names), *(len(record.cells) for record in layout.body)) + 1


def _parse(
    source: Source, layout: Layout, convert: Callable[[pd.DataFrame], Outcome], whole: bool = False, **options: Any
) -> list[Outcome]:
    """`convert` of each piece's rows, which follow one empty row: pandas takes the width from its first row."""
    separator, width, max_rows = layout.separator, _width(layout), source.request.max_rows
    empty_row = (separator.join(['""'] * width) + "\n").encode()

    def parse(piece: bytes) -> Outcome:
        frame = pd.read_csv(
            io.BytesIO(empty_row + piece),
            sep=r"\s+" if separator == " " else separator,
            decimal=layout.decimal,
            header=None,
            keep_default_na=False,
            skipinitialspace=b" " in piece and (b' "' in piece or f"{separator} ".encode() in piece),  # it is slow
            low_memory=False,
            nrows=max_rows and max_rows + 1,
            **options,
        )
        for index in range(len(layout.names), width):
            if (frame[index].dropna() != "").any():
                refuse_long_line(source, layout)
        return convert(frame)

    size = len(source.content) if whole else max(_FEWEST_BYTES_A_PIECE, _BYTES_A_COLUMN * width)
    try:
        pieces = islice(source.pieces(layout.body_line, size), 1 if max_rows else None)
        return parallel_map(parse, pieces, len(source.content))
    except pd.errors.ParserError as error:
        if "EOF inside string" in str(error):  # a piece may have ended inside a cell of many lines
            if whole:
                raise unclosed_quote(source, layout) from error
            return _parse(source, layout, convert, whole=True, **options)
        if (most := refuse_long_line(source, layout)) <= width:
            raise InputError(f"the table cannot be read ({str(error).strip()}).") from error
    return _parse(source, replace(layout, body=[*layout.body, Record([""] * most, 0, 0)]), convert, whole, **options)
