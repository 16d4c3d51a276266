"""The registry of metrics. The first that takes a kind of target is its plain one, which every summary gives."""

from subsetlab.errors import InputError
from subsetlab.targets.base import SupervisedTarget, Target
from subsetlab.targets.metrics import accuracy, balanced_accuracy
from subsetlab.targets.metrics.base import Metric

METRICS: dict[str, Metric] = {
    metric.id: metric
    for metric in (
        accuracy.Accuracy(),
        balanced_accuracy.BalancedAccuracy(),
    )
}


def metrics_for(target: Target) -> list[Metric]:
    return [metric for metric in METRICS.values() if target.kind in metric.targets]


def choose_metric(setting: str, target: Target) -> Metric:
    metric = METRICS[target.default_metric if setting == "auto" else setting]
    if isinstance(target, SupervisedTarget) and target.kind not in metric.targets:
        raise InputError(f"The metric {metric.name} does not score a target of {target.kind}.")
    return metric
