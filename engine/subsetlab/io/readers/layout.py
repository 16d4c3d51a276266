"""Finding the table in a text: its separator, header and decimal mark."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, zip_longest

from subsetlab.errors import InputError
from subsetlab.io.cells import decimal_mark, is_blank, is_number
from subsetlab.io.names import TARGET_NAMES
from subsetlab.io.readers.source import Source
from subsetlab.phrases import counted

_SEPARATORS = "\t;|,"  # the earlier wins a tie: a comma inside cells is far commoner than a tab
#: Splits nothing, so that each line is one cell.
_NO_SEPARATOR = "\x1f"
_THOUSAND_OR_FRACTION = re.compile(r"\D{0,2}[1-9]\d{0,2}([.,])\d{3}\D{0,2}")
# Dollars and pounds are written with a decimal point.
_THOUSANDS_OF_MONEY = re.compile(r"[$£][1-9]\d{0,2},\d{3}")
_MAX_RECORDS = 200
_FEWEST_RECORDS = 12
_MAX_TITLES = 3
_ENOUGH_TEXT = 200_000
_INSPECTED_COLUMNS = 100

csv.field_size_limit(2**31 - 1)  # a wide line read with the wrong separator is one enormous cell


@dataclass(frozen=True)
class Record:
    cells: list[str]
    #: Its row in a spreadsheet, and the line on which it ends. Both count from 1; a cell may span lines.
    row: int
    line: int

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")


@dataclass(frozen=True)
class Layout:
    separator: str
    decimal: str
    names: list[str]
    #: 0 if there is none.
    header_row: int
    #: How many lines precede the first row of data.
    body_line: int
    #: The first rows of data.
    body: list[Record]
    notices: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)

    def too_many_cells(self, line: int, cells: int) -> InputError:
        return InputError(
            f"line {line} has {cells} cells, but the table has {len(self.names)} columns. "
            f"A value that holds {self.separator!r} needs quotes around it."
        )


def split_lines(
    source: Source, separator: str, after_line: int, reporting: bool = False
) -> Iterator[tuple[list[str], int]]:
    """Each row's cells, and the line of the file on which it ends."""
    text = source.open(after_line, reporting)
    lines = (line.replace("\t", " ").strip() for line in text) if separator == " " else text
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return ((cells, after_line + reader.line_num) for cells in reader)


def records(source: Source, separator: str, after_line: int = 0) -> Iterator[Record]:
    """The rows that are not empty."""
    for row, (cells, line) in enumerate(split_lines(source, separator, after_line), after_line + 1):
        if (record := Record(list(map(str.strip, cells)), row, line)).filled:
            yield record


def find_layout(source: Source) -> Layout:
    header_row, notices = source.options.header_row, []
    separator, head = find_separator(source)
    index = 0 if header_row else _find_first_row(head)
    first, below = head[index], head[index + 1 :]
    if header_row and first.row != header_row:
        raise InputError(f"row {header_row} is empty, so it cannot be the header.")
    if index:
        notices.append(f"Skipped {counted(index, 'line')} above the table.")

    if header_row or (header_row is None and (not below or _is_header(first.cells, below))):
        names, header_row, body_line, body = first.cells, first.row, first.line, below
        if body and _has_row_names(first, body):
            names = ["", *names]
    else:
        if header_row is None:
            notices.append("The file has no header row, so its columns are numbered.")
        names, header_row, body = [""] * len(first.cells), 0, head[index:]
        body_line = head[index - 1].line if index else 0
    if not body:
        raise InputError("there is a header but there are no rows below it.")
    decimal, doubts = find_decimal(source, separator, body)
    return Layout(separator, decimal, names, header_row, body_line, body, notices, doubts)


def find_decimal(source: Source, separator: str, body: list[Record]) -> tuple[str, list[str]]:
    """The decimal mark, and the doubt about it if no cell settles it."""
    cells = [cell for record in body for cell in record.cells[:_INSPECTED_COLUMNS]]
    if known := source.options.decimal or decimal_mark(cells):
        return known, []
    if any(map(_THOUSANDS_OF_MONEY.fullmatch, cells)):
        return ".", []
    decimal = "," if separator == ";" else "."
    for cell in cells:
        if (match := _THOUSAND_OR_FRACTION.fullmatch(cell)) and (separator == ";" or match[1] == ","):
            taken, other = ("a fraction", "thousands") if match[1] == decimal else ("thousands", "a fraction")
            return decimal, [f"'{cell}' was read as {taken}. If it is {other}, change the decimal mark (--decimal)."]
    return decimal, []


def has_features_in_rows(layout: Layout) -> bool:
    """Whether the first column reads like a header: its cells differ, and one names a row of class labels."""

    def names_target(cell: str) -> bool:
        return any(pattern.fullmatch(cell) for pattern in TARGET_NAMES)

    def holds_labels(cells: list[str]) -> bool:
        labels = [cell for cell in cells[1:] if cell]
        return len(cells[0]) > 1 and names_target(cells[0]) and 1 < len(set(labels)) <= len(labels) / 3

    rows = [layout.names, *(record.cells for record in layout.body)]
    if len({cells[0] for cells in rows}) < len(rows) or not any(map(holds_labels, rows)):
        return False
    return not any(map(names_target, layout.names[1:]))


