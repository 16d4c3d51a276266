"""The rules as tables, for reports and workbooks."""

from subsetlab.reporting.sheets import Cell, Sheet, Statistic, share
from subsetlab.rules.classes import ClassRule
from subsetlab.rules.model import Rule, RuleSet
from subsetlab.rules.sugeno.model import NumberRule, NumberRules
from subsetlab.rules.wording import signed

_MAX_CONDITIONS = 12


def figure_headings(rules: RuleSet) -> tuple[str, ...]:
    if isinstance(rules, NumberRules):
        return "Effect", "Covers", f"Average (all: {rules.show(rules.mean)})"
    return "Strength", "Covers", "Right"


def figure_cells(rules: RuleSet, rule: Rule) -> tuple[Cell, ...]:
    if isinstance(rules, NumberRules) and isinstance(rule, NumberRule):
        effect = Statistic("+" * bool(rule.conditions and rule.effect > 0) + signed(rule.effect), rule.effect)
        return effect, share(rule.covers), None if rule.mean is None else Statistic(rules.show(rule.mean), rule.mean)
    assert isinstance(rule, ClassRule)
    return rule.strength, share(rule.covers), share(rule.right)


def rules_sheet(rules: RuleSet) -> Sheet:
    rows = [
        (rules.name(index), rules.text(rule, most=_MAX_CONDITIONS), *figure_cells(rules, rule))
        for index, rule in rules.indexed.items()
    ]
    return Sheet("Rules", ("", "In words", *figure_headings(rules)), rows)
