"""The rules as an Excel workbook."""

from collections.abc import Sequence

from subsetlab.reporting.rules.sheets import figure_cells, figure_headings
from subsetlab.reporting.rules.summary import rules_caption
from subsetlab.reporting.rules.text import member_rows, rules_title, term_rows
from subsetlab.reporting.sheets import Cell, Section, Sheet, share
from subsetlab.reporting.workbook import workbook
from subsetlab.rules.classes import ClassRule, ClassRules
from subsetlab.runs.run import Run


def rules_workbook(run: Run) -> bytes:
    """One line for each condition, so that a long rule never outgrows a cell."""
    rules = run.rules
    lines: list[Sequence[Cell]] = []
    for index, rule in rules.indexed.items():
        conditions = [str(each) for each in rules.phrases(rule)]
        default = "no rule applies" if isinstance(rule, ClassRule) else "before any rule applies"
        premise = f"IF {conditions[0]}" if conditions else default
        labels = [rule.label] if isinstance(rule, ClassRule) else []
        lines.append((rules.name(index), premise, *labels, *figure_cells(rules, rule)))
        lines += [(None, f"AND {condition}") for condition in conditions[1:]]
    outcome = [f"THEN {rules.target} is"] if isinstance(rules, ClassRules) else []
    listed = Sheet(rules_title(run), ("Rule", "Conditions", *outcome, *figure_headings(rules)), lines)
    others = [Sheet("Terms", ("Column", "Term", "Means", "Exactly"), term_rows(rules))] if rules.is_linguistic else []
    if members := [(rule, name, member) for rule, name, own in member_rows(rules) for member in own]:
        others.append(Sheet("Lists of values", ("Rule", "Column", "Value"), members))
    if isinstance(rules, ClassRules) and (points := rules.starting_points()):
        classes = list(zip(points, points.values(), map(share, rules.base_rates), strict=True))
        others.append(Sheet("Classes", ("Class", "Starting points", "Rows"), classes))
    first = Section("Rules", [rules_caption(run.answer), rules.how_to_read], [listed])
    return workbook([first, *(Section(sheet.title, [], [sheet]) for sheet in others)])
