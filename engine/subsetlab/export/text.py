"""Plain-text renderings."""

import textwrap

from subsetlab.rules.wording import HOW_TO_READ, evidence, rule_text
from subsetlab.runs.run import Run
from subsetlab.runs.summary import explanation, headline, rules_caption, unsure_columns


def _paragraph(text: str) -> str:
    return textwrap.fill(text, 100)


def rules_text(run: Run) -> str:
    rules = run.answer.rules
    parts = [f"Rules for {rules.target}, from {run.dataset.table.name}", _paragraph(rules_caption(run.answer))]
    for number, rule in enumerate(rules.rules, start=1):
        parts.append(f"Rule {number} {evidence(rule)}:\n  " + rule_text(rule, rules, joint="\n  "))
    return "\n\n".join([*parts, _paragraph(HOW_TO_READ)]) + "\n"


def run_text(run: Run) -> str:
    """The whole answer, for a terminal."""
    result = run.answer
    lines = [f"  {name}" for name in result.selected]
    if result.held_out is not None:
        votes, folds, width = result.held_out.votes, len(result.held_out.folds), max(map(len, result.selected))
        lines = [f"  {name:{width}}  chosen in {votes[name]} of {folds} folds" for name in result.selected]
    parts = [
        headline(run.dataset, result),
        "\n".join(lines),
        *map(_paragraph, [*unsure_columns(result), explanation(run.dataset, result)]),
    ]
    return "\n\n".join([*parts, rules_text(run)])
