"""Excel and OpenDocument workbooks. A sheet is spelled out as text, and its table is found as in any other text."""

import csv
import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from subsetlab.errors import InputError
from subsetlab.io.cells import LONGEST_WHOLE
from subsetlab.io.grid import Grid, check_size
from subsetlab.io.readers.delimited import read_delimited
from subsetlab.io.readers.source import Source, check_bytes
from subsetlab.phrases import suggestion

_INSPECTED_ROWS = 100
# A sheet with this share of the largest sheet's cells may be the one that is meant.
_LIKELY_SHARE = 0.25


def read_workbook(source: Source) -> Grid:
    with _explained():
        if source.content.startswith(b"PK"):
            check_bytes(sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(source.content)).infolist()))
        book = CalamineWorkbook.from_filelike(io.BytesIO(source.content))
        listed = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in listed]
        if source.options.sheet is None:
            shown = [sheet.name for sheet in listed if sheet.visible == SheetVisibleEnum.Visible]
            sheet, *others = _likely_sheets(book, shown or names, source)
        else:
            name = _find_sheet(source.options.sheet, names)
            sheet, others = book.get_sheet_by_name(name, load_merged_cells=False), []
        text = _spell_out(sheet, source)
    options = replace(source.options, separator="\t")
    try:
        grid = read_delimited(Source.of_text(text, replace(source.request, options=options)))
    except InputError as error:
        raise InputError(f"in the sheet '{sheet.name}', {str(error).replace('the file', 'everything')}") from error

    doubts = grid.origin.doubts
    if len(names) > 1 and source.options.sheet is None:
        remark = f" '{others[0].name}' holds a table too (--sheet)." if others else ""
        grid.notices.insert(0, f"Read the sheet '{sheet.name}'.{remark}")
        doubts = (grid.notices[0], *doubts) if others else doubts
    used = replace(grid.origin.options, sheet=sheet.name, separator=None)
    grid.origin = replace(grid.origin, format="workbook", options=used, sheets=tuple(names), doubts=doubts)
    return grid


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except PasswordError as error:
        raise InputError("the workbook has a password. Save a copy without one and open that.") from error
    except BaseException as error:
        # A panic in the library's Rust code is not an Exception, and has no class to import.
        damage = (CalamineError, zipfile.BadZipFile, NotImplementedError, OSError, UnicodeError)
        if isinstance(error, damage) or type(error).__name__ == "PanicException":
            raise InputError(f"this is not a workbook, or it is damaged or cut off ({error}).") from error
        raise


def _find_sheet(given: str, names: list[str]) -> str:
    numbered = {str(number): name for number, name in enumerate(names, 1)}
    known = numbered | {name.casefold(): name for name in names}
    if given.casefold() not in known:
        raise InputError(f"there is no sheet '{given}'. {suggestion(given, names)}")
    return known[given.casefold()]


def _likely_sheets(book: CalamineWorkbook, names: list[str], source: Source) -> list[CalamineSheet]:
    """The sheets that hold sizeable tables, the largest first. Of equals, the earlier comes first."""
    sized = []
    for name in names:
        source.request.progress(0)
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.height:
            filled = [len(row) - row.count("") for row in islice(filter(any, sheet.iter_rows()), _INSPECTED_ROWS)]
            sized.append((sheet.height * sum(count for count in filled if count > 1) / max(len(filled), 1), sheet))
    if not sized:
        raise InputError("every sheet is empty.")
    sized.sort(key=lambda pair: -pair[0])
    return [sheet for size, sheet in sized if size >= _LIKELY_SHARE * sized[0][0]]


def _spell_out(sheet: CalamineSheet, source: Source) -> str:
    check_size(sheet.height, sheet.width)
    text, request = io.StringIO(), source.request
    writer = csv.writer(text, delimiter="\t")
    spell = _spell if request.keep_cells else _spell_plainly
    for number, row in enumerate(sheet.iter_rows() if sheet.height else ()):
        request.progress(number / (sheet.total_height + 1))
        writer.writerow([cell if type(cell) is str else spell(cell) for cell in row])
    return text.getvalue()


def _spell(cell: object) -> str:
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() and abs(cell) < LONGEST_WHOLE else repr(cell)
    return str(cell).upper() if isinstance(cell, bool) else str(cell)


def _spell_plainly(cell: object) -> str:
    """1.234 gets a fourth decimal, so that decimal commas in the sheet's text cannot make it a thousand."""
    text = _spell(cell)
    return text + "0" if type(cell) is float and text[-4:-3] == "." and "e" not in text and abs(cell) >= 1 else text
