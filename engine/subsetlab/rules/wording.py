"""Rules of either model in words."""

import math

from subsetlab.data.table import UNTICKED
from subsetlab.rules.clusters.model import ClusterRule, ClusterRules
from subsetlab.rules.clusters.wording import cluster_phrases
from subsetlab.rules.linguistic.model import LinguisticRules, Otherwise, Rule
from subsetlab.rules.linguistic.variables import Condition, Cut, IsBlank, NumberVariable, OneOf
from subsetlab.rules.model import OTHERWISE, RuleSet
from subsetlab.rules.phrase import Phrase, either, exactly, quoted, whole_percent

_HOW_TO_READ_CLUSTERS = (
    "A row takes the class whose rules it fits best overall; it need not meet every condition. "
    "A range shows where a condition holds at least by half. "
    "A percentage is about that value's share of the rule's rows. "
    "A rule's figures come from the rows that it was learned on."
)
_HOW_TO_READ = (
    "Each rule adds its strength to its class, or a part of it where a condition only partly holds. "
    "The class with the most points wins. A rule covers the rows that meet all its conditions, and is right on those "
    "of its class. These two figures come from the rows that it was learned on."
)


def how_to_read(rules: RuleSet) -> str:
    return _HOW_TO_READ if isinstance(rules, LinguisticRules) else _HOW_TO_READ_CLUSTERS


def phrases(rule: Rule | ClusterRule, rules: RuleSet, most: int | None = None) -> list[Phrase]:
    if isinstance(rule, Rule):
        return [phrase(condition) for condition in rule.conditions[:most]]
    assert isinstance(rules, ClusterRules)
    return cluster_phrases(rule, rules, most)


def rule_text(rule: Rule | ClusterRule | Otherwise, rules: RuleSet, joint: str = " ", most: int | None = None) -> str:
    """With more than `most` conditions, the rest are left as dots."""
    outcome = f"{quoted(rules.target)} is {quoted(rule.label)}"
    if isinstance(rule, Otherwise):
        return f"OTHERWISE {outcome}"
    parts = [str(each) for each in phrases(rule, rules, most and most + 1)]
    return (
        f"IF {f'{joint}AND '.join([*parts[:most], '…'] if most and len(parts) > most else parts)}{joint}THEN {outcome}"
    )


def numbered(rules: RuleSet) -> dict[int, Rule | ClusterRule | Otherwise]:
    """The rules in the order of reading, the otherwise too, under the numbers that decisions give."""
    listed = dict(enumerate(rules.rules))
    return {**listed, OTHERWISE: rules.otherwise} if isinstance(rules, LinguisticRules) else listed


def rule_name(number: int) -> str:
    return "Otherwise" if number == OTHERWISE else f"Rule {number + 1}"


def evidence(rule: Rule | ClusterRule | Otherwise, rules: RuleSet, terse: bool = False) -> list[str]:
    """A rule's figures, each as a few words."""
    facts = [f"strength {rule.strength:g}"] if isinstance(rule, Rule) else []
    verb = "decides" if isinstance(rule, ClusterRule) else "covers"
    if rule.right is None:
        return [*facts, f"{verb} none of the rows"]
    covers, right = whole_percent(rule.covers), whole_percent(rule.right)
    facts += (
        [f"{verb} {covers}", f"right {right}"]
        if terse
        else [f"{verb} {covers} of the rows", f"right on {right} of those"]
    )
    if isinstance(rules, LinguisticRules) and rule.right < 0.6:  # else a good rule for a rare class looks poor
        facts[-1] += f" (by chance {whole_percent(rules.shares[rules.classes.index(rule.label)])})"
    return facts


def head_starts(rules: LinguisticRules, most: int | None = None) -> str:
    """The classes' bases, highest first."""
    leading = sorted(
        (pair for pair in zip(rules.classes, rules.bases, strict=True) if pair[1]), key=lambda pair: -pair[1]
    )
    listed = ", ".join(f"{label} {base:g}" for label, base in leading[:most])
    return f"head start: {listed}{', …' if most and len(leading) > most else ''}" if leading else "no head start"


def phrase(condition: Condition) -> Phrase:
    name = condition.variable.name
    if isinstance(condition, IsBlank):
        return Phrase(name, "blank")
    if isinstance(condition, OneOf):
        return Phrase(name, either(["blank" if each == UNTICKED else each for each in condition.categories]))
    terms, first, last = condition.variable.terms, condition.first, condition.last
    if last - first < 2:
        value = either(list(terms[first : last + 1]))
    elif last - first == len(terms) - 2:
        value = f"not {quoted(terms[0 if first else -1])}"
    elif first == 0 or last == len(terms) - 1:
        value = f"{quoted(terms[first or last])} or {'higher' if first else 'lower'}"
    else:
        value = f"{quoted(terms[first])} to {quoted(terms[last])}"
    detail = span(condition.variable, first, last)
    return Phrase(name, value, "" if detail.replace(",", "") == value else detail)


def span(variable: NumberVariable, first: int, last: int) -> str:
    """Where a run of terms holds by more than half, in the column's units."""
    below, above = variable.bounds(first, last)
    if variable.two_valued:
        at, reach = variable.cuts[0]
        return exactly(round(at + reach if below else at - reach, 12 - math.floor(math.log10(reach))))

    def between_wholes(cut: Cut) -> bool:
        return variable.whole and cut.at % 1 == 0.5

    about = "" if all(between_wholes(cut) and cut.reach <= 0.5 for cut in (below, above) if cut) else "about "
    if below and above:
        low = exactly(math.ceil(below.at) if between_wholes(below) else below.at)
        high = exactly(math.floor(above.at) if between_wholes(above) else above.at)
        return f"{about}{low}" if low == high else f"{about}{low} to {high}"
    if below:
        return (
            f"{about}{exactly(math.ceil(below.at))} or more"
            if between_wholes(below)
            else f"over about {exactly(below.at)}"
        )
    return f"under {about}{exactly(math.ceil(above.at) if between_wholes(above) else above.at)}" if above else "any"
