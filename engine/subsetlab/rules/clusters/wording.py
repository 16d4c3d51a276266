"""The conditions of cluster rules in words. They sum a term up, and are not the model itself."""

import math
from statistics import fmean

from subsetlab.rules.clusters.model import CategoryTerm, ClusterRule, ClusterRules, NumberColumn, NumberTerm
from subsetlab.rules.phrase import Phrase, either, whole_percent

# A centre this many deviations from its column's mean is called low or high.
_NOTABLE = 0.2
_MOST_CATEGORIES = 4


def cluster_phrases(rule: ClusterRule, rules: ClusterRules, most: int | None) -> list[Phrase]:
    return [
        _number_phrase(term, rules.numbers[term.column])
        if isinstance(term, NumberTerm)
        else _category_phrase(term, rules.category_terms(index))
        for index, term in enumerate(rule.terms[:most])
    ]


def _number_phrase(term: NumberTerm, column: NumberColumn) -> Phrase:
    if column.two_valued:
        high_share = (term.centre - column.low) / (column.high - column.low)
        value, share = (column.high, high_share) if term.centre > column.mean else (column.low, 1 - high_share)
        return Phrase(term.column, f"{value:.15g}", whole_percent(round(share, 5)))
    shift = (term.centre - column.mean) / column.deviation
    word = "low" if shift <= -_NOTABLE else "high" if shift >= _NOTABLE else "medium"
    reach = term.width * math.sqrt(math.log(2))
    low, centre, high = (
        _rounded(value, reach)
        for value in (max(term.centre - reach, column.low), term.centre, min(term.centre + reach, column.high))
    )
    return Phrase(term.column, word, f"about {centre}" if low == high else f"about {centre}, {low} to {high}")


def _rounded(value: float, scale: float) -> str:
    """`value` to the second significant digit of `scale`."""
    decimals = 1 - math.floor(math.log10(scale))
    rounded = round(value, decimals) + 0.0
    if not -12 < decimals < 8:
        return f"{rounded:.12g}"
    return f"{rounded:.{decimals}f}".rstrip("0").rstrip(".") if decimals > 0 else f"{rounded:.0f}"


def _category_phrase(term: CategoryTerm, all_terms: list[CategoryTerm]) -> Phrase:
    """Names the categories that speak for this rule. The commonest may well speak for another."""
    favouring = [
        (category, share)
        for category, share in sorted(term.memberships.items(), key=lambda item: -item[1])
        if share >= fmean(other.memberships[category] for other in all_terms) - 1e-12
    ]
    if not favouring:
        return Phrase(term.column, "anything", "always blank")
    usual = [(category, share) for category, share in favouring if share >= favouring[0][1] / 4]
    shown = usual[:_MOST_CATEGORIES]
    more = f" or {len(usual) - len(shown)} more" if len(usual) > len(shown) else ""
    value = either([category or "blank" for category, _ in shown]) + more
    return Phrase(term.column, value, ", ".join(whole_percent(share) for _, share in shown))
