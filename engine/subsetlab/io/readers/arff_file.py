"""Weka's ARFF, dense or sparse, and KEEL's dialect of it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice

import arff
import numpy as np

from subsetlab.errors import InputError
from subsetlab.io.dates import DATE
from subsetlab.io.grid import Grid, check_size
from subsetlab.io.names import TARGET_NAMES
from subsetlab.io.origin import Origin
from subsetlab.io.readers.body import read_body
from subsetlab.io.readers.layout import Layout, head_records
from subsetlab.io.readers.source import Source
from subsetlab.roles import Kind

_ATTRIBUTE = re.compile(
    r"""@attribute\s+('(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[^\s{]+)\s*(\{.*\}|[a-z]+)""", re.IGNORECASE
)
_NUMERIC = {"numeric", "real", "integer"}
_NEEDS_ARFF_RULES = re.compile(r"""['"{%]""")
_PROBLEMS = {
    arff.BadNominalValue: "holds a label that its attribute does not declare",
    arff.BadNumericalValue: "holds a word where a number is declared",
    arff.BadDataFormat: "does not fit the {} attributes",
}
_ROW_WEIGHT = re.compile(r",\s*\{\s*[\d.]+\s*\}$")


@dataclass
class _Header:
    names: list[str] = field(default_factory=list)
    #: "numeric", "string", "date", or the labels in braces.
    types: list[str] = field(default_factory=list)
    #: KEEL's lists of names, by keyword.
    lists: dict[str, list[str]] = field(default_factory=dict)
    #: The line that says @data.
    end: int = 0


def read_arff(source: Source) -> Grid:
    header = _read_header(source)
    needs_rules = any(_NEEDS_ARFF_RULES.search(line) for line in source.open(header.end))
    grid = _read_by_rules(source, header) if needs_rules else _read_plain(source, header)
    grid.kinds = {index: Kind.EXACT for index, kind in enumerate(header.types) if kind.startswith("{")}

    names, target = header.names, _find_target(header, grid)
    used = set(header.lists.get("input") or names)
    unused = {index: "not among the file's inputs" for index, name in enumerate(names) if name not in used}
    dates = {index: DATE for index, kind in enumerate(header.types) if kind == "date"}
    set_aside = dates | (unused if used <= set(names) else {})
    grid.origin = Origin("ARFF", target=target, lacks_target=target is None, set_aside=set_aside)
    return grid


def _read_header(source: Source) -> _Header:
    """liac-arff refuses dates, ranges and KEEL's keywords, so it is given a header made from this one."""
    header = _Header()
    for header.end, line in enumerate(map(str.strip, source.open()), 1):
        keyword = line.split(maxsplit=1)[0].lower() if line else ""
        if keyword == "@data" and header.names:
            return header
        if keyword in ("@input", "@inputs", "@output", "@outputs"):
            header.lists[keyword.strip("@s")] = [name.strip(" \t'\"") for name in line[len(keyword) :].split(",")]
        elif keyword == "@attribute":
            match = _ATTRIBUTE.match(line)
            kind = "" if match is None else match[2] if match[2].startswith("{") else match[2].lower()
            if match is None or not (kind.startswith("{") or kind in {*_NUMERIC, "string", "date"}):
                raise InputError(
                    f"line {header.end} declares no numeric, nominal, string or date attribute: {line[:60]}."
                )
            header.names.append(re.sub(r"\\(.)", r"\1", match[1][1:-1]) if match[1][0] in "'\"" else match[1])
            header.types.append("numeric" if kind in _NUMERIC else kind)
        elif keyword and not keyword.startswith(("%", "@")):
            raise InputError(f"line {header.end} is in the header, but is no declaration: {line[:60]}.")
    raise InputError("there is no @data line below its attributes. Is the file cut off?")


def _read_plain(source: Source, header: _Header) -> Grid:
    """Rows without quotes, braces or comments are plain delimited text, which is read many times faster."""
    first = next((line for line in source.open(header.end) if line.strip()), None)
    separator = " " if first and "," not in first else ","
    if not (body := head_records(source, separator, after_line=header.end)):
        raise InputError("there are no rows below @data.")
    layout = Layout(separator, ".", header.names, header.end, header.end, body)
    return read_body(source, layout, {index for index, kind in enumerate(header.types) if kind != "numeric"})


def _read_by_rules(source: Source, header: _Header) -> Grid:
    line_number = header.end

    def data_lines() -> Iterator[str]:
        nonlocal line_number
        for line_number, line in enumerate(source.open(header.end, reporting=True), header.end + 1):  # noqa: B007
            yield _ROW_WEIGHT.sub("", line.strip()).replace("<null>", "?")

    starts = [line.lstrip()[0] for line in source.open(header.end) if line.strip() and line.lstrip()[0] != "%"]
    sparse, count = set(starts) == {"{"}, min(len(starts), source.request.max_rows or len(starts))
    check_size(count, len(header.names))
    declared = [
        f"@attribute a{index} {'string' if kind == 'date' else kind}" for index, kind in enumerate(header.types)
    ]
    grid = Grid(header.names, np.zeros((len(header.names), count)))
    try:
        lines = chain(["@relation table"], declared, ["@data"], data_lines())
        decoded = arff.ArffDecoder().decode(lines, return_type=arff.LOD_GEN if sparse else arff.DENSE_GEN)
        # What a sparse row omits is 0, which for a nominal attribute is its first label.
        texts = {
            index: np.full(count, kind[0] if isinstance(kind, list) else None, object)
            for index, (_, kind) in enumerate(decoded["attributes"])
            if kind != "NUMERIC"
        }
        for row, cells in enumerate(islice(decoded["data"], count)):
            for index, cell in cells.items() if sparse else enumerate(cells):
                (texts[index] if index in texts else grid.values[index])[row] = cell
    except (arff.ArffException, ValueError, IndexError) as error:
        problem = _PROBLEMS.get(type(error), "cannot be read. Check its quotes, commas and braces")
        where = f"line {line_number}" if line_number > header.end else "a list of labels in the header"
        raise InputError(f"{where} {problem.format(len(header.names))}.") from error
    for index, column in texts.items():
        grid.set_text(index, column)
    return grid


def _find_target(header: _Header, grid: Grid) -> int | None:
    """KEEL names it. In ARFF it is an attribute called so, or else by custom the last one, if that can hold classes."""
    for name in header.lists.get("output", []):
        if name in header.names:
            return header.names.index(name)
    last = len(header.names) - 1
    for index in range(last, -1, -1):
        if TARGET_NAMES[0].fullmatch(header.names[index]):
            return index
    few_values = header.types[last] != "date" and len(np.unique(grid.values[last])) <= min(10, grid.values.shape[1] / 4)
    return last if header.types[last].startswith("{") or few_values else None
