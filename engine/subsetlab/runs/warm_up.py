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
from subsetlab.scoring import SCORERS


def rehearse(plan: Plan) -> None:
    """Reach every kernel that this plan will."""
    values = np.arange(24.0)
    dataset = Dataset(pd.DataFrame({"a": np.sin(values), "b": np.cos(values), "class": values % 2}), "class")
    clustered = plan.settings["clusters"] > 1 or plan.settings["class_clusters"]
    brief = {"iterations": 2, "population": 2, "folds": 2, "clusters": 2 if clustered else 1, "class_clusters": ""}
    Run(dataset, replace(plan, settings={**plan.settings, **brief}), threads=1).execute()


def covering_plans() -> list[Plan]:
    """Plans that between them reach every kernel, the default first."""
    return [
        *(make_plan(overrides={"scorer": scorer}) for scorer in SCORERS),
        *(make_plan(method) for method in METHODS if method != DEFAULT_METHOD),
        make_plan(overrides={"clusters": 2}),
    ]
