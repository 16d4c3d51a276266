"""The registry of metrics. The first that takes a kind of target is its plain one, which every summary gives."""

from dataclasses import replace

import numpy as np

from subsetlab.errors import InputError
from subsetlab.targets.base import SupervisedTarget, Target
from subsetlab.targets.classes import Classes
from subsetlab.targets.metrics import absolute_error, accuracy, auc, balanced_accuracy, r2, rank_correlation
from subsetlab.targets.metrics.base import Metric
from subsetlab.targets.predictions import Predictions

METRICS: dict[str, Metric] = {
    metric.id: metric
    for metric in (
        accuracy.Accuracy(),
        balanced_accuracy.BalancedAccuracy(),
        auc.AreaUnderRoc(),
        r2.RSquared(),
        absolute_error.MeanAbsoluteError(),
        rank_correlation.RankCorrelation(),
    )
}
_KINDS = {"number": "a number"}


def metrics_for(target: Target) -> list[Metric]:
    return [metric for metric in METRICS.values() if metric.suits(target)]


def choose_metric(setting: str, target: Target) -> Metric:
    """The papers' presets ask for accuracy. On a number, that stands for its plain metric."""
    if setting == "accuracy" and isinstance(target, SupervisedTarget):
        return metrics_for(target)[0]
    metric = METRICS[target.default_metric if setting == "auto" else setting]
    if isinstance(target, SupervisedTarget) and not metric.suits(target):
        raise InputError(f"The metric {metric.name} does not score {_KINDS.get(target.kind, target.kind)}.")
    return metric


def expected_grades(target: SupervisedTarget, predictions: Predictions) -> Predictions | None:
    """For ordered classes, the mean class index under each row's probabilities."""
    if not (isinstance(target, Classes) and target.ordered) or predictions.outputs is None:
        return None
    return replace(predictions, predicted=predictions.outputs @ np.arange(predictions.outputs.shape[1]))


def verdict_p_value(target: SupervisedTarget, predictions: Predictions, generator: np.random.Generator) -> float:
    """Grades can be well predicted and seldom hit exactly, so their expected value is tested too (Bonferroni)."""
    p_value = METRICS[target.verdict_metric].p_value(predictions, generator)
    if (grades := expected_grades(target, predictions)) is None:
        return p_value
    return min(2 * p_value, 2 * METRICS["rank"].p_value(grades, generator), 1.0)
