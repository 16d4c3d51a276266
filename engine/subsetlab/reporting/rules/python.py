"""The rules as a Python module that needs nothing but the standard library.

The user's text enters it only through `repr`, as data.
"""

from collections.abc import Callable
from pprint import pformat
from typing import Any

from subsetlab.rules.clusters.model import ClusterRules
from subsetlab.rules.linguistic.base import TIE
from subsetlab.rules.linguistic.conditions import Condition, InTerms, OneOf
from subsetlab.rules.linguistic.model import LinguisticRules
from subsetlab.rules.model import Rule, RuleSet
from subsetlab.rules.sugeno.model import NumberRules

_HEAD = '''\
"""Fuzzy rules, exported from SubsetLab.

predict(row) gives {}.
A row maps each name in COLUMNS to its value.
None, NaN, an empty text and an unknown category all count as a blank.
"""

import math
'''

_GIVES_CLASS = "the class, and explain(row) adds the confidence and the deciding rule"
_GIVES_NUMBER = "the number, and explain(row) adds the rule that moved it most"

_COMMON = '''
def predict(row):
    return explain(row)["prediction"]


def _values(row):
    keys = {" ".join(str(key).split()): key for key in row.keys()} | {key: key for key in row.keys()}
    return {name: _read(row[keys.get(name, name)], categories) for name, categories in COLUMNS.items()}


def _read(value, categories):
    """A number or a known category; None for a blank."""
    if categories is None:
        try:
            number = float(value)
        except (TypeError, ValueError):
            return None
        return number if math.isfinite(number) and number not in BLANK_NUMBERS else None
    if isinstance(value, float):
        value = None if math.isnan(value) else format(value, ".15g")
    text = "" if value is None else " ".join(str(value).split())
    alike = [text] if text in categories else [each for each in categories if _loosely(each) == _loosely(text)]
    return alike[0] if len(alike) == 1 else None


def _loosely(text):
    text = {"false": "0", "true": "1"}.get(text.casefold(), text.casefold().removesuffix(".0"))
    return (text.lstrip("0") or "0") if text.isdecimal() else text

'''

_CLASSES = """
def _answer(winner, confidence, decider):
    rule, text = ("otherwise", OTHERWISE) if decider is None else (str(decider + 1), RULES[decider]["text"])
    return {"prediction": winner, "confidence": confidence, "rule": rule, "rule_text": text}


def _share(points, label):
    top = max(points.values())
    return math.exp(points[label] - top) / sum(math.exp(each - top) for each in points.values())

"""

_DEGREES = """
def _above(value, at, reach):
    return min(max(0.5 + (value - at) / (2 * reach), 0.0), 1.0)


def _degree(condition, value):
    if value is None:
        return condition["if_blank"]
    if "one_of" in condition:
        return float(value in condition["one_of"])
    over = _above(value, *condition["over"]) if "over" in condition else 1.0
    return min(over, 1 - _above(value, *condition["under"])) if "under" in condition else over


def _firing(row):
    values = _values(row)
    return [math.prod(_degree(each, values[each["column"]]) for each in rule["if"]) for rule in RULES]

"""

_SUGENO = '''
def explain(row):
    """The base, plus each rule's effect times the product of its conditions, kept within the limits."""
    added = [rule["effect"] * fired for rule, fired in zip(RULES, _firing(row))]
    number, text, most = "base", BASE_TEXT, 0.0
    for index, size in enumerate(map(abs, added)):
        if size > most + TIE:
            number, text, most = str(index + 1), RULES[index]["text"], size
    return {"prediction": min(max(BASE + sum(added), LIMITS[0]), LIMITS[1]), "rule": number, "rule_text": text}
'''

_LINGUISTIC = '''
def explain(row):
    """Each rule gives its class its strength times the product of its conditions. The most points win."""
    firing, points = _firing(row), dict(BASES)
    for rule, fired in zip(RULES, firing):
        points[rule["then"]] += rule["strength"] * fired
    winner = next(label for label in points if points[label] >= max(points.values()) - TIE)

    decider, most = None, 0.0
    for number, (rule, fired) in enumerate(zip(RULES, firing)):
        counts = fired > 0.5 - TIE or winner != max(BASES, key=BASES.get)
        if rule["then"] == winner and counts and rule["strength"] * fired > most + TIE:
            decider, most = number, rule["strength"] * fired
    tempered = {label: TRUST * points[label] + CORRECTIONS[label] for label in points}
    return _answer(winner, _share(tempered, winner), decider)
'''

