"""Naming the lines that have too many or too few cells. pandas does not count lines as an editor does."""

import numpy as np

from subsetlab.errors import InputError
from subsetlab.io.grid import Grid
from subsetlab.io.readers.layout import Layout, split_lines
from subsetlab.io.readers.source import Source
from subsetlab.phrases import counted


def unclosed_quote(source: Source, layout: Layout) -> InputError:
    ends = [layout.body_line, *(line for _, line in split_lines(source, layout.separator, layout.body_line))]
    return InputError(f"a quote opened in line {ends[-2:][0] + 1} is never closed. Is the file cut off?")


def refuse_swallowed_lines(source: Source, layout: Layout, rows: int) -> None:
    """Two stray quotes make one cell of all the rows between them. A real cell of several lines looks unlike rows."""
    content, separator, width = source.content, layout.separator, len(layout.names)
    if source.request.max_rows or b'"' not in content:
        return
    if content.count(b"\n") + (not content.endswith(b"\n")) <= layout.body_line + rows:
        return
    previous = layout.body_line
    for cells, line in split_lines(source, layout.separator, layout.body_line):
        lines = separator.join(cells).split("\n") if line > previous + 1 else []
        if len(lines) + width > 4 and lines and all(each.count(separator) == width - 1 for each in lines):
            raise InputError(
                f"a quote opened in line {previous + 1} is not closed until line {line}, which would make one row of "
                f"{len(lines)}. Remove the stray quotes."
            )
        previous = line


def refuse_long_line(source: Source, layout: Layout) -> int:
    """If the extra cells of every line are empty, gives the most cells that a line has."""
    most = 0
    for cells, line in split_lines(source, layout.separator, layout.body_line):
        if "".join(cells[len(layout.names) :]).strip():
            raise layout.too_many_cells(line, len(cells))
        most = max(most, len(cells))
    return most


def short_lines(source: Source, layout: Layout, grid: Grid) -> list[str]:
    """pandas pads a short line without a word, although its values may stand under the wrong names."""
    named = max((index + 1 for index, name in enumerate(layout.names) if name), default=len(layout.names))
    if source.request.max_rows or not np.isnan(grid.values[named - 1]).any() or _lines_are_full(source, layout, named):
        return []
    rows = split_lines(source, layout.separator, layout.body_line)
    short = [(line, len(cells)) for cells, line in rows if len(cells) < named and sum(map(bool, cells)) > 1]
    if not short:
        return []
    line, count = short[0]
    lacking = f"'{layout.names[count]}'" if layout.names[count] else f"column {count + 1}"
    return [
        f"{counted(len(short), 'line has', 'lines have')} fewer than {named} cells, first line {line}, which ends "
        f"before {lacking}. The missing cells are read as blanks."
    ]


def _lines_are_full(source: Source, layout: Layout, cells: int) -> bool:
    """A quick look, which can only say no if there are quotes."""
    separator = layout.separator
    return separator != " " and all(
        line.count(separator) >= cells - 1 and '"' not in line for line in source.open(layout.body_line)
    )
