"""Compiling kernels before they are needed, by running them on a tiny table.

Compiling cannot be interrupted, so an interface that promises a prompt Stop does it apart from the user's run.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from subsetlab.data.dataset import Dataset
from subsetlab.methods import DEFAULT_METHOD, METHODS
from subsetlab.runs.plan import Plan, make_plan
from subsetlab.runs.run import Run


def tiny_dataset() -> Dataset:
    """Two of its columns are alike, so that there is something to cluster."""
    steps = np.arange(24.0)
    columns = {"a": np.sin(steps), "b": np.cos(steps) + steps % 2, "c": np.sin(steps + 0.1), "class": steps % 2}
    return Dataset(pd.DataFrame(columns), "class")


def warm_up(plan: Plan) -> None:
    """Reach every kernel that this plan will."""
    clustered = plan.settings["clusters"] > 1 or plan.settings["class_clusters"]
    brief = {"iterations": 2, "population": 2, "folds": 2, "clusters": 2 if clustered else 1, "class_clusters": ""}
    Run(tiny_dataset(), replace(plan, settings={**plan.settings, **brief}), threads=1).execute()


def without_evidence(plan: Plan) -> Plan:
    """The further evidence comes last and imports scikit-learn, so nothing else should wait for it."""
    return replace(plan, settings={**plan.settings, "evidence": False})


def covering_plans() -> list[Plan]:
    """Plans that between them reach every kernel and slow import, the default method's first."""
    others = [make_plan(method) for method in METHODS if method != DEFAULT_METHOD]
    others.append(make_plan("memory-search", "published", {"clusters": 2}))
    return [without_evidence(make_plan()), make_plan(), *map(without_evidence, others)]
