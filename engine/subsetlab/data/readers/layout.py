"""Finding the table in a text file: its separator, header and decimal mark."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest

from subsetlab.data.cells import CODE, decimal_mark, is_blank, is_number
from subsetlab.errors import InputError
from subsetlab.phrases import counted

_SEPARATORS = "\t;|,"  # the earlier wins a tie: a comma inside cells is far commoner than a tab
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_VERBATIM = re.compile(rf"^(?:true|false|{CODE.pattern})$", re.IGNORECASE | re.MULTILINE)
_MOST_RECORDS = 200
_FEWEST_RECORDS = 12
_MOST_TITLES = 3
_ENOUGH_TEXT = 200_000
_INSPECTED_COLUMNS = 100

csv.field_size_limit(2**31 - 1)  # a wide line read with the wrong separator is one enormous cell


@dataclass(frozen=True)
class Record:
    cells: list[str]
    #: The line on which it ends, counted from 1, and the offset of the text that follows.
    line: int
    end: int

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")


@dataclass(frozen=True)
class Layout:
    separator: str
    decimal: str
    names: list[str]
    #: Cells in the longest line, which trailing separators can make more than there are names.
    width: int
    #: How many lines and characters precede the first row of data.
    body_line: int
    body_offset: int
    #: Columns that pandas must leave as text, because it would drop leading zeros or respell TRUE.
    verbatim: list[int]
    notices: list[str]

    def too_many_cells(self, line: int, cells: int) -> InputError:
        return InputError(
            f"line {line} has {cells} cells, but the table has {len(self.names)} columns. "
            f"A value that holds {self.separator!r} needs quotes around it."
        )


def records(text: str, separator: str) -> Iterator[Record]:
    end = 0

    def lines() -> Iterator[str]:
        nonlocal end
        for match in _LINE.finditer(text):
            end = match.end()
            yield match[0].strip() if separator == " " else match[0]

    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True)
    for cells in reader:
        yield Record([cell.strip() for cell in cells], reader.line_num, end)


def find_layout(text: str) -> Layout:
    separator, head = _find_separator(text)
    place = _find_first_row(head)
    first, below = head[place], head[place + 1 :]
    notices = [f"Skipped {counted(place, 'line')} above the table."] if place else []

    if not below or _is_header(first.cells, below):
        names, last_before_body, body = first.cells, first, below
        if body and _has_row_names(first, body):
            names = ["", *names]
    else:
        names, body = [""] * len(first.cells), head[place:]
        last_before_body = head[place - 1] if place else Record([], 0, 0)
        notices.append("The file has no header row, so its columns are numbered.")
    if not body:
        raise InputError("there is a header but there are no rows below it.")

    width = max(len(names), *(len(record.cells) for record in body))
    cells = (cell for record in body for cell in record.cells[:_INSPECTED_COLUMNS])
    layout = Layout(
        separator=separator,
        decimal=decimal_mark(cells) or ("," if separator == ";" else "."),
        names=names,
        width=width,
        body_line=last_before_body.line,
        body_offset=last_before_body.end,
        verbatim=[place for place, column in enumerate(_columns(body)) if _VERBATIM.search("\n".join(column))],
        notices=notices,
    )
    for record in body:
        if any(record.cells[len(names) :]):
            raise layout.too_many_cells(record.line, len(record.cells))
    return layout


def _head(text: str, separator: str) -> list[Record]:
    head: list[Record] = []
    for record in islice((record for record in records(text, separator) if record.filled), _MOST_RECORDS):
        head.append(record)
        if record.end > _ENOUGH_TEXT and len(head) >= _FEWEST_RECORDS:
            break
    return head


def _usual_width(head: list[Record]) -> tuple[int, float]:
    """The commonest number of cells, and the share of records that have it (none, if that is one cell)."""
    widths = Counter(len(record.cells) for record in head if len(record.cells) > 1)
    width = max(widths, key=lambda width: (widths[width], width), default=1)
    return width, widths[width] / len(head)


def _find_separator(text: str) -> tuple[str, list[Record]]:
    heads = {separator: _head(text, separator) for separator in _SEPARATORS}
    if not all(heads.values()):  # nothing but separators
        raise InputError("the file is empty.")

    def agreement(separator: str) -> float:
        """The share of lines that this separator splits, plus the share that it splits alike."""
        head = heads[separator]
        return sum(len(record.cells) > 1 for record in head) / len(head) + _usual_width(head)[1]

    separator = max(heads, key=agreement)
    if agreement(separator) < 0.5:
        spaced = _head(text, " ")
        if _usual_width(spaced)[1] < 0.8:
            raise InputError("found only one column. Columns must be separated by commas, semicolons, tabs or bars.")
        return " ", spaced
    return separator, heads[separator]


def _find_first_row(head: list[Record]) -> int:
    """Titles and notes above a table fill fewer cells than its header does."""
    width, _ = _usual_width(head)
    fullest = max(record.filled for record in head if len(record.cells) <= width)
    place = next(place for place, record in enumerate(head) if record.filled > fullest / 2)
    for _ in range(_MOST_TITLES):
        if len(head) < place + 3 or not _supersedes(head[place + 1], head[place], head[place + 2 :], fullest):
            break
        place += 1
    return place


def _supersedes(second: Record, first: Record, below: list[Record], fullest: int) -> bool:
    """Whether `second` is the header, and `first` only a title that happens to fill many cells."""
    if any(map(is_number, second.cells)) or _recurs(second.cells, below):
        return False
    if first.filled + (first.cells[0] == "") < fullest:  # only the name above the row labels is commonly left out
        return second.filled > first.filled
    # A row of units under a real header has gaps or repeats.
    names = {cell for cell in second.cells if not is_blank(cell) and cell[0] not in "(["}
    return len(names) >= fullest and any(map(_is_numeric, _columns(below)))


def _is_numeric(column: Sequence[str]) -> bool:
    values = [value for value in column[:40] if not is_blank(value)]
    return sum(map(is_number, values)) > 0.8 * len(values)


def _recurs(cells: list[str], below: list[Record]) -> bool:
    """Whether most of these cells stand again lower in their columns, as data does and names do not."""
    pairs = list(zip(cells, _columns(below), strict=False))
    return sum(cell in column for cell, column in pairs) > len(pairs) / 2


def _columns(body: list[Record]) -> Iterator[tuple[str, ...]]:
    return zip_longest(*(record.cells for record in body), fillvalue="")


def _is_header(cells: list[str], below: list[Record]) -> bool:
    named = [cell for cell in cells if cell]
    if len(named) > 2 and named == [str(place) for place in range(len(named))]:
        return True
    over_numbers, new_categories = 0, []
    for cell, column in zip(cells, _columns(below), strict=False):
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
