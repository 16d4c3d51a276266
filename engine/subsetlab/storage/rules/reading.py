"""Reading rules.json back. Nothing in the file is trusted: every value is checked before it becomes a rule."""

import json
import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from subsetlab.errors import InputError
from subsetlab.rules.clusters.model import CategoryTerm, ClusterRule, ClusterRules, NumberColumn, NumberTerm
from subsetlab.rules.linguistic.calibration import MOST_TRUST
from subsetlab.rules.linguistic.model import LinguisticRules, Otherwise, Rule
from subsetlab.rules.linguistic.variables import (
    CategoryVariable,
    Condition,
    Cut,
    InTerms,
    IsBlank,
    NumberVariable,
    OneOf,
    Variable,
)
from subsetlab.rules.model import RuleSet
from subsetlab.storage.rules.writing import VERSIONS, Record

_FOREIGN = "is not a SubsetLab rule file. Use the rules.json of an export"
_LEAST = math.ulp(0)


def open_rules(path: Path) -> RuleSet:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    try:
        record = json.loads(content)
    except (ValueError, RecursionError) as error:
        ours = b'"format_version"' in content[:200]
        raise InputError(f"{path.name} {f'is damaged or cut off ({error})' if ours else _FOREIGN}.") from error
    return read_rules(record, path.name)


def read_rules(record: Any, name: str = "The rule record") -> RuleSet:
    if not isinstance(record, dict) or not {"format_version", "kind", "rules"} <= record.keys():
        raise InputError(f"{name} {_FOREIGN}.")
    version, kind = record["format_version"], str(record["kind"])
    if isinstance(version, int) and version > max(VERSIONS.values()):
        raise InputError(f"{name} has format version {version}, from a newer SubsetLab. Update SubsetLab to open it.")
    if VERSIONS.get(kind) != version:
        raise InputError(f"{name} holds rules of an unknown kind: '{kind}' in format version {version}.")
    try:
        target, classes = _text(record, "target"), _names(record, "classes")
        _check(bool(classes), "classes")
        missing = tuple(_text({"missing": cell}, "missing") for cell in record.get("missing", ()))
        if kind == "fuzzy-clusters":
            return replace(_clusters(record, target, classes), missing=missing)
        rules = replace(_linguistic(record, target, classes), missing=missing)
        if "ladder" not in record:
            return rules
        ladder = tuple(replace(_linguistic(rung, target, classes), missing=missing) for rung in record["ladder"])
        return replace(rules, ladder=ladder, learned_count=_place(record, "learned_count", 0, math.inf))
    except KeyError as error:
        raise InputError(f"{name} is damaged: {error} is missing.") from error
    except (TypeError, AttributeError, OverflowError) as error:
        raise InputError(f"{name} is damaged: a part of it has the wrong shape.") from error
    except ValueError as error:
        raise InputError(f"{name} is damaged: {error}.") from error


def _clusters(record: Record, target: str, classes: tuple[str, ...]) -> ClusterRules:
    names = _names({"columns": [column["name"] for column in record["columns"]]}, "columns")
    numbers = {
        name: NumberColumn(
            name,
            _number(column, "low"),
            _number(column, "high"),
            _number(column, "mean"),
            _number(column, "deviation", _LEAST),
            bool(column["two_valued"]),
        )
        for name, column in zip(names, record["columns"], strict=True)
        if column["type"] == "number"
    }

    def term(item: Record, first: Record) -> NumberTerm | CategoryTerm:
        if (name := item["column"]) in numbers:
            return NumberTerm(
                name, _number(item, "centre"), _number(item, "width", _LEAST), _number(item, "weight", _LEAST)
            )
        shares = item["memberships"]
        _check(shares.keys() == first["memberships"].keys(), "memberships")
        return CategoryTerm(name, {category: _number(shares, category, _LEAST) for category in shares})

    rules = []
    for item in record["rules"]:
        _check(tuple(each["column"] for each in item["terms"]) == names, "terms")
        terms = tuple(map(term, item["terms"], record["rules"][0]["terms"]))
        rules.append(ClusterRule(terms=terms, **_verdict(item, classes)))
    _check(bool(rules and names), "rules")
    return ClusterRules(target, classes, tuple(rules), numbers)


