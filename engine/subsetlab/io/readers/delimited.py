"""CSV, TSV and similar text."""

import csv
import io
from collections.abc import Collection
from dataclasses import replace
from itertools import chain, islice

from subsetlab.io.grid import Grid
from subsetlab.io.origin import Origin
from subsetlab.io.readers.body import read_body, read_verbatim
from subsetlab.io.readers.layout import Layout, find_layout, find_transposed_layout, has_features_in_rows, split_lines
from subsetlab.io.readers.ragged import refuse_swallowed_lines
from subsetlab.io.readers.source import Source
from subsetlab.io.readers.trimming import trim

_ROWS_A_BLOCK = 500


def read_delimited(source: Source) -> Grid:
    layout = find_layout(source)
    transposed, doubts = source.options.features_in_rows, list(layout.doubts)
    if transposed is None and (transposed := has_features_in_rows(layout)):
        doubts.append("The features seem to stand in rows, so the table was transposed (--features-in-columns).")
    if transposed:
        layout = find_transposed_layout(source, layout)
    grid = read_transposed(source, layout) if transposed else _read_upright(source, layout)
    grid.notices[:0] = [*layout.notices, *doubts]
    used = replace(
        source.options,
        header_row=layout.header_row,
        separator=layout.separator,
        decimal=layout.decimal,
        features_in_rows=transposed,
    )
    grid.origin = Origin("text", used, doubts=tuple(doubts))
    return grid


def _read_upright(source: Source, layout: Layout) -> Grid:
    grid = read_body(source, layout)
    refuse_swallowed_lines(source, layout, grid.values.shape[1])
    if source.request.keep_cells:
        grid.cells = read_verbatim(source, layout)
    trim(grid)
    return grid


def read_transposed(source: Source, layout: Layout, skipped_cells: Collection[int] = (), named: bool = False) -> Grid:
    """Each line is a column, whose first cell is its name: for certain if `named`."""
    pieces: list[list[str]] = [[] for _ in layout.names]
    lines = split_lines(source, layout.separator, layout.body_line, reporting=True)
    rows = chain([layout.names] if layout.header_row else [], (_padded(layout, *line) for line in lines))
    while block := list(islice(rows, _ROWS_A_BLOCK)):
        for piece, column in zip(pieces, zip(*filter(any, block), strict=True), strict=False):
            piece.append(_joined(column))
    text = "".join("\t".join(piece) + "\n" for index, piece in enumerate(pieces) if index not in skipped_cells)
    options = replace(source.options, header_row=1 if named else None, separator="\t", decimal=layout.decimal)
    transposed = Source.of_text(text, replace(source.request, options=options))
    return _read_upright(transposed, find_layout(transposed))


def _joined(cells: tuple[str, ...]) -> str:
    line = io.StringIO()
    csv.writer(line, delimiter="\t").writerow(cells)
    return line.getvalue().removesuffix("\r\n") if cells != ("",) else ""


def _padded(layout: Layout, cells: list[str], line: int) -> list[str]:
    count = len(layout.names)
    if any(cells[count:]):
        raise layout.too_many_cells(line, len(cells))
    return cells[:count] + [""] * (count - len(cells))
