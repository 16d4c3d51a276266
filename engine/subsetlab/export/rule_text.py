"""The rules as plain text."""

from subsetlab.phrases import paragraph
from subsetlab.rules.wording import HOW_TO_READ, evidence, rule_text
from subsetlab.runs.rule_summary import rules_caption
from subsetlab.runs.run import Run


def rules_text(run: Run) -> str:
    rules = run.rules
    parts = [f"Rules for {rules.target}, from {run.dataset.table.name}", paragraph(rules_caption(run.answer))]
    for number, rule in enumerate(rules.rules, start=1):
        parts.append(f"Rule {number} {evidence(rule)}:\n  " + rule_text(rule, rules, joint="\n  "))
    return "\n\n".join([*parts, paragraph(HOW_TO_READ)]) + "\n"
