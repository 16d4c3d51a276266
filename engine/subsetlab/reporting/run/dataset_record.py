"""How a table was read, as JSON. It is apart from records.py so that inspecting a table imports no methods."""

from dataclasses import asdict
from typing import Any

from subsetlab.data.dataset import Dataset


def dataset_record(dataset: Dataset) -> dict[str, Any]:
    return {
        "rows": len(dataset.sample.rows),
        "features": list(dataset.features),
        "target": dataset.target or None,
        "class_counts": dataset.class_counts,
        "missing_cells": dataset.missing_cells,
        "set_aside": dataset.set_aside,
        "group": dataset.group,
        "order": dataset.order,
        "near_copies": list(dataset.resolution.near_copies),
        "options": asdict(dataset.options),
        "notices": dataset.notices,
    }
