"""Rules as rich text. Every name and label is escaped."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from html import escape

from subsetlab.phrases import counted
from subsetlab.rules.classes import ClassRule, ClassRules
from subsetlab.rules.linguistic.conditions import Condition, InTerms
from subsetlab.rules.linguistic.model import LinguisticRules
from subsetlab.rules.model import OTHERWISE, Rule, RuleSet
from subsetlab.rules.sugeno.model import NumberRules
from subsetlab.rules.wording import Phrase, starting_points_text, whole_percent
from subsetlab_gui.widgets import theme

_MAX_CONDITIONS, _MAX_BRIEF_CONDITIONS = 30, 6
_MAX_LINES, _MAX_BRIEF_RULES = 1000, 3
_UNBROKEN = re.compile(r"(?<!;) ")


@dataclass(frozen=True)
class Reaction:
    """How one rule responds to one case."""

    firing: float
    decides: bool
    #: For each condition, the case's value and how well it holds.
    remarks: Sequence[str] = ()


def brief_rules(rules: RuleSet) -> str:
    """For the summary: the first rules for a number, or those that are most often right."""
    indices = list(range(len(rules.rules)))
    if isinstance(rules, ClassRules):  # of as many classes as there is room for
        indices.sort(key=lambda index: -(rules.rules[index].right or 0))
        leaders = {rules.rules[index].label: index for index in reversed(indices)}.values()
        indices.sort(key=lambda index: index not in leaders)
    shown = indices[:_MAX_BRIEF_RULES]
    hidden, cards = len(indices) - len(shown), []
    for index, rule in rules.indexed.items():
        if index in shown or (index == OTHERWISE and not hidden):
            clauses = _clauses(index, rules, _MAX_BRIEF_CONDITIONS, rules.is_linguistic)
            sentence = " ".join(f"{muted(word)} {clause}" for word, clause in clauses)
            cards.append(_framed(sentence + _brief_figure(rule), index, rules))
    return "".join(cards) + (muted(f"{counted(hidden, 'more rule')} in the Rules tab") if hidden else "")


def _brief_figure(rule: Rule) -> str:
    if isinstance(rule, ClassRule):
        figure = "" if rule.right is None else f"right {whole_percent(rule.right)}"
    else:
        figure = f"covers {whole_percent(rule.covers)}" if rule.conditions else ""
    return muted(" " + f"· {figure}".replace(" ", "\N{NO-BREAK SPACE}")) if figure else ""


def rule_cards(rules: RuleSet, reactions: Mapping[int, Reaction] | None = None) -> str:
    """With reactions to a case, the rules that do most for it come first.

    A link is a rule's index, for its rows; or "index/position", for the categories of one of its conditions.
    """
    indices = list(rules.indexed)
    if reactions is not None and isinstance(rules, NumberRules):
        indices[1:] = sorted(indices[1:], key=lambda index: -abs(rules.rules[index].effect) * reactions[index].firing)
    elif reactions is not None:
        indices.sort(key=lambda index: (not reactions[index].decides, -reactions[index].firing))
    most = _MAX_LINES // (4 if rules.is_linguistic else min(len(rules.columns), _MAX_CONDITIONS)) + 1
    cards = "".join(_card(index, rules, reactions[index] if reactions else None) for index in indices[:most])
    return cards + (muted(f"{counted(len(indices) - most, 'more rule')} in the exports") if len(indices) > most else "")


def muted(text: str) -> str:
    return f'<span style="color:{theme.colours().muted}">{escape(text)}</span>'


def class_name(label: str, rules: ClassRules) -> str:
    return f'<b style="color:{theme.colours().of_class(rules.classes.index(label))}">{escape(label)}</b>'


def _ink(index: int, rules: RuleSet) -> str:
    """The colour of a rule's class, or of the way that it moves a number."""
    colours = theme.colours()
    if isinstance(rules, ClassRules):
        return colours.of_class(rules.classes.index(rules.indexed[index].label))
    assert isinstance(rules, NumberRules)
    return colours.muted if index == OTHERWISE else colours.of_class(rules.rules[index].effect > 0)


def _condition(phrase: Phrase, detailed: bool, link: str = "") -> str:
    value = f"<b>{escape(phrase.value)}</b>"
    if phrase.members:
        value = f'<a href="{link}" style="text-decoration:none">{value}</a>' if link else value
    detail = phrase.detail if phrase.members else _UNBROKEN.sub("\N{NO-BREAK SPACE}", phrase.detail)
    words = f"{escape(phrase.column)} is {value}"
    return f"{words} {muted(f'({detail})')}" if detailed and detail else words


