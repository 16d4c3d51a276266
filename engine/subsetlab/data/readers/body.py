"""Parsing the rows of a delimited text."""

import io
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from subsetlab.arrays import Doubles
from subsetlab.data.cells import BLANK_AMONG_NUMBERS, LONGEST_WHOLE
from subsetlab.data.grid import Grid
from subsetlab.data.readers.layout import Layout, columns_of, split_lines
from subsetlab.data.readers.source import Source
from subsetlab.errors import InputError
from subsetlab.phrases import counted

_MARKERS = sorted({"NaN", *BLANK_AMONG_NUMBERS, *map(str.upper, BLANK_AMONG_NUMBERS)})
# A number that pandas reads as `cells` would: no leading zero, and not too long for a float.
_PLAIN_COLUMN = {
    mark: re.compile(
        rf"(?:[+-]?+(?:(?:[1-9][0-9]{{0,14}}+|0)(?:[{mark}][0-9]*+)?+|[{mark}][0-9]++)(?:[eE][+-]?[0-9]++)?+\n)++"
    )
    for mark in ".,"
}
_CELLS_A_CHUNK = 1_000_000
_FEWEST_ROWS_A_CHUNK = 2000
#: From this many columns on, what pandas spends on each column outweighs the parsing.
_WIDE = 1000


def read_body(source: Source, layout: Layout, textual: Collection[int] = ()) -> Grid:
    """A column for each of the layout's names. The `textual` ones are kept as text even if they look like numbers."""
    for record in layout.body:
        if any(record.cells[len(layout.names) :]):
            raise layout.too_many_cells(record.line, len(record.cells))
    texts = _text_columns(layout).union(textual)
    grid = _read_wide(source, layout, texts) if len(layout.names) >= _WIDE else None
    if grid is None:
        grid = _read_chunks(source, layout, texts)
        grid.notices += _short_lines(source, layout, grid)
    return grid


def read_verbatim(source: Source, layout: Layout) -> pd.DataFrame:
    """The rows of `read_body`, every cell as text."""
    return pd.concat(_chunks(source, layout, dtype=str, na_filter=False), ignore_index=True).fillna("")


def _text_columns(layout: Layout) -> set[int]:
    """The columns whose first rows are not plain numbers."""
    markers, plain = set(_MARKERS), _PLAIN_COLUMN[layout.decimal]
    filled = ("\n".join([cell for cell in column if cell not in markers]) for column in columns_of(layout.body))
    numeric = {place for place, cells in enumerate(filled) if plain.fullmatch(cells + "\n")}
    return set(range(len(layout.names))) - numeric


