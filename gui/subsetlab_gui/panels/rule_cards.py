"""Rules as rich text. Every name and label is escaped."""

from html import escape

from subsetlab.phrases import counted
from subsetlab.rules.model import Rule, RuleSet
from subsetlab.rules.wording import Condition, conditions, evidence
from subsetlab_gui import theme


def brief_rules(rules: RuleSet) -> str:
    """For the summary."""
    return rule_cards(rules, most_rules=3, most_conditions=6, brief=True)


def rule_cards(rules: RuleSet, most_rules: int, most_conditions: int, brief: bool = False) -> str:
    """A brief card runs its conditions together and leaves out their figures."""
    cards = [
        _card(number, rule, rules, most_conditions, brief) for number, rule in enumerate(rules.rules[:most_rules], 1)
    ]
    if (hidden := len(rules.rules) - most_rules) > 0:
        cards.append(_muted(f"{counted(hidden, 'more rule')} in the {'Rules tab' if brief else 'exported files'}"))
    return "".join(cards)


def _muted(text: str) -> str:
    return f'<span style="color:{theme.colours().muted}">{escape(text)}</span>'


def _condition(condition: Condition, brief: bool) -> str:
    words = f"{escape(condition.column)} is <b>{escape(condition.value)}</b>"
    unbroken = condition.detail.replace(" ", "\N{NO-BREAK SPACE}")
    return words if brief else f"{words} {_muted(f'({unbroken})')}"


def _card(number: int, rule: Rule, rules: RuleSet, most_conditions: int, brief: bool) -> str:
    colours = theme.colours()
    colour = colours.of_class(rules.classes.index(rule.label))
    clauses = [
        ("AND" if place else "IF", _condition(each, brief))
        for place, each in enumerate(conditions(rule, rules, most_conditions))
    ]
    if (hidden := len(rule.terms) - most_conditions) > 0:
        clauses.append(("AND", _muted(counted(hidden, "more condition"))))
    clauses.append(("THEN", f'{escape(rules.target)} is <b style="color:{colour}">{escape(rule.label)}</b>'))
    if brief:
        body = " ".join(f"{_muted(word)} {clause}" for word, clause in clauses)
    else:
        lines = "".join(f'<tr><td width="44">{_muted(word)}</td><td>{clause}</td></tr>' for word, clause in clauses)
        note = f'<span style="font-size:11px">{_muted(f"Rule {number} {evidence(rule)}")}</span>'
        body = f'{note}<table cellspacing="0" cellpadding="1" style="margin-top:3px">{lines}</table>'
    return (
        f'<table width="100%" cellspacing="0" style="margin-bottom:7px"><tr><td width="3" bgcolor="{colour}"></td>'
        f'<td bgcolor="{colours.window}" style="padding:6px 9px">{body}</td></tr></table>'
    )