def find_transposed_layout(source: Source, upright: Layout) -> Layout:
    """With features in rows, the first line may be mostly blank without being a title."""
    first_row = upright.header_row or upright.body[0].row
    if not source.options.header_row:
        full = (record for record in head_records(source, upright.separator) if len(record.cells) == len(upright.names))
        first_row = min([first_row, *(record.row for record in full if any(map(is_number, record.cells[1:])))])
    return find_layout(source.with_options(replace(source.options, header_row=first_row, separator=upright.separator)))


def head_records(source: Source, separator: str, first_row: int = 0, after_line: int = 0) -> list[Record]:
    head: list[Record] = []
    filled = (record for record in records(source, separator, after_line) if record.row >= first_row)
    size = 0
    for record in islice(filled, _MAX_RECORDS):
        head.append(record)
        size += sum(map(len, record.cells))
        if size > _ENOUGH_TEXT and len(head) >= _FEWEST_RECORDS:
            break
    return head


def _usual_width(head: list[Record]) -> tuple[int, float]:
    """The commonest number of cells, and the share of records that have it (none, if that is one cell)."""
    widths = Counter(len(record.cells) for record in head if len(record.cells) > 1)
    width = max(widths, key=lambda width: (widths[width], width), default=1)
    return width, widths[width] / len(head)


def find_separator(source: Source) -> tuple[str, list[Record]]:
    """The separator, and the first records from the header row on, if that is known."""
    given, first_row = source.options.separator, source.options.header_row or 0
    heads = {separator: head_records(source, separator, first_row) for separator in given or _SEPARATORS}
    if not all(heads.values()):  # nothing but separators
        raise InputError(f"there is nothing in row {first_row} or below it." if first_row > 1 else "the file is empty.")

    def agreement(separator: str) -> float:
        """The share of lines that this separator splits, plus the share that it splits alike."""
        head = heads[separator]
        return sum(len(record.cells) > 1 for record in head) / len(head) + _usual_width(head)[1]

    separator = max(heads, key=agreement)
    if given:
        return separator, heads[separator]
    if source.request.keep_cells:  # rows to predict on may hold just the one column that the rules use
        whole = head_records(source, _NO_SEPARATOR, first_row)
        one_name = all(len(head[0].cells) == 1 for head in heads.values())
        if one_name and _is_numeric([record.cells[0] for record in whole[1:]]):
            return _NO_SEPARATOR, whole
    if agreement(separator) >= 0.5:
        return separator, heads[separator]
    spaced = head_records(source, " ", first_row)
    if _usual_width(spaced)[1] >= 0.8:
        return " ", spaced
    if source.request.keep_cells:
        return _NO_SEPARATOR, whole
    raise InputError("found only one column. Columns must be separated by commas, semicolons, tabs or bars.")


def _find_first_row(head: list[Record]) -> int:
    """Titles and notes above a table fill fewer cells than its header does."""
    width, _ = _usual_width(head)
    fullest = max(record.filled for record in head if len(record.cells) <= width)
    index = next(index for index, record in enumerate(head) if record.filled > fullest / 2)
    for _ in range(_MAX_TITLES):
        if len(head) < index + 3 or not _supersedes(head[index + 1], head[index], head[index + 2 :], fullest):
            break
        index += 1
    return index


def _supersedes(second: Record, first: Record, below: list[Record], fullest: int) -> bool:
    """Whether `second` is the header, and `first` only a title that happens to fill many cells."""
    if any(map(is_number, second.cells)) or _recurs(second.cells, below):
        return False
    if first.filled + (first.cells[0] == "") < fullest:  # only the name above the row labels is commonly left out
        return second.filled > first.filled
    # A row of units under a real header has gaps or repeats.
    names = {cell for cell in second.cells if not is_blank(cell) and cell[0] not in "(["}
    seen_below = any(cell in column for cell, column in zip(second.cells, columns_of(below), strict=False))
    return len(names) >= fullest and not seen_below and any(map(_is_numeric, columns_of(below)))


def _is_numeric(column: Sequence[str]) -> bool:
    values = [value for value in column[:40] if not is_blank(value)]
    return sum(map(is_number, values)) > 0.8 * len(values)


def _recurs(cells: list[str], below: list[Record]) -> bool:
    """Whether most of these cells stand again lower in their columns, as data does and names do not."""
    pairs = list(zip(cells, columns_of(below), strict=False))
    return sum(cell in column for cell, column in pairs) > len(pairs) / 2


def columns_of(body: list[Record]) -> Iterator[tuple[str, ...]]:
    return zip_longest(*(record.cells for record in body), fillvalue="")


def _is_header(cells: list[str], below: list[Record]) -> bool:
    named = [cell for cell in cells if cell]
    if len(named) > 2 and named == [str(index) for index in range(len(named))]:
        return True
    over_numbers, new_categories = 0, []
    for cell, column in zip(cells, columns_of(below), strict=False):
        values = [value for value in column if not is_blank(value)]
        if not values or is_blank(cell):
            continue
        if _is_numeric(values):
            if not is_number(cell):
                return True
            over_numbers += 1
        elif len(set(values)) <= len(values) / 2:
            new_categories.append(cell not in values)
    if over_numbers:  # names such as years or wavelengths, beside a word above the categories
        return bool(new_categories) and all(new_categories) and len(set(named)) == len(named)
    return not _recurs(cells, below)


def _has_row_names(header: Record, body: list[Record]) -> bool:
    """R writes a name before each row, and no cell above those."""
    one_longer = all(len(record.cells) == len(header.cells) + 1 for record in body)
    distinct = len({record.cells[0] for record in body}) == len(body)
    return one_longer and distinct and any(record.cells[-1] for record in body)
