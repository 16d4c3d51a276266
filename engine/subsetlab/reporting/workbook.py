"""Sections of text and tables as an Excel workbook. Figures stay numbers, and names stay text."""

import io
from collections.abc import Sequence
from typing import Any

from subsetlab.reporting.sheets import Points, Section, Share, shown

_WIDEST = 70
_TEXT_COLUMNS = 8


def workbook(sections: Sequence[Section]) -> bytes:
    """One worksheet for each section."""
    from xlsxwriter import Workbook  # slow to import

    out = io.BytesIO()
    with Workbook(out, {"in_memory": True}) as book:
        styles = {
            "title": book.add_format({"bold": True, "font_size": 12}),
            "heading": book.add_format({"bold": True, "bg_color": "#e5effb"}),
            "text": book.add_format({"text_wrap": True, "valign": "top"}),
            Share: book.add_format({"num_format": "0.0%", "valign": "top"}),
            Points: book.add_format({"num_format": "0.0%", "valign": "top"}),
        }
        for section in sections:
            _write_section(book.add_worksheet(section.title), section, styles)
    return out.getvalue()


def _write_section(page: Any, section: Section, styles: dict[Any, Any]) -> None:
    lines = [line for sheet in section.tables for line in (sheet.headings, *sheet.rows)]
    widths = [
        min(max((len(shown(line[index])) for line in lines if index < len(line)), default=8) + 3, _WIDEST)
        for index in range(max([_TEXT_COLUMNS, *map(len, lines)]))
    ]
    for index, width in enumerate(widths):
        page.set_column(index, index, width)
    row = 0
    for text in section.paragraphs:
        page.merge_range(row, 0, row, _TEXT_COLUMNS - 1, "", styles["text"])
        page.write_string(row, 0, text, styles["text"])
        page.set_row(row, 15 * (1 + len(text) // sum(widths[:_TEXT_COLUMNS])) + 4)  # merged cells do not grow
        row += 1
    for sheet in section.tables:
        page.write_string(row + 1, 0, sheet.title, styles["title"])
        row += 2
        for line in filter(None, [sheet.headings, *sheet.rows]):
            for index, cell in enumerate(line):
                if isinstance(cell, str):  # never as a formula or a link
                    page.write_string(row, index, cell, styles["heading" if line is sheet.headings else "text"])
                elif cell is not None:
                    page.write_number(row, index, cell, styles.get(type(cell), styles["text"]))
            row += 1
