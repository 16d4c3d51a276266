"""Rules as rich text. Every name and label is escaped."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape

from subsetlab.phrases import counted
from subsetlab.rules.model import OTHERWISE, Rule, RuleSet, rule_name
from subsetlab.rules.wording import Phrase, starting_points_text, whole_percent
from subsetlab_gui.widgets import theme

_MAX_CONDITIONS, _MAX_BRIEF_CONDITIONS = 30, 6
_MAX_LINES, _MAX_BRIEF_RULES = 1000, 3


@dataclass(frozen=True)
class Reaction:
    """How one rule responds to one case."""

    firing: float
    decides: bool
    #: For each condition, the case's value and how well it holds.
    remarks: Sequence[str] = ()


def brief_rules(rules: RuleSet) -> str:
    """For the summary: the rules that are most often right, of as many classes as there is room for."""
    indices = sorted(range(len(rules.rules)), key=lambda index: -(rules.rules[index].right or 0))
    leaders = {rules.rules[index].label: index for index in reversed(indices)}.values()
    shown = sorted(sorted(indices, key=lambda index: index not in leaders)[:_MAX_BRIEF_RULES])
    hidden = len(rules.rules) - len(shown)
    cards = []
    for index in [*shown, *([OTHERWISE] if rules.otherwise and not hidden else [])]:
        clauses = _clauses(index, rules, _MAX_BRIEF_CONDITIONS, rules.is_linguistic)
        sentence, right = " ".join(f"{muted(word)} {clause}" for word, clause in clauses), rules.indexed[index].right
        figure = "" if right is None else muted(f" ·\N{NO-BREAK SPACE}right\N{NO-BREAK SPACE}{whole_percent(right)}")
        cards.append(_framed(sentence + figure, index, rules))
    return "".join(cards) + (muted(f"{counted(hidden, 'more rule')} in the Rules tab") if hidden else "")


def rule_cards(rules: RuleSet, reactions: Mapping[int, Reaction] | None = None) -> str:
    """With reactions to a case, the rules that do most for it come first."""
    indices = list(rules.indexed)
    if reactions is not None:
        indices.sort(key=lambda index: (not reactions[index].decides, -reactions[index].firing))
    most = _MAX_LINES // (4 if rules.is_linguistic else min(len(rules.columns), _MAX_CONDITIONS)) + 1
    cards = "".join(_card(index, rules, reactions[index] if reactions else None) for index in indices[:most])
    return cards + (muted(f"{counted(len(indices) - most, 'more rule')} in the exports") if len(indices) > most else "")


def muted(text: str) -> str:
    return f'<span style="color:{theme.colours().muted}">{escape(text)}</span>'


def class_name(label: str, rules: RuleSet) -> str:
    return f'<b style="color:{theme.colours().of_class(rules.classes.index(label))}">{escape(label)}</b>'


def _condition(phrase: Phrase, detailed: bool) -> str:
    words = f"{escape(phrase.column)} is <b>{escape(phrase.value)}</b>"
    unbroken = phrase.detail.replace(" ", "\N{NO-BREAK SPACE}")
    return f"{words} {muted(f'({unbroken})')}" if detailed and unbroken else words


def _clauses(index: int, rules: RuleSet, most: int, detailed: bool) -> list[tuple[str, str]]:
    rule = rules.indexed[index]
    outcome = f"{escape(rules.target)} is {class_name(rule.label, rules)}"
    if rule is rules.otherwise:
        return [("OTHERWISE", outcome)]
    listed = rules.phrases(rule, most)
    clauses = [("AND" if line else "IF", _condition(each, detailed)) for line, each in enumerate(listed)]
    if (hidden := len(rule.conditions) - most) > 0:
        clauses.append(("AND", muted(counted(hidden, "more condition"))))
    return [*clauses, ("THEN", outcome)]


def _card(index: int, rules: RuleSet, reaction: Reaction | None) -> str:
    rule, clauses = rules.indexed[index], _clauses(index, rules, _MAX_CONDITIONS, detailed=True)
    if reaction is None:
        facts, remarks = rules.figures(rule, terse=True), []
        corner = f'<a href="{index}" style="text-decoration:none">rows&nbsp;›</a>'
    else:
        facts, remarks = _reaction_facts(rule, reaction), list(reaction.remarks)
        corner = "<b>decides</b>" if reaction.decides else ""
    if rule is rules.otherwise:
        facts.append(starting_points_text(rules.starting_points(), most=4))
    remarks += [""] * len(clauses)
    lines = "".join(
        f'<tr><td width="{90 if index == OTHERWISE else 42}">{muted(word)}</td><td>{clause}</td>'
        f'<td align="right" style="font-size:11px; white-space:pre">{muted(remark)}</td></tr>'
        for (word, clause), remark in zip(clauses, remarks, strict=False)
    )
    note = " · ".join([rule_name(index), *facts] if index != OTHERWISE else facts)
    body = (
        f'<table width="100%" cellspacing="0" style="font-size:11px"><tr><td>{muted(note)}</td>'
        f'<td width="52" align="right">{corner}</td></tr></table>'
        f'<table width="100%" cellspacing="0" cellpadding="1" style="margin-top:2px">{lines}</table>'
    )
    silent = reaction is not None and reaction.firing < 0.005 and not reaction.decides
    return _framed(body, index, rules, silent, lit=reaction is not None and reaction.decides)


def _reaction_facts(rule: Rule, reaction: Reaction) -> list[str]:
    if not rule.conditions:
        return []
    if rule.strength is None:
        return [f"has {reaction.firing:.0%} of the vote"]
    if reaction.firing < 0.005:
        return ["does not fire"]
    return [
        f"fires {reaction.firing:.0%}",
        f"adds {reaction.firing * rule.strength:.2f} of its {rule.strength:g} points",
    ]


def _framed(body: str, index: int, rules: RuleSet, silent: bool = False, lit: bool = False) -> str:
    colours = theme.colours()
    edge = colours.border if silent else colours.of_class(rules.classes.index(rules.indexed[index].label))
    return (
        f'<table width="100%" cellspacing="0" style="margin-bottom:7px"><tr><td width="3" bgcolor="{edge}"></td>'
        f'<td bgcolor="{colours.tint if lit else colours.window}" style="padding:6px 9px">{body}</td></tr></table>'
    )
