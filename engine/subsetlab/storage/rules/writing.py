"""Writing rules.json, with the keys of schema.py in the order in which they have always been written."""

from collections.abc import Callable
from typing import Any

from cattrs import Converter, override
from cattrs.cols import namedtuple_dict_unstructure_factory
from cattrs.gen import make_dict_unstructure_fn

from subsetlab.rules.clusters.conditions import CategoryTerm, NumberTerm
from subsetlab.rules.clusters.model import ClusterRules
from subsetlab.rules.linguistic.conditions import Condition, InTerms, IsBlank, OneOf
from subsetlab.rules.linguistic.model import LinguisticRules
from subsetlab.rules.linguistic.variables import CategoryVariable, Cut, NumberVariable
from subsetlab.rules.model import Rule, RuleSet
from subsetlab.storage.rules.schema import VERSIONS, Record

_CONVERTER = Converter(unstruct_collection_overrides={tuple: list})
_CONVERTER.register_unstructure_hook(
    Cut, namedtuple_dict_unstructure_factory(Cut, _CONVERTER, half_width=override(rename="reach"))
)
for _kind in (InTerms, OneOf, IsBlank):
    _hook = make_dict_unstructure_fn(_kind, _CONVERTER, variable=override(omit=True))
    _CONVERTER.register_unstructure_hook(_kind, _hook)
_plain = _CONVERTER.unstructure
_TYPES = {
    NumberVariable: "number", CategoryVariable: "category", NumberTerm: "number", CategoryTerm: "category",
    InTerms: "terms", OneOf: "categories", IsBlank: "blank",
}  # fmt: skip


def rules_record(rules: RuleSet, path: bool = True) -> Record:
    """`read_rules` gives back equal rules. The model `path` is of no use for predicting."""
    kind, body = _WRITERS[type(rules)]
    record = {"format_version": VERSIONS[kind], "kind": kind, "target": rules.target, "classes": list(rules.classes)}
    record |= ({"missing": list(rules.missing)} if rules.missing else {}) | body(rules)
    if path and rules.model_path:
        record |= {"learned_count": rules.learned_count, "ladder": list(map(body, rules.model_path))}
    return record


def _rule(rule: Rule, rules: RuleSet, **more: Any) -> Record:
    return {"text": rules.text(rule), "class": rule.label, "covers": rule.covers, "right": rule.right, **more}


def _typed(item: object) -> Record:
    return {"type": _TYPES[type(item)], **_plain(item)}


def _clusters(rules: ClusterRules) -> Record:
    numbers = {name: _plain(column) | {"type": "number"} for name, column in rules.numbers.items()}
    return {
        "columns": [numbers.get(name, {"name": name, "type": "category"}) for name in rules.columns],
        "rules": [_rule(rule, rules, terms=list(map(_typed, rule.conditions))) for rule in rules.rules],
    }


def _linguistic(rules: LinguisticRules) -> Record:
    return {
        "bases": list(rules.intercepts),
        "corrections": list(rules.corrections),
        **({"trust": rules.inverse_temperature} if rules.inverse_temperature != 1 else {}),
        "shares": list(rules.shares),
        "columns": [{"name": variable.name} | _typed(variable) for variable in rules.variables],
        "rules": [
            _rule(rule, rules, strength=rule.strength, conditions=list(map(_condition, rule.conditions)))
            for rule in rules.rules
        ],
        "otherwise": _rule(rules.otherwise, rules),
    }


def _condition(condition: Condition) -> Record:
    return {"column": condition.column} | _typed(condition)


_WRITERS: dict[type[RuleSet], tuple[str, Callable[[Any], Record]]] = {
    ClusterRules: ("fuzzy-clusters", _clusters),
    LinguisticRules: ("linguistic", _linguistic),
}
