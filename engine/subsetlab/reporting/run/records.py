"""JSON records. These are stored formats: a change that an old reader would misread needs a new version."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

from subsetlab.evaluation.evidence import Evidence, ModelScore
from subsetlab.evaluation.held_out import HeldOut
from subsetlab.evaluation.profiles import MAX_PROFILED, distribution
from subsetlab.methods.report import Chart, Sweep
from subsetlab.reporting.run.dataset_record import dataset_record
from subsetlab.runs.run import Run
from subsetlab.schemas import Record
from subsetlab.storage.rules.record import rules_record
from subsetlab.targets.metrics import METRICS
from subsetlab.targets.metrics.base import Metric
from subsetlab.version import __version__

RUN_VERSION = 2


def _by_metric(name: str, metrics: Sequence[Metric], values: Sequence[Any]) -> Record:
    """One key for each metric: `name` with the metric's ID in place of {}, or with nothing there for the first."""
    keys = [name.format("").strip("_"), *(name.format(metric.id) for metric in metrics[1:])]
    return dict(zip(keys, values, strict=True))


def _scores_record(metrics: Sequence[Metric], scores: Iterable[float]) -> Record:
    return {metric.key: score for metric, score in zip(metrics, scores, strict=True)}


def _held_out_record(held_out: HeldOut) -> Record:
    metrics = held_out.metrics
    subset, intervals, all_features, guesses, rules = zip(*held_out.scores.values(), strict=True)
    return {
        "rows_from": held_out.rows_from,
        **_scores_record(metrics, subset),
        **_by_metric("{}_interval", metrics, intervals),
        **_by_metric("all_features_{}", metrics, all_features),
        "majority": guesses[0],
        "rules": rules[0],
        "p_value": held_out.p_value,
        "signal": held_out.signal,
        "all_features_signal": held_out.all_features_signal,
        "confusion": asdict(held_out.confusion),
        "roc": held_out.roc and asdict(held_out.roc),
        "subsets": held_out.subsets,
        "folds": tuple(
            {"rows": rows, "selected": selected, metrics[0].key: score, "all_features": on_all}
            for rows, selected, score, on_all in held_out.folds
        ),
        **_by_metric("rules_{}", metrics, rules),
        "by_class": [each._asdict() for each in held_out.confusion.by_class],
    }


def _evidence_record(evidence: Evidence) -> Record:
    def model_record(scores: ModelScore) -> Record:
        metrics = [METRICS[metric_id] for metric_id in scores.subset]
        on_all = _by_metric("all_features_{}", metrics, [*scores.all_features.values()])
        return {"judge": scores.model, **_scores_record(metrics, scores.subset.values()), **on_all}

    return {
        "ranking": evidence.ranking,
        "curve": [each._asdict() for each in evidence.curve],
        "losses": dict(evidence.losses),
        "loss_margins": dict(evidence.loss_margins),
        "judges": list(map(model_record, evidence.models)),
        "sampled": evidence.sampled,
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
        "metric": result.metric.id,
        "held_out": None if result.held_out is None else _held_out_record(result.held_out),
        "signal": None if result.held_out is None else result.held_out.signal,
        "stability": result.stability,
        "stability_index": result.held_out and result.held_out.agreement(len(run.dataset.features)),
        "stand_ins": {name: dict(others) for name, others in result.stand_ins.items()},
        "evidence": result.evidence and _evidence_record(result.evidence),
        "picked_by_hand": result.picked,
        "remarks": dict(result.remarks),
        "rules": None if result.rules is None else rules_record(result.rules, path=False)["rules"],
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
        "settings": {**run.plan.settings, **run.plan.retired},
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
        "distributions": {name: asdict(distribution(dataset, name)) for name in result.selected[:MAX_PROFILED]},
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
