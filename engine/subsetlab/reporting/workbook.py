"""Sections of text and tables as an Excel workbook. Figures stay numbers, and names stay text."""

import io
from collections.abc import Sequence
from math import isnan
from typing import Any

from subsetlab.reporting.sheets import Cell, Section, Statistic, shown

_WIDEST = 70
_TEXT_COLUMNS = 8
#: The widths of the columns are set from this many rows of each table.
_MEASURED_ROWS = 1000
_STYLES: dict[str, dict[str, Any]] = {
    "title": {"bold": True, "font_size": 12},
    "heading": {"bold": True, "bg_color": "#e5effb"},
    "plain": {"text_wrap": True},
    "share": {"num_format": "0.0%"},
    "statistic": {"num_format": "0.0##"},
    "large": {"num_format": "#,##0"},
    "small": {"num_format": "General"},
    "marked": {"num_format": "0.0##", "bold": True},
}


def workbook(sections: Sequence[Section]) -> bytes:
    """One worksheet for each section."""
    from xlsxwriter import Workbook  # slow to import

    out = io.BytesIO()
    with Workbook(out, {"in_memory": True}) as book:
        styles = {name: book.add_format(style | {"valign": "top"}) for name, style in _STYLES.items()}
        for section in sections:
            _write_section(book.add_worksheet(section.title), section, styles)
    return out.getvalue()


def _write_section(page: Any, section: Section, styles: dict[str, Any]) -> None:
    lines = [line for sheet in section.tables for line in (sheet.headings, *sheet.rows[:_MEASURED_ROWS])]
    widths = [
        min(max((len(shown(line[index])) for line in lines if index < len(line)), default=8) + 3, _WIDEST)
        for index in range(max([_TEXT_COLUMNS, *map(len, lines)]))
    ]
    for index, width in enumerate(widths):
        page.set_column(index, index, width)
    row = 0
    if section.caption:
        page.write_string(0, 0, section.caption, styles["title"])
        row += 1
    for text in section.paragraphs:
        page.merge_range(row, 0, row, _TEXT_COLUMNS - 1, "", styles["plain"])
        page.write_string(row, 0, text, styles["plain"])
        page.set_row(row, 15 * (1 + len(text) // sum(widths[:_TEXT_COLUMNS])) + 4)  # merged cells do not grow
        row += 1
    for sheet in section.tables:
        if sheet.title:
            page.write_string(row + 1, 0, sheet.title, styles["title"])
            row += 2
        elif row:
            row += 1
        elif sheet.headings:  # they are the worksheet's first row
            page.freeze_panes(1, 0)
        for line in filter(None, [sheet.headings, *sheet.rows]):
            for index, cell in enumerate(line):
                value, style = _styled(cell)
                if isinstance(value, str):  # never as a formula or a link
                    page.write_string(row, index, value, styles["heading" if line is sheet.headings else style])
                elif value is not None and not isnan(value):
                    page.write_number(row, index, value, styles[style])
            row += 1


def _styled(cell: Cell) -> tuple[str | float | None, str]:
    if isinstance(cell, Statistic):
        size = "large" if abs(cell.number) >= 1000 else "small" if 0 < abs(cell.number) < 0.01 else "statistic"
        return cell.number, "share" if cell.is_share else "marked" if cell.marked else size
    return cell, "plain"
