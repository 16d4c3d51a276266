"""Reading rules.json. The schema checks each value; the checks here are those between values."""

import json
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from cattrs import structure

from subsetlab.errors import InputError
from subsetlab.rules.clusters.conditions import CategoryTerm, NumberColumn, NumberTerm
from subsetlab.rules.clusters.model import ClusterRules
from subsetlab.rules.linguistic.conditions import Condition, InTerms, IsBlank, OneOf
from subsetlab.rules.linguistic.model import LinguisticRule, LinguisticRules
from subsetlab.rules.linguistic.variables import CategoryVariable, Cut, NumberVariable, Variable
from subsetlab.rules.model import Rule, RuleSet
from subsetlab.storage.rules.schema import VERSIONS, Record, validated

_FOREIGN = "is not a SubsetLab rule file. Use the rules.json of an export"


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
        record = validated(record)
        header = {"target": record["target"]} | {key: tuple(record.get(key, ())) for key in ("classes", "missing")}
        return {"fuzzy-clusters": _clusters, "linguistic": _linguistic}[kind](record, header)
    except KeyError as error:
        raise InputError(f"{name} is damaged: {error} is missing.") from error
    except ValueError as error:
        raise InputError(f"{name} is damaged: {error}.") from error


def _check(sound: bool, key: str) -> None:
    if not sound:
        raise ValueError(f"'{key}' does not agree with the rest of the file")


def _rule_fields(item: Record, header: Record) -> Record:
    _check(item["class"] in header["classes"], "class")
    return {"label": item["class"], "covers": item["covers"], "right": item["right"]}


def _clusters(record: Record, header: Record) -> RuleSet:
    types = {column["name"]: column["type"] for column in record["columns"]}
    _check(len(types) == len(record["columns"]), "columns")
    numbers = {each["name"]: structure(each, NumberColumn) for each in record["columns"] if each["type"] == "number"}

    def term(item: Record, first: Record) -> NumberTerm | CategoryTerm:
        if item["type"] == "number":
            return structure(item, NumberTerm)
        _check(item["memberships"].keys() == first["memberships"].keys(), "memberships")
        return structure(item, CategoryTerm)

    rules = []
    for item in record["rules"]:
        _check([(each["column"], each["type"]) for each in item["terms"]] == list(types.items()), "terms")
        terms = tuple(map(term, item["terms"], record["rules"][0]["terms"]))
        rules.append(Rule(conditions=terms, **_rule_fields(item, header)))
    return ClusterRules(rules=tuple(rules), numbers=numbers, **header)


def _linguistic(record: Record, header: Record) -> RuleSet:
    rules = _step(record, header)
    if "ladder" not in record:
        return rules
    path = tuple(_step(step, header) for step in record["ladder"])
    return replace(rules, model_path=path, learned_count=record["learned_count"])


def _step(record: Record, header: Record) -> LinguisticRules:
    for key in ("bases", "shares", "corrections"):
        _check(len(record[key]) == len(header["classes"]), key)
    variables = {column["name"]: _variable(column) for column in record["columns"]}
    rules = tuple(
        LinguisticRule(
            conditions=tuple(_condition(each, variables[each["column"]]) for each in item["conditions"]),
            strength=item["strength"],
            **_rule_fields(item, header),
        )
        for item in record["rules"]
    )
    intercepts, otherwise = tuple(record["bases"]), Rule(**_rule_fields(record["otherwise"], header))
    _check(otherwise.label == header["classes"][intercepts.index(max(intercepts))], "otherwise")
    return LinguisticRules(
        rules=rules,
        otherwise=otherwise,
        variables=tuple(variables.values()),
        intercepts=intercepts,
        shares=tuple(record["shares"]),
        corrections=tuple(record["corrections"]),
        inverse_temperature=record.get("trust", 1.0),
        **header,
    )


def _variable(column: Record) -> Variable:
    if column["type"] == "category":
        return structure(column, CategoryVariable)
    cuts = tuple(Cut(cut["at"], cut["reach"]) for cut in column["cuts"])
    _check(len(cuts) == len(column["terms"]) - 1 and all(low.at < high.at for low, high in pairwise(cuts)), "cuts")
    _check(len(cuts) == 1 or not column["two_valued"], "two_valued")
    return structure(column | {"cuts": cuts}, NumberVariable)


def _condition(item: Record, variable: Variable) -> Condition:
    if item["type"] == "blank":
        return IsBlank(variable)
    if isinstance(variable, CategoryVariable):
        _check(item["type"] == "categories" and set(item["categories"]) <= set(variable.categories), "categories")
        return OneOf(variable, tuple(item["categories"]), item["if_blank"])
    _check(item["type"] == "terms", "type")
    _check(item["first"] <= item["last"] <= len(variable.cuts) - (item["first"] == 0), "last")
    return InTerms(variable, item["first"], item["last"], item["if_blank"])
