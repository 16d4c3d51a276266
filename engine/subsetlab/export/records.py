"""JSON records. These are stored formats: a change that an old reader would misread needs a new version."""

from dataclasses import asdict
from typing import Any

from subsetlab.data.dataset import Dataset
from subsetlab.rules.model import NumberTerm, RuleSet
from subsetlab.rules.wording import rule_text
from subsetlab.runs.run import Run
from subsetlab.version import __version__

RULES_VERSION = 1
RUN_VERSION = 1

Record = dict[str, Any]


def dataset_record(dataset: Dataset) -> Record:
    return {
        "rows": len(dataset.sample.rows),
        "features": list(dataset.features),
        "target": dataset.target,
        "class_counts": dataset.class_counts,
        "missing_cells": dataset.missing_cells,
        "set_aside": dataset.set_aside,
        "group": dataset.group,
        "notices": dataset.notices,
    }


def rules_record(rules: RuleSet) -> Record:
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


def result_record(run: Run) -> Record:
    """The answer. It holds no timings, so the same seed gives the same record."""
    result = run.answer
    return {
        "format_version": RUN_VERSION,
        "state": run.state.value,
        "method": run.plan.method.id,
        "target": run.dataset.target,
        "selected": result.selected,
        "search_score": result.search_score,
        "metric": "balanced" if result.balanced else "accuracy",
        "held_out": None if result.held_out is None else asdict(result.held_out),
        "signal": None if result.held_out is None else result.held_out.signal,
        "stability": result.stability,
        "rules": rules_record(result.rules)["rules"],
        "set_aside": run.dataset.set_aside,
        "notices": [*run.dataset.notices, *result.notices],
    }


def run_record(run: Run) -> Record:
    """The answer, with all that is needed to reproduce it and the curves of its search."""
    dataset, result, history = run.dataset, run.answer, run.answer.history
    return {
        **result_record(run),
        "subsetlab_version": __version__,
        "preset": run.plan.preset,
        "settings": dict(run.plan.settings),
        "size_penalty": result.penalty,
        "evaluations": result.evaluations,
        "seconds": run.seconds,
        "data": {
            "name": dataset.table.name,
            "checksum": dataset.table.checksum,
            "roles": {name: role.value for name, role in dataset.roles.items()},
            **dataset_record(dataset),
        },
        "history": {
            "phase": history.phases,
            "score": history.scores.tolist(),
            "best_fitness": history.best_fitness.tolist(),
            "mean_fitness": history.mean_fitness.tolist(),
            "size": history.sizes.tolist(),
            "last_weights": dict(
                zip(history.columns, history.weights[-1].astype(float).round(6).tolist(), strict=True)
            ),
        },
    }
