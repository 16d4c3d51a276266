"""Orange's tables, whose header has three rows: names, types and flags."""

from itertools import islice

from subsetlab.data.grid import Grid
from subsetlab.data.origin import Origin, ReadOptions
from subsetlab.data.readers.body import read_body
from subsetlab.data.readers.layout import Layout, Record, find_decimal, head_records, records
from subsetlab.data.readers.source import Source
from subsetlab.data.roles import Kind
from subsetlab.errors import InputError

_CONTINUOUS, _DISCRETE = {"c", "continuous"}, {"d", "discrete"}
_TYPES = {"", "s", "string", "text", "t", "time", *_CONTINUOUS, *_DISCRETE}
_CLASS = {"class", "c"}
_NOT_INPUTS = {"meta": "meta", "m": "meta", "ignore": "ignored", "i": "ignored", "weight": "a weight", "w": "a weight"}


def find_orange_header(source: Source) -> tuple[str, list[Record]] | None:
    """The separator and the three rows, if this is such a table."""
    for separator in "\t,;":
        rows = records(source, separator)
        first = next((record for record in rows if record.filled), None)
        header = [first, *islice(rows, 2)] if first else []
        if len(header) == 3 and len(header[0].cells) > 1:
            types, flags = header[1].cells, {flag for cell in header[2].cells for flag in _flags(cell)}
            typed = all(cell.lower() in _TYPES or " " in cell for cell in types) and any(
                cell.lower() in _TYPES for cell in types if cell
            )
            # Single letters could be data, so they count only in a file that is named as Orange names it.
            plain = source.suffix == ".tab" or "class" in flags or "continuous" in types
            if typed and plain and flags <= {*_CLASS, *_NOT_INPUTS}:
                return separator, header
    return None


def _flags(cell: str) -> list[str]:
    return [word for word in cell.lower().split() if "=" not in word]


def read_orange(source: Source, separator: str, header: list[Record]) -> Grid:
    names, types, flags = header[0].cells, header[1].cells, [_flags(cell) for cell in header[2].cells]
    names = names[: max(place for place, name in enumerate(names) if name) + 1]
    if not (body := head_records(source, separator, after_line=header[2].line)):
        raise InputError("there is a header but there are no rows below it.")
    decimal, _ = find_decimal(source, separator, body)
    nominal = {place for place, kind in enumerate(types[: len(names)]) if kind.lower() in _DISCRETE or " " in kind}
    grid = read_body(source, Layout(separator, decimal, names, header[0].row, header[2].line, body), nominal)
    grid.kinds = dict.fromkeys(nominal, Kind.EXACT)

    flagged = [(place, flag) for place, words in enumerate(flags[: len(names)]) for flag in words]
    targets = [place for place, flag in flagged if flag in _CLASS]
    set_aside = {place: f"marked as {_NOT_INPUTS.get(flag, 'a class')} in the file" for place, flag in flagged}
    grid.origin = Origin("Orange", ReadOptions(decimal=decimal), target=next(iter(targets), None), set_aside=set_aside)
    return grid
