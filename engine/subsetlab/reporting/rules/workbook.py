"""The rules as an Excel workbook."""

from collections.abc import Sequence

from subsetlab.reporting.rules.summary import rules_caption
from subsetlab.reporting.rules.text import rules_title, term_rows
from subsetlab.reporting.sheets import Cell, Section, Sheet, share
from subsetlab.reporting.workbook import workbook
from subsetlab.rules.linguistic.model import LinguisticRules, Otherwise, Rule
from subsetlab.rules.wording import how_to_read, numbered, phrases, rule_name
from subsetlab.runs.run import Run


def rules_workbook(run: Run) -> bytes:
    """One line for each condition, so that a long rule never outgrows a cell."""
    rules = run.rules
    lines: list[Sequence[Cell]] = []
    for number, rule in numbered(rules).items():
        conditions = [] if isinstance(rule, Otherwise) else [str(each) for each in phrases(rule, rules)]
        premise = f"IF {conditions[0]}" if conditions else "no rule applies"
        strength = rule.strength if isinstance(rule, Rule) else None
        lines.append((rule_name(number), premise, rule.label, strength, share(rule.covers), share(rule.right)))
        lines += [(None, f"AND {condition}") for condition in conditions[1:]]
    listed = Sheet(
        rules_title(run), ("Rule", "Conditions", f"THEN {rules.target} is", "Strength", "Covers", "Right"), lines
    )
    pages = [Section("Rules", [rules_caption(run.answer), how_to_read(rules)], [listed])]
    if isinstance(rules, LinguisticRules):
        classes = list(zip(rules.classes, rules.bases, map(share, rules.shares), strict=True))
        for sheet in (
            Sheet("Terms", ("Column", "Term", "Means", "Exactly"), term_rows(rules)),
            Sheet("Classes", ("Class", "Head start", "Rows"), classes),
        ):
            pages.append(Section(sheet.title, [], [sheet]))
    return workbook(pages)
