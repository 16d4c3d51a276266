"""How a table was read, as JSON. It is apart from records.py so that inspecting a table imports no methods."""

from dataclasses import asdict
from typing import Any

import numpy as np

from subsetlab.data.dataset import Dataset
from subsetlab.data.target.task import NUMBER
from subsetlab.phrases import amount, tally


def dataset_record(dataset: Dataset) -> dict[str, Any]:
    return {
        "rows": len(dataset.sample.rows),
        "features": list(dataset.features),
        "target": dataset.target or None,
        "task": dataset.task,
        "class_counts": dataset.class_counts,
        "ordered": dataset.resolution.ordered,
        "target_range": target_range(dataset),
        "missing_cells": dataset.missing_cells,
        "set_aside": dataset.set_aside,
        "group": dataset.group,
        "order": dataset.order,
        "near_copies": list(dataset.resolution.near_copies),
        "options": asdict(dataset.options),
        "notices": dataset.notices,
    }


def target_range(dataset: Dataset) -> dict[str, float] | None:
    if dataset.task != NUMBER:
        return None
    quantiles = np.quantile(dataset.sample.target.values, [0, 0.5, 1]).tolist()
    return dict(zip(("min", "median", "max"), quantiles, strict=True))


def target_outline(dataset: Dataset) -> str:
    """A number's range and median, or each class with its count of rows."""
    if found := target_range(dataset):
        return f"a number from {amount(found['min'])} to {amount(found['max'])}, median {amount(found['median'])}"
    return tally(dataset.class_counts.items())
