"""rules.json. A stored format: a change that an old reader would misread needs a new version."""

from dataclasses import asdict
from typing import Any

from subsetlab.rules.model import NumberTerm, RuleSet
from subsetlab.rules.wording import rule_text

RULES_VERSION = 1


def rules_record(rules: RuleSet) -> dict[str, Any]:
    return {
        "format_version": RULES_VERSION,
        "kind": "fuzzy-clusters",
        "target": rules.target,
        "classes": rules.classes,
        "columns": [
            {**asdict(rules.numbers[name]), "type": "number"}
            if name in rules.numbers
            else {"name": name, "type": "category"}
            for name in rules.columns
        ],
        "rules": [
            {
                "text": rule_text(rule, rules),
                "class": rule.label,
                "covers": rule.covers,
                "right": rule.right,
                "terms": [
                    {"type": "number" if isinstance(term, NumberTerm) else "category", **asdict(term)}
                    for term in rule.terms
                ],
            }
            for rule in rules.rules
        ],
    }
