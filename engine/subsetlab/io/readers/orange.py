"""Orange's tables, whose header has three rows: names, types and flags."""

from itertools import islice

from subsetlab.errors import InputError
from subsetlab.io.grid import Grid
from subsetlab.io.origin import Origin, ReadOptions
from subsetlab.io.readers.body import read_body
from subsetlab.io.readers.layout import Layout, Record, find_decimal, head_records, records
from subsetlab.io.readers.source import Source
from subsetlab.io.readers.trimming import trim
from subsetlab.roles import Kind

_DISCRETE = {"d", "discrete"}
_TYPES = {"c", "continuous", "s", "string", "text", "t", "time", *_DISCRETE}
_CLASS = {"class", "c"}
_NOT_INPUTS = {"meta": "meta", "m": "meta", "ignore": "ignored", "i": "ignored", "weight": "a weight", "w": "a weight"}
_INSPECTED_ROWS = 8
_INSPECTED_COLUMNS = 100


def read_orange(source: Source) -> Grid | None:
    """None if this is no such table. The row of flags may be empty."""
    for separator in "\t,;":
        rows = list(islice(records(source, separator), _INSPECTED_ROWS))
        index = next((index for index in range(1, len(rows)) if _are_types(rows[index].cells)), None)
        if index is None:
            continue
        names, types, *below = rows[index - 1 :]
        flags = _flags(below[0]) if below else []
        # Types could be data, such as the grades c and d, so they count only with another sign.
        if source.suffix == ".tab" or ["class"] in flags or ["meta"] in flags:
            return _read(source, separator, names, types.cells, flags, below[0].line if flags else types.line)
    return None


def _flags(record: Record) -> list[list[str]]:
    """Nothing, if this is a row of data."""
    flags = [[word for word in cell.lower().split() if "=" not in word] for cell in record.cells]
    known = [word in _CLASS or word in _NOT_INPUTS for words in flags for word in words]
    return flags if sum(known) >= len(known) / 2 else []


def _are_types(cells: list[str]) -> bool:
    """A list of values, with spaces between them, is a type too."""
    others = [cell for cell in cells[:_INSPECTED_COLUMNS] if cell and " " not in cell]
    return len(cells) > 1 and sum(cell.lower() in _TYPES for cell in others) > 0.8 * len(others)


def _read(
    source: Source, separator: str, header: Record, types: list[str], flags: list[list[str]], last_line: int
) -> Grid:
    """`flags` has the words of each column, and `last_line` ends the three header rows."""
    names = header.cells
    if not (body := head_records(source, separator, after_line=last_line)):
        raise InputError("there is a header but there are no rows below it.")
    decimal, _ = find_decimal(source, separator, body)
    kinds = {
        index: Kind.EXACT if " " in kind else Kind.CATEGORY
        for index, kind in enumerate(types[: len(names)])
        if kind.lower() in _DISCRETE or " " in kind
    }
    grid = read_body(source, Layout(separator, decimal, names, header.row, last_line, body), kinds)
    indices = {old: new for new, old in enumerate(trim(grid))}
    grid.kinds = {indices[index]: kind for index, kind in kinds.items() if index in indices}

    flagged = [(indices[index], flag) for index, words in enumerate(flags) if index in indices for flag in words]
    targets = [index for index, flag in flagged if flag in _CLASS]
    set_aside = {
        index: f"marked as {_NOT_INPUTS.get(flag, 'a class')} in the file"
        for index, flag in flagged
        if flag in _NOT_INPUTS or flag in _CLASS
    }
    grid.origin = Origin("Orange", ReadOptions(decimal=decimal), target=next(iter(targets), None), set_aside=set_aside)
    return grid
