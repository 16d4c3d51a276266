"""The rules as plain text and as Markdown."""

import re

from subsetlab.phrases import paragraph
from subsetlab.reporting.rules.summary import rules_caption
from subsetlab.rules.linguistic.model import LinguisticRules
from subsetlab.rules.linguistic.variables import NumberVariable
from subsetlab.rules.model import OTHERWISE, RuleSet
from subsetlab.rules.phrase import exactly
from subsetlab.rules.wording import evidence, head_starts, how_to_read, numbered, rule_name, rule_text, span
from subsetlab.runs.run import Run

_MARKUP = re.compile(r"[\\`*\[\]<>|#&~$!@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)")


def rules_title(run: Run) -> str:
    return f"Rules for {run.rules.target}, from {run.dataset.table.name}"


def term_rows(rules: RuleSet) -> list[tuple[str, str, str, str]]:
    """Each term of a linguistic model: its column, its name, its span, and where it fades in and out."""
    rows = []
    for variable in rules.variables if isinstance(rules, LinguisticRules) else ():
        if isinstance(variable, NumberVariable) and variable.cuts and not variable.two_valued:
            for index, term in enumerate(variable.terms):
                fades = [
                    f"{way} over {exactly(cut.at)} ± {exactly(cut.reach)}"
                    for way, cut in zip(("in", "out"), variable.bounds(index, index), strict=True)
                    if cut
                ]
                rows.append((variable.name, term, span(variable, index, index), f"fades {' and '.join(fades)}"))
    return rows


def _figures(number: int, rules: RuleSet) -> str:
    facts = evidence(numbered(rules)[number], rules)
    if number == OTHERWISE and isinstance(rules, LinguisticRules):
        facts.append(head_starts(rules))
    return ", ".join(facts)


def rules_text(run: Run) -> str:
    rules = run.rules
    parts = [rules_title(run), paragraph(rules_caption(run.answer))]
    for number, rule in numbered(rules).items():
        parts.append(f"{rule_name(number)}: {_figures(number, rules)}\n  " + rule_text(rule, rules, joint="\n  "))
    if terms := term_rows(rules):
        parts.append("\n  ".join(["Terms:", *(f"{name} is {term}: {fades}" for name, term, _, fades in terms)]))
    return "\n\n".join([*parts, paragraph(how_to_read(rules))]) + "\n"


def rules_markdown(run: Run) -> str:
    rules = run.rules
    listed = [
        (rule_name(number), rule_text(rule, rules), _figures(number, rules)) for number, rule in numbered(rules).items()
    ]
    parts = [f"# {_plain(rules_title(run))}", rules_caption(run.answer), _table(("", "Rule", "Figures"), listed)]
    parts.append(how_to_read(rules))
    if terms := term_rows(rules):
        parts += ["## Terms", _table(("Column", "Term", "Means", "Exactly"), terms)]
    return "\n\n".join(parts) + "\n"


def _table(header: tuple[str, ...], rows: list[tuple[str, str, str]] | list[tuple[str, str, str, str]]) -> str:
    return "\n".join(f"| {' | '.join(map(_plain, row))} |" for row in [header, ["---"] * len(header), *rows])


def _plain(text: str) -> str:
    """On one line, and with nothing that Markdown would act on."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
