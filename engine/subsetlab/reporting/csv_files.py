"""Writing CSV files that a spreadsheet opens safely."""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import chain

from subsetlab.data.table import Table
from subsetlab.io.cells import FORMULA_START, is_number

_ROWS_A_BLOCK = 5000


def as_text(cell: str) -> str:
    """Text that a spreadsheet will show, not run."""
    return f"'{cell}" if FORMULA_START.match(cell) else cell


def csv_bytes(header: Iterable[str], rows: Iterable[Iterable[object]]) -> bytes:
    """The caller passes the user's text through `as_text`."""
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows(chain([header], rows))
    text = out.getvalue()
    # Without a byte order mark, Excel takes UTF-8 for the local code page. Plain ASCII needs none.
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def spelled_rows(table: Table, indices: list[int]) -> Iterator[tuple[str, ...]]:
    """Cells as the file had them, where reading changed more than the spelling of a plain number."""
    spellings = {index: [*map(as_text, table.categories[index]), ""] for index in indices if index in table.categories}
    originals = {index: table.originals[index].text for index in indices if index in table.originals}
    spellings |= {
        index: [*(cell if is_number(cell) else as_text(cell) for cell in text.cells), ""]
        for index, text in originals.items()
    }
    for start in range(0, table.row_count, _ROWS_A_BLOCK):
        columns, block = [], slice(start, start + _ROWS_A_BLOCK)
        for index in indices:
            if index in spellings:
                codes = originals[index].codes[block] if index in originals else table.codes(index, block)
                columns.append([spellings[index][code] for code in codes.tolist()])
            else:
                values = table.values[index, block].tolist()
                columns.append([repr(value).removesuffix(".0") if value == value else "" for value in values])
        yield from zip(*columns, strict=True)