_CLUSTERS = '''
def _log_factor(term, value):
    if value is None:
        return 0.0
    if "memberships" in term:
        return math.log(term["memberships"][value])
    return math.log(term["weight"]) - min(abs(value - term["centre"]) / term["width"], 1e100) ** 2


def explain(row):
    """A rule fires with the product of its terms, and a class scores the sum of its rules. This works in logs."""
    values = _values(row)
    logs = [sum(_log_factor(term, values[term["column"]]) for term in rule["if"]) for rule in RULES]
    points, strongest = {}, {}
    for label in dict.fromkeys(rule["then"] for rule in RULES):
        own = [number for number, rule in enumerate(RULES) if rule["then"] == label]
        strongest[label] = best = max(own, key=logs.__getitem__)
        points[label] = logs[best] + math.log(sum(math.exp(logs[number] - logs[best]) for number in own))
    winner = max(points, key=points.get)
    return _answer(winner, _share(points, winner), strongest[winner])
'''


def rules_python(rules: RuleSet) -> str:
    own_constants, logic = _RENDERINGS[type(rules)]
    constants = {"TARGET": rules.target, "COLUMNS": rules.inputs, "BLANK_NUMBERS": rules.missing_numbers}
    constants |= own_constants(rules)
    head = _HEAD.format(_GIVES_NUMBER if isinstance(rules, NumberRules) else _GIVES_CLASS)
    return "\n".join([head, *(_assignment(name, value) for name, value in constants.items()), "", _COMMON + logic])


def _assignment(name: str, value: Any) -> str:
    text = pformat(value, width=116 - len(name), compact=True, sort_dicts=False)
    return f"{name} = " + text.replace("\n", "\n" + " " * (len(name) + 3))


def _rule(rule: Rule, rules: RuleSet, render: Callable[[Any], Any], **more: object) -> dict[str, Any]:
    return {"text": rules.text(rule), "if": list(map(render, rule.conditions)), **more}


def _linguistic_constants(rules: LinguisticRules) -> dict[str, Any]:
    return {
        "RULES": [_rule(rule, rules, _condition, then=rule.label, strength=rule.strength) for rule in rules.rules],
        "OTHERWISE": rules.text(rules.otherwise),
        "BASES": rules.starting_points(),
        "CORRECTIONS": dict(zip(rules.classes, rules.corrections, strict=True)),
        "TRUST": rules.inverse_temperature,
        "TIE": TIE,
    }


def _sugeno_constants(rules: NumberRules) -> dict[str, Any]:
    return {
        "RULES": [_rule(rule, rules, _condition, effect=rule.effect) for rule in rules.rules],
        "BASE": rules.base.effect,
        "BASE_TEXT": rules.text(rules.base),
        "LIMITS": rules.limits,
        "TIE": rules.tie,
    }


def _condition(condition: Condition) -> dict[str, Any]:
    match condition:
        case InTerms(variable, first, last, if_blank):
            cuts = zip(("over", "under"), variable.bounds(first, last), strict=True)
            return {"column": variable.name, **{side: tuple(cut) for side, cut in cuts if cut}, "if_blank": if_blank}
        case OneOf(_, categories, if_blank):
            return {"column": condition.column, "one_of": categories, "if_blank": if_blank}
    return {"column": condition.column, "one_of": (), "if_blank": 1.0}


def _cluster_constants(rules: ClusterRules) -> dict[str, Any]:
    return {"RULES": [_rule(rule, rules, vars, then=rule.label) for rule in rules.rules], "OTHERWISE": None}


_RENDERINGS: dict[type[RuleSet], tuple[Callable[[Any], dict[str, Any]], str]] = {
    LinguisticRules: (_linguistic_constants, _CLASSES + _DEGREES + _LINGUISTIC),
    ClusterRules: (_cluster_constants, _CLASSES + _CLUSTERS),
    NumberRules: (_sugeno_constants, _DEGREES + _SUGENO),
}