def _clauses(index: int, rules: RuleSet, most: int, detailed: bool, on_card: bool = False) -> list[tuple[str, str]]:
    rule = rules.indexed[index]
    verb, value = rules.outcome(rule)
    outcome = f'{escape(rules.target)} {verb} <b style="color:{_ink(index, rules)}">{escape(value)}</b>'
    if index == OTHERWISE:
        return [(rules.name(index).upper(), outcome)]
    phrases = rules.phrases(rule, most)
    if on_card and isinstance(rules, NumberRules):
        phrases = list(map(_with_core, phrases, rule.conditions))
    clauses = [
        ("AND" if line else "IF", _condition(each, detailed, f"{index}/{line}" * on_card))
        for line, each in enumerate(phrases)
    ]
    if (hidden := len(rule.conditions) - most) > 0:
        clauses.append(("AND", muted(counted(hidden, "more condition"))))
    return [*clauses, ("THEN", outcome)]


def _card(index: int, rules: RuleSet, reaction: Reaction | None) -> str:
    rule, clauses = rules.indexed[index], _clauses(index, rules, _MAX_CONDITIONS, detailed=True, on_card=True)
    for_classes = isinstance(rules, ClassRules)
    if reaction is None:
        facts, remarks = rules.figures(rule, terse=True), []
        corner = f'<a href="{index}" style="text-decoration:none">rows&nbsp;›</a>'
    else:
        facts, remarks = _reaction_facts(index, rules, reaction), list(reaction.remarks)
        corner = f"<b>{'decides' if for_classes else 'largest'}</b>" if reaction.decides else ""
    if isinstance(rules, ClassRules) and index == OTHERWISE:
        facts.append(starting_points_text(rules.starting_points(), most=4))
    remarks += [""] * len(clauses)
    indent = 90 if index == OTHERWISE and for_classes else 42
    lines = "".join(
        f'<tr><td width="{indent}">{muted(word)}</td><td>{clause}</td>'
        f'<td align="right" style="font-size:11px; white-space:pre">{muted(remark)}</td></tr>'
        for (word, clause), remark in zip(clauses, remarks, strict=False)
    )
    note = " · ".join([rules.name(index), *facts] if index != OTHERWISE else facts)
    body = (
        f'<table width="100%" cellspacing="0" style="font-size:11px"><tr><td>{muted(note)}</td>'
        f'<td width="52" align="right">{corner}</td></tr></table>'
        f'<table width="100%" cellspacing="0" cellpadding="1" style="margin-top:2px">{lines}</table>'
    )
    silent = reaction is not None and reaction.firing < 0.005 and not reaction.decides
    return _framed(body, index, rules, silent, lit=reaction is not None and reaction.decides)


def _with_core(phrase: Phrase, condition: Condition) -> Phrase:
    """An effect is an amount, so it matters where a row gets all of it."""
    core = isinstance(condition, InTerms) and condition.variable.core(condition.first, condition.last)
    return replace(phrase, detail=f"{phrase.detail}; in full {core}") if core else phrase


def _reaction_facts(index: int, rules: RuleSet, reaction: Reaction) -> list[str]:
    if index == OTHERWISE:
        return ["every row starts here"] if isinstance(rules, NumberRules) else []
    if not rules.is_linguistic:
        return [f"has {reaction.firing:.0%} of the vote"]
    if reaction.firing < 0.005:
        return ["does not fire"]
    fires = f"fires {reaction.firing:.0%}"
    if isinstance(rules, NumberRules):
        added = reaction.firing * rules.rules[index].effect
        return [fires, f"{'takes off' if added < 0 else 'adds'} {rules.show(abs(added))}"]
    assert isinstance(rules, LinguisticRules)
    strength = rules.rules[index].strength
    return [fires, f"adds {reaction.firing * strength:.2f} of its {strength:g} points"]


def _framed(body: str, index: int, rules: RuleSet, silent: bool = False, lit: bool = False) -> str:
    colours = theme.colours()
    edge = colours.border if silent else _ink(index, rules)
    return (
        f'<table width="100%" cellspacing="0" style="margin-bottom:7px"><tr><td width="3" bgcolor="{edge}"></td>'
        f'<td bgcolor="{colours.tint if lit else colours.window}" style="padding:6px 9px">{body}</td></tr></table>'
    )
