"""The rules as an Excel workbook."""

import io
from collections.abc import Sequence
from typing import Any

from xlsxwriter import Workbook

from subsetlab.export.rule_text import rules_title, term_rows
from subsetlab.rules.linguistic import LinguisticRules, Otherwise, Rule
from subsetlab.rules.wording import how_to_read, numbered, phrases, rule_name
from subsetlab.runs.rule_summary import rules_caption
from subsetlab.runs.run import Run

_HEADER_ROW = 4


def rules_workbook(run: Run) -> bytes:
    """One line for each condition, so that a long rule never outgrows a cell."""
    rules, content = run.rules, io.BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        sheet = book.add_worksheet("Rules")
        sheet.write_string(0, 0, rules_title(run), book.add_format({"bold": True, "font_size": 14}))
        sheet.write_string(1, 0, rules_caption(run.answer))
        sheet.write_string(2, 0, how_to_read(rules), book.add_format({"font_color": "#5a6675"}))
        lines: list[Sequence[Any]] = []
        for number, rule in numbered(rules).items():
            conditions = [] if isinstance(rule, Otherwise) else [str(each) for each in phrases(rule, rules)]
            premise = f"IF {conditions[0]}" if conditions else "no rule applies"
            strength = rule.strength if isinstance(rule, Rule) else ""
            lines.append((rule_name(number), premise, rule.label, strength, rule.covers, rule.right))
            lines += [(None, f"AND {condition}") for condition in conditions[1:]]
        header = ("Rule", "Conditions", f"THEN {rules.target} is", "Strength", "Covers", "Right")
        _write_table(book, sheet, _HEADER_ROW, header, lines, shares=(4, 5))

        if isinstance(rules, LinguisticRules):
            _write_table(book, book.add_worksheet("Terms"), 0, ("Column", "Term", "Means", "Exactly"), term_rows(rules))
            classes = list(zip(rules.classes, rules.bases, rules.shares, strict=True))
            _write_table(book, book.add_worksheet("Classes"), 0, ("Class", "Head start", "Rows"), classes, shares=(2,))
    return content.getvalue()


def _write_table(
    book: Any, sheet: Any, top: int, header: Sequence[str], lines: Sequence[Sequence[Any]], shares: Sequence[int] = ()
) -> None:
    """Text is written as text, so that a name such as `=A1` is never run. A line with a first cell starts a group."""
    heading, plain = book.add_format({"bold": True, "bg_color": "#e5effb"}), book.add_format()
    ruled = {"top": 1, "top_color": "#dde2e9"}
    first, share = book.add_format(ruled), book.add_format(ruled | {"num_format": "0%"})
    widths = [len(title) for title in header]
    for row, line in enumerate([header, *lines]):
        for column, cell in enumerate(line):
            style = heading if row == 0 else plain if line[0] is None else share if column in shares else first
            if isinstance(cell, float):
                sheet.write_number(top + row, column, cell, style)
            elif cell:
                sheet.write_string(top + row, column, cell, style)
                widths[column] = max(widths[column], len(cell))
            else:
                sheet.write_blank(top + row, column, None, style)
    for column, width in enumerate(widths):
        sheet.set_column(column, column, min(width + 3, 90))
    sheet.freeze_panes(top + 1, 0)