def _linguistic(record: Record, target: str, classes: tuple[str, ...]) -> LinguisticRules:
    variables = {variable.name: variable for variable in map(_variable, record["columns"])}
    rules = tuple(
        Rule(
            conditions=tuple(_condition(each, variables[each["column"]]) for each in item["conditions"]),
            strength=_number(item, "strength", 0),
            **_verdict(item, classes),
        )
        for item in record["rules"]
    )
    _check(all(rule.conditions for rule in rules), "conditions")

    def by_class(key: str) -> tuple[float, ...]:
        _check(len(record[key]) == len(classes), key)
        return tuple(_number({key: value}, key) for value in record[key])

    bases, otherwise = by_class("bases"), Otherwise(**_verdict(record["otherwise"], classes))
    _check(otherwise.label == classes[bases.index(max(bases))], "otherwise")
    trust = _number(record, "trust", _LEAST, MOST_TRUST) if "trust" in record else 1.0
    return LinguisticRules(
        target,
        classes,
        rules,
        otherwise,
        tuple(variables.values()),
        bases,
        by_class("shares"),
        by_class("corrections"),
        trust,
    )


def _variable(column: Record) -> Variable:
    if column["type"] == "category":
        return CategoryVariable(_text(column, "name"), _names(column, "categories"))
    terms = _names(column, "terms")
    cuts = tuple(Cut(_number(cut, "at"), _number(cut, "reach", _LEAST)) for cut in column["cuts"])
    _check(len(cuts) == len(terms) - 1 and all(low.at < high.at for low, high in pairwise(cuts)), "cuts")
    _check(len(cuts) == 1 or not column["two_valued"], "two_valued")
    return NumberVariable(_text(column, "name"), terms, cuts, bool(column["whole"]), bool(column["two_valued"]))


def _condition(item: Record, variable: Variable) -> Condition:
    if item["type"] == "blank":
        return IsBlank(variable)
    if isinstance(variable, CategoryVariable):
        categories = _names(item, "categories")
        _check(bool(categories) and set(categories) <= set(variable.categories), "categories")
        return OneOf(variable, categories, _number(item, "if_blank", 0, 1))
    first = _place(item, "first", 0, len(variable.cuts))
    last = _place(item, "last", first, len(variable.cuts) - (first == 0))
    return InTerms(variable, first, last, _number(item, "if_blank", 0, 1))


def _verdict(item: Record, classes: Sequence[str]) -> Record:
    _check(item["class"] in classes, "class")
    right = None if item["right"] is None else _number(item, "right", 0, 1)
    return {"label": item["class"], "covers": _number(item, "covers", 0, 1), "right": right}


def _check(sound: bool, key: str) -> None:
    if not sound:
        raise ValueError(f"'{key}' has a value that cannot be right")


def _text(record: Record, key: str) -> str:
    _check(isinstance(record[key], str), key)
    record[key].encode()  # JSON can spell half a character, which no file could hold
    return record[key]


def _names(record: Record, key: str) -> tuple[str, ...]:
    _check(isinstance(record[key], list) and len(set(record[key])) == len(record[key]), key)
    return tuple(_text({key: name}, key) for name in record[key])


def _number(record: Record, key: str, low: float = -math.inf, high: float = math.inf) -> float:
    _check(type(record[key]) in (int, float) and math.isfinite(record[key]) and low <= record[key] <= high, key)
    return float(record[key])


def _place(record: Record, key: str, low: int, high: float) -> int:
    _check(type(record[key]) is int and low <= record[key] <= high, key)
    return record[key]