def _chunks(source: Source, layout: Layout, **options: Any) -> Iterator[pd.DataFrame]:
    # Trailing separators can make a line longer than the header. What stands in the spare columns is an error.
    width = max(len(layout.names), *(len(record.cells) for record in layout.body)) + 1
    try:
        for chunk in pd.read_csv(
            source.open(layout.body_line, reporting=True),
            sep=r"\s+" if layout.separator == " " else layout.separator,
            decimal=layout.decimal,
            header=None,
            names=range(width),
            keep_default_na=False,  # "NA" and "None" can be categories
            skipinitialspace=True,
            low_memory=False,
            nrows=source.request.most_rows,
            chunksize=max(_CELLS_A_CHUNK // width, _FEWEST_ROWS_A_CHUNK),
            **options,
        ):
            spare = chunk.iloc[:, len(layout.names) :]
            if (spare.notna() & (spare != "")).to_numpy().any():
                _refuse_long_line(source, layout)
            yield chunk
    except pd.errors.ParserError as error:
        if "EOF inside string" in str(error):
            ends = [layout.body_line, *(line for _, line in _rows(source, layout))]
            raise InputError(
                f"a quote opened in line {ends[-2:][0] + 1} is never closed. Is the file cut off?"
            ) from error
        _refuse_long_line(source, layout, width)
        raise InputError(f"the table cannot be read ({str(error).strip()}).") from error


def _rows(source: Source, layout: Layout) -> Iterator[tuple[list[str], int]]:
    """The slow way through the body, which knows its line numbers."""
    for cells, line in split_lines(source.open(layout.body_line), layout.separator):
        yield cells, layout.body_line + line


def _refuse_long_line(source: Source, layout: Layout, most_cells: int = 2**31) -> None:
    for cells, line in _rows(source, layout):
        if len(cells) > most_cells or "".join(cells[len(layout.names) :]).strip():
            raise layout.too_many_cells(line, len(cells))


def _read_chunks(source: Source, layout: Layout, texts: set[int]) -> Grid:
    count = len(layout.names)
    markers: Sequence[str] = _MARKERS
    if count >= _WIDE:
        markers = sorted({""}.union(*(record.cells for record in layout.body)).intersection(_MARKERS))
    blanks = {place: [""] if place in texts or place == count else markers for place in range(count + 1)}
    blocks, listed, misjudged = [], defaultdict[int, list[str]](list), set()
    for chunk in _chunks(
        source, layout, dtype=dict.fromkeys(texts, object) or None, na_values=blanks if markers != [""] else markers
    ):
        blocks.append(block := np.empty((count, len(chunk))))
        for place, (_, column) in enumerate(islice(chunk.items(), count)):
            if place in texts:
                codes, cells = pd.factorize(column.to_numpy())
                block[place] = np.where(codes < 0, np.nan, codes + len(listed[place]))
                listed[place] += cells.tolist()
            elif column.dtype.kind in "fiu":
                block[place] = column.to_numpy()
                if column.dtype.kind != "f" and np.abs(block[place]).max(initial=0) >= LONGEST_WHOLE:
                    misjudged.add(place)
            else:
                misjudged.add(place)
    if misjudged:  # words further down, whose spelling only another pass can bring back
        return _read_chunks(source, layout, texts | misjudged)
    values = np.concatenate(blocks or [np.empty((count, 0))], axis=1)
    return Grid(list(layout.names), values, dict(listed))


def _read_wide(source: Source, layout: Layout, texts: Collection[int]) -> Grid | None:
    """Full lines of numbers, with text at their ends only, parsed as one long column. None for any other table."""
    count, separator = len(layout.names), layout.separator
    numeric = [place for place in range(count) if place not in texts]
    if not numeric or numeric[-1] - numeric[0] >= len(numeric) or separator in (" ", layout.decimal):
        return None
    before, after = numeric[0], count - 1 - numeric[-1]
    lines = (line.rstrip("\r\n") for line in source.open(layout.body_line, reporting=True))
    filled = islice(filter(None, lines), source.request.most_rows)
    blocks, ends = [], []
    while batch := list(islice(filled, max(1, _CELLS_A_CHUNK // count))):
        middles = []
        for line in batch:
            *leading, rest = line.split(separator, before)
            middle, *trailing = rest.rsplit(separator, after)
            words = [word[1:-1] if word[:1] == word[-1:] == '"' else word for word in (*leading, *trailing)]
            if line.count(separator) != count - 1 or '"' in middle or any('"' in word for word in words):
                return None
            middles.append(middle)
            ends.append(words)
        if (numbers := _parse_numbers(middles, layout)) is None:
            return None
        blocks.append(numbers.reshape(len(batch), len(numeric)).T)
    grid = Grid(list(layout.names), np.empty((count, len(ends))))
    np.concatenate(blocks, axis=1, out=grid.values[before : count - after])
    for place, words in zip(sorted(texts), np.array(ends, object).T, strict=True):
        grid.set_text(place, np.where(words == "", np.array(None), words))
    return grid


def _parse_numbers(lines: list[str], layout: Layout) -> Doubles | None:
    text = "\n".join(["numbers", *lines, ""]).replace(layout.separator, "\n")
    try:
        return pd.read_csv(
            io.BytesIO(text.encode()), sep=layout.separator, decimal=layout.decimal, dtype=float, na_values=_MARKERS,
            keep_default_na=False, skip_blank_lines=False, skipinitialspace=True,
        )["numbers"].to_numpy()  # fmt: skip
    except ValueError:
        return None


def _short_lines(source: Source, layout: Layout, grid: Grid) -> list[str]:
    """pandas pads a short line without a word, although its values may stand under the wrong names."""
    named = max((place + 1 for place, name in enumerate(layout.names) if name), default=len(layout.names))
    if source.request.most_rows or not np.isnan(grid.values[named - 1]).any() or _lines_are_full(source, layout, named):
        return []
    short = [line for cells, line in _rows(source, layout) if len(cells) < named and sum(map(bool, cells)) > 1]
    if not short:
        return []
    return [
        f"{counted(len(short), 'line has', 'lines have')} fewer than {named} cells, first line {short[0]}. "
        "The missing cells are read as blanks at the end of the line."
    ]


def _lines_are_full(source: Source, layout: Layout, cells: int) -> bool:
    """A quick look, which can only say no if there are quotes."""
    separator = layout.separator
    return separator != " " and all(
        line.count(separator) >= cells - 1 and '"' not in line for line in source.open(layout.body_line)
    )
