"""Sheets as an Excel workbook. Figures stay numbers, and names stay text."""

import io
from collections.abc import Mapping, Sequence
from math import isnan
from typing import Any

from subsetlab.reporting.experiment.tables import Sheet

_AS_WRITTEN = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}


def workbook(notes: Sequence[str], sheets: Sequence[Sheet], runs: Sequence[Mapping[str, Any]]) -> bytes:
    from xlsxwriter import Workbook  # slow to import

    out = io.BytesIO()
    with Workbook(out, _AS_WRITTEN) as book:
        bold = book.add_format({"bold": True})
        figures = [book.add_format({"bold": marked, "num_format": "0.0##"}) for marked in (False, True)]
        for sheet in sheets:
            page = book.add_worksheet(sheet.name)
            _write_block(page, 2, sheet, "number", bold, figures)
            end = len(sheet.rows) + 4
            if any(not isnan(entry.spread) for row in sheet.rows for entry in row):
                page.write_string(end, 0, "Standard deviation", bold)
                _write_block(page, end + 1, sheet, "spread", bold, figures)
            page.autofit()
            page.write_string(0, 0, sheet.title, bold)  # last, or the first column would be as wide as it
        page = book.add_worksheet("runs")
        for number, row in enumerate([runs[0], *(run.values() for run in runs)] if runs else []):
            _write_row(page, number, list(row), None if number else bold)
        page.freeze_panes(1, 0)
        page.autofit()
        page = book.add_worksheet("conclusion")
        for number, note in enumerate(notes):
            page.write_string(number, 0, note)
    return out.getvalue()


def _write_row(page: Any, number: int, values: Sequence[Any], style: Any) -> None:
    """`write` would take text in {=...} for a formula."""
    for index, value in enumerate(values):
        (page.write_string if isinstance(value, str) else page.write)(number, index, value, style)


def _write_block(page: Any, top: int, sheet: Sheet, field: str, bold: Any, figures: Sequence[Any]) -> None:
    _write_row(page, top, sheet.header, bold)
    rows = [row for row in sheet.rows if field == "number" or any(not isnan(entry.spread) for entry in row)]
    for number, row in enumerate(rows, top + 1):
        for index, entry in enumerate(row):
            if not isnan(value := getattr(entry, field)):
                page.write_number(number, index, value, figures[entry.marked and field == "number"])
            elif isnan(entry.number) and entry.text:
                page.write_string(number, index, entry.text)
