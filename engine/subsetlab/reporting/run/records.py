"""JSON records. These are stored formats: a change that an old reader would misread needs a new version."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from subsetlab.evaluation.profiles import MOST_PROFILED, distribution
from subsetlab.methods.report import Chart, Sweep
from subsetlab.reporting.run.dataset_record import dataset_record
from subsetlab.runs.result import Evidence, HeldOut
from subsetlab.runs.run import Run
from subsetlab.storage.rules.writing import rules_record
from subsetlab.version import __version__

RUN_VERSION = 2

Record = dict[str, Any]


def _held_out_record(held_out: HeldOut) -> Record:
    rules = held_out.rules
    return asdict(held_out) | {
        "rules": rules.accuracy,
        "rules_balanced": rules.balanced_accuracy,
        "by_class": [each._asdict() for each in held_out.confusion.by_class],
    }


def _evidence_record(evidence: Evidence) -> Record:
    return asdict(evidence) | {
        "curve": [each._asdict() for each in evidence.curve],
        "judges": [each._asdict() for each in evidence.judges],
    }


def _chart_record(chart: Chart, columns: Sequence[str]) -> Record:
    if isinstance(chart, Sweep):
        return asdict(chart)
    return {
        "title": chart.title,
        "groups": [[columns[index] for index in group] for group in chart.groups],
        "links": [(columns[first], columns[second], strength) for first, second, strength in chart.links],
    }


def result_record(run: Run) -> Record:
    """The answer. It holds no timings, so the same seed gives the same record."""
    result = run.answer
    return {
        "format_version": RUN_VERSION,
        "state": run.state.value,
        "method": run.plan.method.id,
        "target": run.dataset.target or None,
        "selected": result.selected,
        "search_score": result.search_score,
        "metric": "balanced" if result.balanced else "accuracy",
        "held_out": None if result.held_out is None else _held_out_record(result.held_out),
        "signal": None if result.held_out is None else result.held_out.signal,
        "stability": result.stability,
        "stability_index": result.held_out and result.held_out.agreement(len(run.dataset.features)),
        "stand_ins": {name: dict(others) for name, others in result.stand_ins.items()},
        "evidence": result.evidence and _evidence_record(result.evidence),
        "picked_by_hand": result.picked,
        "remarks": dict(result.remarks),
        "rules": None if result.rules is None else rules_record(result.rules, ladder=False)["rules"],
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
        "test_file": run.test and {"name": run.test.name, "checksum": run.test.checksum},
        "distributions": {name: asdict(distribution(dataset, name)) for name in result.selected[:MOST_PROFILED]},
        "history": {
            "phase": history.phases,
            "score": history.scores.tolist(),
            "best_fitness": history.best_fitness.tolist(),
            "mean_fitness": history.mean_fitness.tolist(),
            "size": history.sizes.tolist(),
            "traces": {
                name: [None if math.isnan(value) else value for value in values.tolist()]
                for name, values in history.traces.items()
            },
            "charts": [_chart_record(chart, history.columns) for chart in history.charts],
            "last_weights": dict(
                zip(history.columns, history.weights[-1].astype(float).round(6).tolist(), strict=True)
            ),
        },
    }
