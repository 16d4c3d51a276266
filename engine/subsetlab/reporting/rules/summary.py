"""How far the rules can be trusted, in plain words, and how a result follows the user's changes to them."""

from dataclasses import replace

from subsetlab.phrases import counted
from subsetlab.reporting.run.summary import metric_tag
from subsetlab.rules.model import RuleSet
from subsetlab.rules.sugeno.model import NumberRules
from subsetlab.runs.result import Result

_BY_HAND = "The number of rules was picked by hand; if for its held-out score, that score is a little optimistic."


def rules_caption(result: Result) -> str:
    held_out, rules = result.held_out, result.rules
    if held_out is None:
        return "These rules have no held-out score."
    if not held_out.signal:
        return "No signal was found, so these rules may describe nothing but chance."
    plain, metric = held_out.metrics[0], result.metric
    shown = {each.id: each.show(held_out.scores[each.id].rules) for each in held_out.metrics}
    if isinstance(rules, NumberRules):
        aimed = "" if metric.id in ("r2", "mae") else f", {metric.name} {shown[metric.id]}"
        score = f"typically off by {shown['mae']} on held-out rows (R² {shown['r2']}{aimed})."
    else:
        aimed = "" if metric is plain else f" ({shown[metric.id]}{metric_tag(metric)})"
        score = f"right on {shown[plain.id]} of held-out rows{aimed}."
    if rules and rules.picked_by_hand:
        return f"Sets of up to {counted(len(rules.rules), 'rule')} learned this way were {score} {_BY_HAND}"
    return f"Rules learned this way were {score}"


def with_rules(result: Result, rules: RuleSet) -> Result:
    """The result with renamed rules, or with others from their model path and the held-out score of that size."""
    held_out, by_hand = result.held_out, rules.picked_by_hand
    if held_out is not None:
        held_out = held_out.with_rule_count(len(rules.rules) if by_hand else None)
    notices = [notice for notice in result.notices if not notice.startswith(_BY_HAND.partition(";")[0])]
    return replace(result, rules=rules, held_out=held_out, notices=(*notices, *[_BY_HAND] * by_hand))
