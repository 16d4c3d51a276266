"""The rules as plain text and as Markdown."""

import re
from collections.abc import Sequence

from subsetlab.phrases import paragraph
from subsetlab.reporting.rules.summary import rules_caption
from subsetlab.rules.classes import ClassRules
from subsetlab.rules.model import Rule, RuleSet
from subsetlab.rules.wording import starting_points_text
from subsetlab.runs.run import Run

_MARKUP = re.compile(r"[\\`*\[\]<>|#&~$!@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)")


def rules_title(run: Run) -> str:
    return f"Rules for {run.rules.target}, from {run.dataset.table.name}"


def term_rows(rules: RuleSet) -> list[tuple[str, ...]]:
    columns = rules.columns if rules.is_linguistic else ()
    return [(name, term.name, term.span, term.ramps) for name in columns for term in rules.terms(name) if term.ramps]


def member_rows(rules: RuleSet) -> list[tuple[str, str, tuple[str, ...]]]:
    """The rule, the column and the categories of each condition that has too many to name."""
    phrases = ((index, each) for index, rule in rules.indexed.items() for each in rules.phrases(rule))
    return [(rules.name(index), each.column, each.members) for index, each in phrases if each.members]


def _figures(rule: Rule, rules: RuleSet) -> str:
    figures = rules.figures(rule)
    if isinstance(rules, ClassRules) and rule is rules.otherwise:
        figures.append(starting_points_text(rules.starting_points()))
    return ", ".join(figures)


def rules_text(run: Run) -> str:
    rules = run.rules
    parts = [rules_title(run), paragraph(rules_caption(run.answer))]
    for index, rule in rules.indexed.items():
        parts.append(f"{rules.name(index)}: {_figures(rule, rules)}\n  " + rules.text(rule, joint="\n  "))
    if terms := term_rows(rules):
        parts.append("\n  ".join(["Terms:", *(f"{name} is {term}: {fades}" for name, term, _, fades in terms)]))
    parts += [
        paragraph(f"In {rule.lower()}, {name} is one of: {', '.join(own)}") for rule, name, own in member_rows(rules)
    ]
    return "\n\n".join([*parts, paragraph(rules.how_to_read)]) + "\n"


def rules_markdown(run: Run) -> str:
    rules = run.rules
    listed = [(rules.name(index), rules.text(rule), _figures(rule, rules)) for index, rule in rules.indexed.items()]
    parts = [f"# {_plain(rules_title(run))}", rules_caption(run.answer), _table(("", "Rule", "Figures"), listed)]
    parts.append(rules.how_to_read)
    if terms := term_rows(rules):
        parts += ["## Terms", _table(("Column", "Term", "Means", "Exactly"), terms)]
    if lists := [(rule, name, ", ".join(own)) for rule, name, own in member_rows(rules)]:
        parts += ["## Lists of values", _table(("Rule", "Column", "Is one of"), lists)]
    return "\n\n".join(parts) + "\n"


def _table(header: tuple[str, ...], rows: Sequence[tuple[str, ...]]) -> str:
    return "\n".join(f"| {' | '.join(map(_plain, row))} |" for row in [header, ["---"] * len(header), *rows])


def _plain(text: str) -> str:
    """On one line, and with nothing that Markdown would act on."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
