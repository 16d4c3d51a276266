"""Rules as rich text. Every name and label is escaped."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape

from subsetlab.phrases import counted
from subsetlab.rules.linguistic.model import LinguisticRules, Otherwise, Rule
from subsetlab.rules.model import OTHERWISE, RuleSet
from subsetlab.rules.phrase import Phrase, whole_percent
from subsetlab.rules.wording import evidence, head_starts, numbered, phrases, rule_name
from subsetlab_gui.widgets import theme

_MOST_CONDITIONS, _MOST_BRIEF_CONDITIONS = 30, 6
_MOST_LINES, _MOST_BRIEF_RULES = 1000, 3


@dataclass(frozen=True)
class Reaction:
    """How one rule takes one case."""

    firing: float
    decides: bool
    #: For each condition, the case's value and how well it holds.
    remarks: Sequence[str] = ()


def brief_rules(rules: RuleSet) -> str:
    """For the summary: the rules that are most often right, of as many classes as there is room for."""
    numbers = sorted(range(len(rules.rules)), key=lambda number: -(rules.rules[number].right or 0))
    leaders = {rules.rules[number].label: number for number in reversed(numbers)}.values()
    shown = sorted(sorted(numbers, key=lambda number: number not in leaders)[:_MOST_BRIEF_RULES])
    hidden = len(rules.rules) - len(shown)
    cards = []
    for number in [*shown, *([OTHERWISE] if isinstance(rules, LinguisticRules) and not hidden else [])]:
        clauses = _clauses(number, rules, _MOST_BRIEF_CONDITIONS, isinstance(rules, LinguisticRules))
        sentence, right = " ".join(f"{muted(word)} {clause}" for word, clause in clauses), numbered(rules)[number].right
        figure = "" if right is None else muted(f" ·\N{NO-BREAK SPACE}right\N{NO-BREAK SPACE}{whole_percent(right)}")
        cards.append(_framed(sentence + figure, number, rules))
    return "".join(cards) + (muted(f"{counted(hidden, 'more rule')} in the Rules tab") if hidden else "")


def rule_cards(rules: RuleSet, reactions: Mapping[int, Reaction] | None = None) -> str:
    """With reactions to a case, the rules that do most for it come first."""
    numbers = list(numbered(rules))
    if reactions is not None:
        numbers.sort(key=lambda number: (not reactions[number].decides, -reactions[number].firing))
    most = _MOST_LINES // (4 if isinstance(rules, LinguisticRules) else min(len(rules.columns), _MOST_CONDITIONS)) + 1
    cards = "".join(_card(number, rules, reactions[number] if reactions else None) for number in numbers[:most])
    return cards + (muted(f"{counted(len(numbers) - most, 'more rule')} in the exports") if len(numbers) > most else "")


def muted(text: str) -> str:
    return f'<span style="color:{theme.colours().muted}">{escape(text)}</span>'


def class_name(label: str, rules: RuleSet) -> str:
    return f'<b style="color:{theme.colours().of_class(rules.classes.index(label))}">{escape(label)}</b>'


def _condition(phrase: Phrase, detailed: bool) -> str:
    words = f"{escape(phrase.column)} is <b>{escape(phrase.value)}</b>"
    unbroken = phrase.detail.replace(" ", "\N{NO-BREAK SPACE}")
    return f"{words} {muted(f'({unbroken})')}" if detailed and unbroken else words


def _clauses(number: int, rules: RuleSet, most: int, detailed: bool) -> list[tuple[str, str]]:
    rule = numbered(rules)[number]
    outcome = f"{escape(rules.target)} is {class_name(rule.label, rules)}"
    if isinstance(rule, Otherwise):
        return [("OTHERWISE", outcome)]
    listed = phrases(rule, rules, most)
    clauses = [("AND" if index else "IF", _condition(each, detailed)) for index, each in enumerate(listed)]
    if not isinstance(rule, Rule) and (hidden := len(rule.terms) - most) > 0:
        clauses.append(("AND", muted(counted(hidden, "more condition"))))
    return [*clauses, ("THEN", outcome)]


def _card(number: int, rules: RuleSet, reaction: Reaction | None) -> str:
    rule, clauses = numbered(rules)[number], _clauses(number, rules, _MOST_CONDITIONS, detailed=True)
    if reaction is None:
        facts, remarks = evidence(rule, rules, terse=True), []
        corner = f'<a href="{number}" style="text-decoration:none">rows&nbsp;›</a>'
    else:
        facts, remarks = _reaction_facts(rule, reaction), list(reaction.remarks)
        corner = "<b>decides</b>" if reaction.decides else ""
    if isinstance(rule, Otherwise) and isinstance(rules, LinguisticRules):
        facts.append(head_starts(rules, most=4))
    remarks += [""] * len(clauses)
    lines = "".join(
        f'<tr><td width="{90 if number == OTHERWISE else 42}">{muted(word)}</td><td>{clause}</td>'
        f'<td align="right" style="font-size:11px; white-space:pre">{muted(remark)}</td></tr>'
        for (word, clause), remark in zip(clauses, remarks, strict=False)
    )
    note = " · ".join([rule_name(number), *facts] if number != OTHERWISE else facts)
    body = (
        f'<table width="100%" cellspacing="0" style="font-size:11px"><tr><td>{muted(note)}</td>'
        f'<td width="52" align="right">{corner}</td></tr></table>'
        f'<table width="100%" cellspacing="0" cellpadding="1" style="margin-top:2px">{lines}</table>'
    )
    silent = reaction is not None and reaction.firing < 0.005 and not reaction.decides
    return _framed(body, number, rules, silent, lit=reaction is not None and reaction.decides)


def _reaction_facts(rule: object, reaction: Reaction) -> list[str]:
    if isinstance(rule, Otherwise):
        return []
    if not isinstance(rule, Rule):
        return [f"has {reaction.firing:.0%} of the vote"]
    if reaction.firing < 0.005:
        return ["does not fire"]
    return [
        f"fires {reaction.firing:.0%}",
        f"adds {reaction.firing * rule.strength:.2f} of its {rule.strength:g} points",
    ]


def _framed(body: str, number: int, rules: RuleSet, silent: bool = False, lit: bool = False) -> str:
    colours = theme.colours()
    edge = colours.border if silent else colours.of_class(rules.classes.index(numbered(rules)[number].label))
    return (
        f'<table width="100%" cellspacing="0" style="margin-bottom:7px"><tr><td width="3" bgcolor="{edge}"></td>'
        f'<td bgcolor="{colours.tint if lit else colours.window}" style="padding:6px 9px">{body}</td></tr></table>'
    )
