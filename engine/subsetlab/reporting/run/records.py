"""JSON records. These are stored formats: a change that an old reader would misread needs a new version."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from subsetlab.data.dataset import Dataset
from subsetlab.evaluation.evidence import Evidence, ModelScore
from subsetlab.evaluation.held_out import HeldOut, Scores
from subsetlab.evaluation.profiles import MAX_PROFILED, profile
from subsetlab.methods.report import Chart, Sweep
from subsetlab.reporting.run.dataset_record import dataset_record
from subsetlab.runs.run import Run
from subsetlab.schemas import Record
from subsetlab.storage.rules.record import rules_record
from subsetlab.targets.metrics import METRICS
from subsetlab.targets.metrics.base import Metric
from subsetlab.version import __version__

RUN_VERSION = 2
_SPLITS = {"later rows": "later", "test file": "test"}


def _by_metric(name: str, metrics: Sequence[Metric], values: Sequence[Any]) -> Record:
    """One key for each metric: `name` with the metric's ID in place of {}. The first also has it with nothing there."""
    by_id = {name.format(metric.id): value for metric, value in zip(metrics, values, strict=True)}
    return {name.format("").strip("_"): values[0], **by_id}


def _scores_record(metrics: Sequence[Metric], scores: Iterable[float]) -> Record:
    return {metric.key: score for metric, score in zip(metrics, scores, strict=True)}


def _figures_record(scores: Mapping[str, Scores]) -> Record:
    metrics = [METRICS[metric_id] for metric_id in scores]
    subset, intervals, all_features, guesses, rules = zip(*scores.values(), strict=True)
    return {
        **_scores_record(metrics, subset),
        **_by_metric("{}_interval", metrics, intervals),
        **_by_metric("all_features_{}", metrics, all_features),
        **_by_metric("guess_{}", metrics, guesses),
        **_by_metric("rules_{}", metrics, rules),
    }


def _held_out_record(dataset: Dataset, held_out: HeldOut) -> Record:
    plain, confusion, roc, usual = held_out.metrics[0], held_out.confusion, held_out.roc, held_out.without_wild
    figures = _figures_record(held_out.scores)
    if roc and "auc" not in figures:  # project format 1 kept the curve, but not the predictions that the rest needs
        figures |= {
            "auc": roc.area,
            "auc_interval": None,
            "all_features_auc": None,
            "guess_auc": 0.5,
            "rules_auc": None,
        }
    return {
        "rows_from": held_out.rows_from,
        "split": _SPLITS.get(held_out.rows_from, "groups" if dataset.group else "random"),
        "model": held_out.model,
        **figures,
        "majority": confusion and figures["guess"],
        "without_wild": usual and {"left_out": usual.left_out, **_figures_record(usual.scores)},
        "grade_correlation": held_out.grade_correlation,
        "p_value": held_out.p_value,
        "signal": held_out.signal,
        "all_features_signal": held_out.all_features_signal,
        "confusion": confusion and asdict(confusion),
        "by_class": confusion and [each._asdict() for each in confusion.by_class],
        "roc": roc and asdict(roc),
        "subsets": held_out.subsets,
        "folds": tuple(
            {"rows": rows, "selected": selected, plain.key: score, "all_features": on_all}
            for rows, selected, score, on_all in held_out.folds
        ),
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
        "task": run.dataset.task,
        "selected": result.selected,
        "search_score": result.search_score,
        "metric": result.metric.id,
        "model": result.model and {"name": result.model.name, "weights": dict(result.model.weights)},
        "held_out": None if result.held_out is None else _held_out_record(run.dataset, result.held_out),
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
        "distributions": {name: asdict(profile(dataset, name)) for name in result.selected[:MAX_PROFILED]},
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
