"""The mapping between rule sets and the record of schema.py, with the checks that span several of its values."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import Any

from cattrs import Converter, override
from cattrs.cols import namedtuple_dict_structure_factory, namedtuple_dict_unstructure_factory
from cattrs.gen import make_dict_unstructure_fn

from subsetlab.errors import InputError
from subsetlab.rules.classes import ClassRule, ClassRules
from subsetlab.rules.clusters.conditions import CategoryTerm, NumberColumn, NumberTerm
from subsetlab.rules.clusters.model import ClusterRules
from subsetlab.rules.linguistic.conditions import Condition, InTerms, IsBlank, OneOf
from subsetlab.rules.linguistic.model import LinguisticRule, LinguisticRules
from subsetlab.rules.linguistic.variables import CategoryVariable, Cut, NumberVariable, Variable
from subsetlab.rules.model import Rule, RuleSet
from subsetlab.rules.sugeno.model import NumberRule, NumberRules
from subsetlab.schemas import Record, structure
from subsetlab.storage.rules.schema import SCHEMAS, VERSIONS

_TYPES = {
    NumberVariable: "number", CategoryVariable: "category", NumberTerm: "number", CategoryTerm: "category",
    InTerms: "terms", OneOf: "categories", IsBlank: "blank",
}  # fmt: skip
_CONVERTER, _REACH = Converter(unstruct_collection_overrides={tuple: list}), override(rename="reach")
_CONVERTER.register_structure_hook(Cut, namedtuple_dict_structure_factory(Cut, _CONVERTER, half_width=_REACH))
_CONVERTER.register_unstructure_hook(Cut, namedtuple_dict_unstructure_factory(Cut, _CONVERTER, half_width=_REACH))
for _class in (InTerms, OneOf, IsBlank):  # a stored condition names its column, and does not repeat the variable
    _hook = make_dict_unstructure_fn(_class, _CONVERTER, variable=override(omit=True))
    _CONVERTER.register_unstructure_hook(_class, _hook)
_plain, _structure = _CONVERTER.unstructure, _CONVERTER.structure


def rules_record(rules: RuleSet, path: bool = True) -> Record:
    """`read_rules` gives back equal rules. The model `path` is of no use for predicting."""
    kind, write = next((kind, write) for kind, (model, write, _) in _KINDS.items() if type(rules) is model)
    record = {"format_version": VERSIONS[kind], "kind": kind, "target": rules.target}
    record |= {"classes": list(rules.classes)} if isinstance(rules, ClassRules) else {}
    record |= ({"missing": list(rules.missing)} if rules.missing else {}) | write(rules)
    if path and rules.model_path:
        record |= {"learned_count": rules.learned_count, "ladder": list(map(write, rules.model_path))}
    return record


def is_rules_record(record: Any) -> bool:
    return isinstance(record, dict) and {"format_version", "kind", "rules"} <= record.keys()


def read_rules(record: Any, name: str = "The rule record") -> RuleSet:
    if not is_rules_record(record):
        raise InputError(f"{name} is not a SubsetLab rule file.")
    version, kind = record["format_version"], str(record["kind"])
    if isinstance(version, int) and version > max(VERSIONS.values()):
        raise InputError(f"{name} has format version {version}, from a newer SubsetLab. Update SubsetLab to open it.")
    if VERSIONS.get(kind) != version:
        raise InputError(f"{name} holds rules of an unknown kind: '{kind}' in format version {version}.")
    try:
        record = structure(record, SCHEMAS[kind])
        header = {"target": record["target"]} | {
            key: tuple(record[key]) for key in ("classes", "missing") if key in record
        }
        *_, read = _KINDS[kind]
        if "ladder" not in record:
            return read(record, header)
        path = tuple(read(step, header) for step in record["ladder"])
        return replace(read(record, header), model_path=path, learned_count=record["learned_count"])
    except KeyError as error:
        raise InputError(f"{name} is damaged: {error} is missing.") from error
    except ValueError as error:
        raise InputError(f"{name} is damaged: {error}") from error


def _check(sound: bool, key: str) -> None:
    if not sound:
        raise ValueError(f"'{key}' does not agree with the rest of the file.")


def _typed(item: object) -> Record:
    return {"type": _TYPES[type(item)], **_plain(item)}


def _write_rule(rule: ClassRule, rules: RuleSet, **more: Any) -> Record:
    return {"text": rules.text(rule), "class": rule.label, "covers": rule.covers, "right": rule.right, **more}


def _rule_fields(item: Record, header: Record) -> Record:
    _check(item["class"] in header["classes"], "class")
    return {"label": item["class"], "covers": item["covers"], "right": item["right"]}


def _write_clusters(rules: ClusterRules) -> Record:
    numbers = {name: _plain(column) | {"type": "number"} for name, column in rules.numbers.items()}
    return {
        "columns": [numbers.get(name, {"name": name, "type": "category"}) for name in rules.columns],
        "rules": [_write_rule(rule, rules, terms=list(map(_typed, rule.conditions))) for rule in rules.rules],
    }


def _read_clusters(record: Record, header: Record) -> RuleSet:
    types = {column["name"]: column["type"] for column in record["columns"]}
    _check(len(types) == len(record["columns"]), "columns")
    numbers = {each["name"]: _structure(each, NumberColumn) for each in record["columns"] if each["type"] == "number"}

    def term(item: Record, first: Record) -> NumberTerm | CategoryTerm:
        if item["type"] == "number":
            return _structure(item, NumberTerm)
        _check(item["memberships"].keys() == first["memberships"].keys(), "memberships")
        return _structure(item, CategoryTerm)

    rules = []
    for item in record["rules"]:
        _check([(each["column"], each["type"]) for each in item["terms"]] == list(types.items()), "terms")
        terms = tuple(map(term, item["terms"], record["rules"][0]["terms"]))
        rules.append(ClassRule(conditions=terms, **_rule_fields(item, header)))
    return ClusterRules(rules=tuple(rules), numbers=numbers, **header)


def _write_linguistic(rules: LinguisticRules) -> Record:
    def rule_record(rule: ClassRule) -> Record:
        return _write_rule(rule, rules, strength=rule.strength, conditions=_write_conditions(rule))

    return {
        "bases": list(rules.intercepts),
        "corrections": list(rules.corrections),
        **({"trust": rules.inverse_temperature} if rules.inverse_temperature != 1 else {}),
        "shares": list(rules.base_rates),
        "columns": list(map(_write_variable, rules.variables)),
        "rules": list(map(rule_record, rules.rules)),
        "otherwise": _write_rule(rules.otherwise, rules),
    }


def _read_linguistic(record: Record, header: Record) -> LinguisticRules:
    for key in ("bases", "shares", "corrections"):
        _check(len(record[key]) == len(header["classes"]), key)
    variables = {column["name"]: _read_variable(column) for column in record["columns"]}
    rules = []
    for item in record["rules"]:
        conditions = _read_conditions(item, variables)
        rules.append(LinguisticRule(conditions=conditions, strength=item["strength"], **_rule_fields(item, header)))
    intercepts, otherwise = tuple(record["bases"]), ClassRule(**_rule_fields(record["otherwise"], header))
    _check(otherwise.label == header["classes"][intercepts.index(max(intercepts))], "otherwise")
    return LinguisticRules(
        rules=tuple(rules),
        otherwise=otherwise,
        variables=tuple(variables.values()),
        intercepts=intercepts,
        base_rates=tuple(record["shares"]),
        corrections=tuple(record["corrections"]),
        inverse_temperature=record.get("trust", 1.0),
        **header,
    )


def _write_sugeno(rules: NumberRules) -> Record:
    def rule_record(rule: NumberRule) -> Record:
        return {"text": rules.text(rule), "effect": rule.effect, "covers": rule.covers, "mean": rule.mean}

    return {
        "lowest": rules.limits[0],
        "highest": rules.limits[1],
        "mean": rules.mean,
        "columns": list(map(_write_variable, rules.variables)),
        "base": rule_record(rules.base),
        "rules": [rule_record(rule) | {"conditions": _write_conditions(rule)} for rule in rules.rules],
    }


def _read_sugeno(record: Record, header: Record) -> NumberRules:
    def rule(item: Record, conditions: tuple[Condition, ...] = ()) -> NumberRule:
        return NumberRule(item["effect"], item["mean"], conditions=conditions, covers=item["covers"])

    _check(record["lowest"] <= record["highest"], "lowest")
    variables = {column["name"]: _read_variable(column) for column in record["columns"]}
    return NumberRules(
        rules=tuple(rule(item, _read_conditions(item, variables)) for item in record["rules"]),
        base=rule(record["base"]),
        variables=tuple(variables.values()),
        limits=(record["lowest"], record["highest"]),
        mean=record["mean"],
        **header,
    )


def _write_variable(variable: Variable) -> Record:
    return {"name": variable.name} | _typed(variable)


def _write_conditions(rule: Rule) -> list[Record]:
    return [{"column": condition.column} | _typed(condition) for condition in rule.conditions]


def _read_conditions(rule: Record, variables: dict[str, Variable]) -> tuple[Condition, ...]:
    _check(all(each["column"] in variables for each in rule["conditions"]), "column")
    return tuple(_read_condition(each, variables[each["column"]]) for each in rule["conditions"])


def _read_variable(column: Record) -> Variable:
    if column["type"] == "category":
        return _structure(column, CategoryVariable)
    cuts = (variable := _structure(column, NumberVariable)).cuts
    _check(len(cuts) == len(variable.terms) - 1 and all(low.at < high.at for low, high in pairwise(cuts)), "cuts")
    _check(len(cuts) == 1 or not variable.two_valued, "two_valued")
    return variable


def _read_condition(item: Record, variable: Variable) -> Condition:
    if item["type"] == "blank":
        return IsBlank(variable)
    if isinstance(variable, CategoryVariable):
        _check(item["type"] == "categories" and set(item["categories"]) <= set(variable.categories), "categories")
        return OneOf(variable, tuple(item["categories"]), item["if_blank"])
    _check(item["type"] == "terms", "type")
    _check(item["first"] <= item["last"] <= len(variable.cuts) - (item["first"] == 0), "last")
    return InTerms(variable, item["first"], item["last"], item["if_blank"])


#: By the stored `kind`: its class, its writer and its reader.
_KINDS: dict[str, tuple[type[RuleSet], Callable[[Any], Record], Callable[[Record, Record], RuleSet]]] = {
    "fuzzy-clusters": (ClusterRules, _write_clusters, _read_clusters),
    "linguistic": (LinguisticRules, _write_linguistic, _read_linguistic),
    "takagi-sugeno": (NumberRules, _write_sugeno, _read_sugeno),
}
