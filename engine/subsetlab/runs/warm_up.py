"""Compiling kernels before they are needed, by running them on a tiny table.

Compiling cannot be interrupted, so an interface that promises a prompt Stop does it apart from the user's run.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from subsetlab.data.dataset import Dataset
from subsetlab.data.options import Options
from subsetlab.data.target.task import CLASSES, NUMBER
from subsetlab.methods import DEFAULT_METHOD, METHODS
from subsetlab.runs.plan import Plan, make_plan
from subsetlab.runs.run import Run
from subsetlab.targets.metrics import METRICS

_BRIEF = {"iterations": 2, "population": 2, "folds": 2, "class_clusters": "", "max_seconds": None}


def tiny_dataset(task: str = CLASSES) -> Dataset:
    """Two of its columns are alike, so that there is something to cluster.

    With three classes there is no ROC curve, so a first run does not wait for scikit-learn to be imported.
    """
    steps = np.arange(24.0)
    columns = {"a": np.sin(steps), "b": np.cos(steps) + steps % 3, "c": np.sin(steps + 0.1), "class": steps % 3}
    if task == NUMBER:
        columns["class"] = columns["a"] + columns["b"]
    return Dataset(pd.DataFrame(columns), "class", options=Options(task=task))


def _run(dataset: Dataset, plan: Plan) -> None:
    Run(dataset, plan, threads=1).execute()


def warm_up(plan: Plan, work: Callable[[Dataset, Plan], object] = _run) -> None:
    """Reach every kernel that the work will with this plan: on a number if it aims for a metric of one."""
    metric = METRICS.get(plan.settings["metric"])
    dataset = tiny_dataset(NUMBER if metric and CLASSES not in metric.targets else CLASSES)
    clustered = plan.settings["clusters"] > 1 or plan.settings["class_clusters"]
    work(dataset, replace(plan, settings={**plan.settings, **_BRIEF, "clusters": 2 if clustered else 1}))


def for_task(plan: Plan, task: str) -> Plan:
    """The plan to warm up with, before this one runs on a target of that kind."""
    return replace(plan, settings={**plan.settings, "metric": "r2"}) if task == NUMBER else plan


def without_evidence(plan: Plan) -> Plan:
    """The further evidence comes last and is slow to compile, so nothing else should wait for it."""
    return replace(plan, settings={**plan.settings, "evidence": False})


def covering_plans() -> list[Plan]:
    """Plans that between them reach every kernel and slow import, the default method's first."""
    others = [make_plan(method) for method in METHODS if method != DEFAULT_METHOD]
    others.append(make_plan("memory-search", "published", {"clusters": 2}))
    linear = make_plan("fisher", overrides={"scorer": "linear"})
    numeric = [linear, make_plan("memory-search", "published"), make_plan("relieff"), make_plan("lasso")]
    others += [linear, *(for_task(plan, NUMBER) for plan in numeric)]
    return [without_evidence(make_plan()), make_plan(), for_task(make_plan(), NUMBER), *map(without_evidence, others)]
