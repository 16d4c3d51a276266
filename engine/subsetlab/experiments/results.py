"""An experiment's grid of cells, and results.json, which indexes them. That file is a stored format."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import NamedTuple, TypedDict

from subsetlab.data.dataset import Dataset
from subsetlab.data.target.task import CLASSES
from subsetlab.errors import InputError
from subsetlab.experiments.cell import OWN_SCORE, Outcome
from subsetlab.experiments.design import TRAINING, Experiment
from subsetlab.experiments.file import check_version, experiment_from, experiment_record
from subsetlab.experiments.sources import identify, read_source
from subsetlab.experiments.store import Store
from subsetlab.experiments.variants import Variant, plan_for
from subsetlab.io.writing.atomic import write_file
from subsetlab.runs.run import Run
from subsetlab.schemas import SchemaError, converter, pin_keys, structure
from subsetlab.targets.metrics import metrics_for
from subsetlab.version import __version__

INDEX_NAME = "results.json"
INDEX_VERSION = 2


class Cell(NamedTuple):
    """Indices, from 0."""

    dataset: int
    variant: int
    repeat: int


@dataclass(frozen=True)
class DatasetInfo:
    """What is kept of a data set."""

    name: str
    rows: int
    columns: int
    identity: str
    #: Its kind of target, and the keys of the metrics that score it. The defaults are all that version 1 had.
    task: str = CLASSES
    metrics: tuple[str, ...] = ("accuracy", "balanced_accuracy")

    @classmethod
    def of(cls, name: str, dataset: Dataset) -> "DatasetInfo":
        metrics = tuple(metric.key for metric in metrics_for(dataset.sample.target))
        return cls(name, len(dataset.sample.rows), len(dataset.features), identify(dataset), dataset.task, metrics)


@dataclass(eq=False)
class Results:
    """One thread fills in `outcomes` and `failures`. Others work on a `snapshot`."""

    #: Its data sets are single files, in the order of `datasets`.
    experiment: Experiment
    datasets: list[DatasetInfo]
    variants: list[Variant]
    keys: dict[Cell, str]
    notices: list[str]
    outcomes: dict[Cell, Outcome] = field(default_factory=dict)
    failures: dict[Cell, str] = field(default_factory=dict)

    @property
    def models(self) -> tuple[str, ...]:
        return (OWN_SCORE,) if self.experiment.protocol == TRAINING else self.experiment.models

    @property
    def copies(self) -> dict[int, int]:
        """Each data set that repeats an earlier one, and that one. The tests count such copies once."""
        identities = [info.identity for info in self.datasets]
        return {index: first for index, each in enumerate(identities) if (first := identities.index(each)) < index}

    @property
    def ended(self) -> int:
        return len(self.outcomes) + len(self.failures)

    def cells(self) -> Iterator[Cell]:
        indices = product(range(len(self.datasets)), range(len(self.variants)), range(self.experiment.repeats))
        return map(Cell._make, indices)

    def repeats(self, dataset: int, variant: int) -> list[Outcome]:
        """Those that have finished."""
        outcomes = (self.outcomes.get(Cell(dataset, variant, repeat)) for repeat in range(self.experiment.repeats))
        return [outcome for outcome in outcomes if outcome is not None]

    def snapshot(self) -> "Results":
        return replace(self, outcomes=self.outcomes.copy(), failures=self.failures.copy())

    def load_outcomes(self, store: Store) -> None:
        self.outcomes = {cell: outcome for cell, key in self.keys.items() if (outcome := store.get(key))}

    def copy_cells(self, folder: Path) -> None:
        """With an index, the folder can then be opened and resumed, like one that the command line wrote."""
        store = Store(folder)
        store.prepare()
        for cell, outcome in self.outcomes.items():
            store.put(self.keys[cell], outcome)

    def run_of(self, cell: Cell) -> Run:
        """The whole run that this cell is a part of, ready to be repeated from its seed."""
        source, info = self.experiment.datasets[cell.dataset], self.datasets[cell.dataset]
        dataset = read_source(source)
        if identify(dataset) != info.identity:
            raise InputError(f"{source.path.name} has changed since this cell was run. Run the experiment again.")
        variant = self.variants[cell.variant]
        return Run(dataset, plan_for(self.experiment, variant, source.settings, info.columns, cell.repeat))


pin_keys(DatasetInfo, name="name", rows="rows", columns="columns", identity="identity", task="task", metrics="metrics")
pin_keys(
    Variant, label="label", title="title", method="method", series="series", swept="swept", preset="preset",
    settings="settings",
)  # fmt: skip


class _Index(TypedDict):
    experiment: dict
    datasets: list[DatasetInfo]
    variants: list[Variant]
    notices: list[str]
    #: The keys of the stored cells, in the order of `Results.cells`.
    cells: list[str]
    #: A cell's indices, and the reason.
    failures: list[tuple[int, int, int, str]]


def save_index(results: Results, folder: Path) -> None:
    write_file(folder / INDEX_NAME, index_content(results, folder))


def index_content(results: Results, folder: Path) -> bytes:
    record = {
        "format_version": INDEX_VERSION,
        "subsetlab_version": __version__,
        "experiment": experiment_record(results.experiment, folder.resolve()),
        "datasets": converter.unstructure(results.datasets),
        "variants": converter.unstructure(results.variants),
        "notices": results.notices,
        "cells": [results.keys[cell] for cell in results.cells()],
        "failures": [[*cell, reason] for cell, reason in results.failures.items()],
    }
    return json.dumps(record, ensure_ascii=False, indent=1).encode()


def load_results(path: Path) -> Results:
    """From an index and the cells beside it, whichever version ran them. The data files are not needed."""
    damaged = f"{path.name} is damaged, or is not the {INDEX_NAME} of an experiment."
    try:
        record = json.loads(path.read_bytes())
        check_version(record, INDEX_VERSION)
        index = structure(record, _Index)
        experiment = experiment_from(index["experiment"], path.resolve().parent)
        results = Results(experiment, index["datasets"], index["variants"], {}, index["notices"])
        results.keys = dict(zip(results.cells(), index["cells"], strict=True))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except SchemaError as error:
        raise InputError(f"{damaged} {error}") from error
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from error
    except (ValueError, AttributeError) as error:
        raise InputError(damaged) from error
    failures = {Cell(*indices): reason for *indices, reason in index["failures"]}
    results.load_outcomes(Store(path.parent))
    results.failures = {cell: reason for cell, reason in failures.items() if cell not in results.outcomes}
    return results
