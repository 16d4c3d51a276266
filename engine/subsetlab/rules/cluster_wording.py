"""Rules in words."""

import math
from dataclasses import dataclass
from statistics import fmean

from subsetlab.rules.model import CategoryTerm, NumberColumn, NumberTerm, Rule, RuleSet

HOW_TO_READ = (
    "A row takes the class whose rules it fits best overall; it need not meet every condition. "
    "A range shows where a condition holds at least by half. "
    "A percentage is about that value's share of the rule's rows. "
    "The figures above a rule come from the rows that it was learned on."
)

# A centre this many deviations from its column's mean is called low or high.
_NOTABLE = 0.2
_MOST_CATEGORIES = 4


@dataclass(frozen=True)
class Condition:
    """Reads as "<column> is <value> (<detail>)"."""

    column: str
    value: str
    detail: str

    def __str__(self) -> str:
        return f"{self.column} is {self.value} ({self.detail})"


def conditions(rule: Rule, rules: RuleSet, most: int | None = None) -> list[Condition]:
    return [
        _number_condition(term, rules.numbers[term.column])
        if isinstance(term, NumberTerm)
        else _category_condition(term, rules.category_terms(place))
        for place, term in enumerate(rule.terms[:most])
    ]


def rule_text(rule: Rule, rules: RuleSet, joint: str = " ") -> str:
    premise = f"{joint}AND ".join(map(str, conditions(rule, rules)))
    return f"IF {premise}{joint}THEN {rules.target} is {rule.label}"


def evidence(rule: Rule) -> str:
    if rule.right is None:
        return "decides none of the rows"
    return f"decides {_share(rule.covers)} of the rows, and is right on {_share(rule.right)} of those"


def _share(share: float) -> str:
    """Whole percents, except where rounding would claim none or all."""
    return "under 1%" if 0 < share < 0.005 else "over 99%" if 0.995 <= share < 1 else f"{share:.0%}"


def _number_condition(term: NumberTerm, column: NumberColumn) -> Condition:
    if column.two_valued:
        high_share = (term.centre - column.low) / (column.high - column.low)
        value, share = (column.high, high_share) if term.centre > column.mean else (column.low, 1 - high_share)
        return Condition(term.column, f"{value:.15g}", _share(round(share, 5)))
    shift = (term.centre - column.mean) / column.deviation
    word = "low" if shift <= -_NOTABLE else "high" if shift >= _NOTABLE else "medium"
    reach = term.width * math.sqrt(math.log(2))
    low, centre, high = (
        _rounded(value, reach)
        for value in (max(term.centre - reach, column.low), term.centre, min(term.centre + reach, column.high))
    )
    return Condition(term.column, word, f"about {centre}" if low == high else f"about {centre}, {low} to {high}")


def _rounded(value: float, scale: float) -> str:
    """`value` to the second significant digit of `scale`."""
    decimals = 1 - math.floor(math.log10(scale))
    rounded = round(value, decimals) + 0.0
    if not -12 < decimals < 8:
        return f"{rounded:.12g}"
    return f"{rounded:.{decimals}f}".rstrip("0").rstrip(".") if decimals > 0 else f"{rounded:.0f}"


def _category_condition(term: CategoryTerm, all_terms: list[CategoryTerm]) -> Condition:
    """Names the categories that speak for this rule. The commonest may well speak for another."""
    favouring = [
        (category, share)
        for category, share in sorted(term.memberships.items(), key=lambda item: -item[1])
        if share >= fmean(other.memberships[category] for other in all_terms) - 1e-12
    ]
    if not favouring:
        return Condition(term.column, "anything", "always blank")
    usual = [(category, share) for category, share in favouring if share >= favouring[0][1] / 4]
    shown = usual[:_MOST_CATEGORIES]
    more = f" or {len(usual) - len(shown)} more" if len(usual) > len(shown) else ""
    value = " or ".join(category or "blank" for category, _ in shown) + more
    return Condition(term.column, value, ", ".join(_share(share) for _, share in shown))
