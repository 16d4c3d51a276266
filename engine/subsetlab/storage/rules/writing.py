"""rules.json. A stored format: a change that an old reader would misread needs a new version."""

from dataclasses import asdict
from typing import Any

from subsetlab.rules.clusters.model import CategoryTerm, ClusterRule, ClusterRules, NumberTerm
from subsetlab.rules.linguistic.model import LinguisticRules, Otherwise, Rule
from subsetlab.rules.linguistic.variables import CategoryVariable, Condition, IsBlank, OneOf, Variable
from subsetlab.rules.model import RuleSet
from subsetlab.rules.wording import rule_text

#: The version that brought each kind of model. A file takes its kind's, so that older programs read what they can.
VERSIONS = {"fuzzy-clusters": 1, "linguistic": 2}

Record = dict[str, Any]


def rules_record(rules: RuleSet, ladder: bool = True) -> Record:
    """`rule_reading.read_rules` gives back equal rules. The ladder of other sizes is of no use for predicting."""
    if isinstance(rules, ClusterRules):
        kind, body = "fuzzy-clusters", _cluster_body(rules)
    else:
        assert isinstance(rules, LinguisticRules)
        kind, body = "linguistic", _linguistic_body(rules)
        if ladder and rules.ladder:
            body |= {"learned_count": rules.learned_count, "ladder": list(map(_linguistic_body, rules.ladder))}
    if rules.missing:
        body = {"missing": list(rules.missing), **body}
    return {"format_version": VERSIONS[kind], "kind": kind, "target": rules.target, "classes": [*rules.classes], **body}


def _verdict(rule: Rule | ClusterRule | Otherwise, rules: RuleSet) -> Record:
    return {"text": rule_text(rule, rules), "class": rule.label, "covers": rule.covers, "right": rule.right}


def _cluster_body(rules: ClusterRules) -> Record:
    def term_record(term: NumberTerm | CategoryTerm) -> Record:
        return {"type": "number" if isinstance(term, NumberTerm) else "category", **asdict(term)}

    return {
        "columns": [
            {**asdict(rules.numbers[name]), "type": "number"}
            if name in rules.numbers
            else {"name": name, "type": "category"}
            for name in rules.columns
        ],
        "rules": [_verdict(rule, rules) | {"terms": list(map(term_record, rule.terms))} for rule in rules.rules],
    }


def _linguistic_body(rules: LinguisticRules) -> Record:
    return {
        "bases": list(rules.bases),
        "corrections": list(rules.corrections),
        **({"trust": rules.trust} if rules.trust != 1 else {}),
        "shares": list(rules.shares),
        "columns": list(map(_variable_record, rules.variables)),
        "rules": [
            _verdict(rule, rules)
            | {"strength": rule.strength, "conditions": [*map(_condition_record, rule.conditions)]}
            for rule in rules.rules
        ],
        "otherwise": _verdict(rules.otherwise, rules),
    }


def _variable_record(variable: Variable) -> Record:
    if isinstance(variable, CategoryVariable):
        return {"name": variable.name, "type": "category", "categories": list(variable.categories)}
    return {
        "name": variable.name,
        "type": "number",
        "terms": list(variable.terms),
        "cuts": [cut._asdict() for cut in variable.cuts],
        "whole": variable.whole,
        "two_valued": variable.two_valued,
    }


def _condition_record(condition: Condition) -> Record:
    column = {"column": condition.variable.name}
    if isinstance(condition, IsBlank):
        return column | {"type": "blank"}
    if isinstance(condition, OneOf):
        return {**column, "type": "categories", "categories": [*condition.categories], "if_blank": condition.if_blank}
    return {**column, "type": "terms", "first": condition.first, "last": condition.last, "if_blank": condition.if_blank}
