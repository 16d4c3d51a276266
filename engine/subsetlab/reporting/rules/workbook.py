"""The rules as an Excel workbook."""

from collections.abc import Sequence

from subsetlab.reporting.rules.summary import rules_caption
from subsetlab.reporting.rules.text import rules_title, term_rows
from subsetlab.reporting.sheets import Cell, Section, Sheet, share
from subsetlab.reporting.workbook import workbook
from subsetlab.rules.model import rule_name
from subsetlab.runs.run import Run


def rules_workbook(run: Run) -> bytes:
    """One line for each condition, so that a long rule never outgrows a cell."""
    rules = run.rules
    lines: list[Sequence[Cell]] = []
    for index, rule in rules.indexed.items():
        conditions = [str(each) for each in rules.phrases(rule)]
        premise = f"IF {conditions[0]}" if conditions else "no rule applies"
        lines.append((rule_name(index), premise, rule.label, rule.strength, share(rule.covers), share(rule.right)))
        lines += [(None, f"AND {condition}") for condition in conditions[1:]]
    listed = Sheet(
        rules_title(run), ("Rule", "Conditions", f"THEN {rules.target} is", "Strength", "Covers", "Right"), lines
    )
    pages = [Section("Rules", [rules_caption(run.answer), rules.how_to_read], [listed])]
    if points := rules.starting_points():
        classes = list(zip(points, points.values(), map(share, rules.base_rates), strict=True))
        for sheet in (
            Sheet("Terms", ("Column", "Term", "Means", "Exactly"), term_rows(rules)),
            Sheet("Classes", ("Class", "Starting points", "Rows"), classes),
        ):
            pages.append(Section(sheet.title, [], [sheet]))
    return workbook(pages)
