"""A project in memory, and its mapping to and from the record that schema.py describes."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, get_origin

import numpy as np
from cattrs import Converter, override
from cattrs.cols import is_namedtuple, namedtuple_dict_structure_factory, namedtuple_dict_unstructure_factory
from cattrs.gen import make_dict_structure_fn, make_dict_unstructure_fn

from subsetlab.arrays import Bytes
from subsetlab.data.checks.resolution import Resolution, resolve
from subsetlab.data.dataset import Dataset
from subsetlab.data.options import Options
from subsetlab.data.recipe import Recipe
from subsetlab.data.table import Table
from subsetlab.findings import Finding
from subsetlab.models.predictor import Predictor
from subsetlab.roles import Role
from subsetlab.rules.model import RuleSet
from subsetlab.runs.plan import Plan, stored_plan
from subsetlab.runs.result import Result
from subsetlab.runs.run import Ending, Run
from subsetlab.schemas import Record
from subsetlab.storage.model import model_bytes, read_model
from subsetlab.storage.project.integrity import check_index, check_resolution, check_result, check_table
from subsetlab.storage.rules.record import read_rules, rules_record
from subsetlab.targets.metrics import METRICS
from subsetlab.targets.metrics.base import Metric

Item = TypeVar("Item")


@dataclass(frozen=True)
class ProjectFile:
    """A project's file, as it was when it was last opened or saved."""

    path: Path
    checksum: str | None
    #: The fingerprint of each run in it.
    runs: tuple[str, ...]


@dataclass(frozen=True)
class Project:
    #: The open table with the user's choices, and what the Run button would do.
    recipe: Recipe | None
    plan: Plan
    test: Table | None
    #: Oldest first. All have ended, and have a result.
    runs: tuple[Run, ...]
    #: In an autosave, the file that the work belongs to.
    autosave_of: ProjectFile | None = None


def to_record(project: Project) -> Record:
    tables: list[Table] = []
    datasets: list[Dataset] = []

    def recipe_record(recipe: Recipe) -> Record:
        table = _index(tables, recipe.table)
        return _plain({"table": table, "target": recipe.target, "roles": recipe.roles, "options": recipe.options})

    def plan_record(plan: Plan, test: Table | None) -> Record:
        settings, table = {**plan.settings, **plan.retired}, test and _index(tables, test)
        return {"method": plan.method.id, "preset": plan.preset, "settings": settings, "test_table": table}

    return {
        "open_recipe": project.recipe and recipe_record(project.recipe),
        "plan": plan_record(project.plan, project.test),
        "runs": [
            {"dataset": _index(datasets, run.dataset), "plan": plan_record(run.plan, run.test)}
            | _plain(Ending(run.state, run.seconds, run.answer, run.found))
            for run in project.runs
        ],
        "datasets": [
            {"recipe": recipe_record(Recipe.of(each)), "resolution": _plain(each.resolution)} for each in datasets
        ],
        "tables": _plain(tables),
        "autosave_of": _plain(project.autosave_of),
    }


def _index(known: list[Item], item: Item) -> int:
    if item not in known:
        known.append(item)
    return known.index(item)


def from_record(record: Record) -> Project:
    tables = [check_table(_structure(each, Table)) for each in record["tables"]]

    def recipe(stored: Record) -> Recipe:
        roles, options = _structure(stored["roles"], dict[str, Role]), _structure(stored["options"], Options)
        return Recipe(tables[check_index(stored["table"])], stored["target"], roles, options)

    def plan(stored: Record) -> tuple[Plan, Table | None]:
        test = None if stored["test_table"] is None else tables[check_index(stored["test_table"])]
        return stored_plan(stored["method"], stored["preset"], stored["settings"]), test

    endings = [_structure(each, Ending) for each in record["runs"]]

    @cache
    def dataset(index: int) -> Dataset:
        stored, given = record["datasets"][index]["resolution"], recipe(record["datasets"][index]["recipe"])
        own = [ending for ending, run in zip(endings, record["runs"], strict=True) if run["dataset"] == index]
        results = [check_result(each, given.table) for ending in own for each in (ending.result, ending.found) if each]
        found = check_resolution(_structure(stored, Resolution), given.table) if stored else _resolved(given, results)
        return Dataset(given.table, given.target, given.roles, given.options, resolution=found)

    runs = []
    for stored, ending in zip(record["runs"], endings, strict=True):
        own_plan, test = plan(stored["plan"])
        runs.append(Run(dataset(check_index(stored["dataset"])), own_plan, test=test, ending=ending))
    opened, autosave_of = record["open_recipe"], _structure(record["autosave_of"], ProjectFile | None)
    return Project(opened and recipe(opened), *plan(record["plan"]), tuple(runs), autosave_of)


def _resolved(recipe: Recipe, results: Sequence[Result]) -> Resolution:
    """For a format that stored no resolution. Today's checks run, but the results say which columns were inputs."""
    used = {
        name for result in results for name in (*result.history.columns, *result.selected, *(result.stability or ()))
    }
    others: set[str] = set()
    if not all(any(notice.startswith("Screening by") for notice in result.notices) for result in results):
        others = {*recipe.table.names} - used - {recipe.target}  # a search without screening had every input
    roles = dict.fromkeys(used, Role.INPUT) | dict(recipe.roles)
    found = resolve(recipe.table, recipe.target, roles, recipe.options, sorted_classes=True)
    if newly_usable := others - found.set_aside.keys():
        roles |= dict.fromkeys(newly_usable, Role.IGNORE)
        found = resolve(recipe.table, recipe.target, roles, recipe.options, sorted_classes=True)
    return found


def is_array(kind: Any) -> bool:
    return get_origin(kind) is np.ndarray


def _read_model(text: Bytes) -> Predictor:
    return read_model(json.loads(text.tobytes()), "a run's model")


def _converter() -> Converter:
    """Fields keep their names in the schema. One that is renamed in memory needs `override(rename=...)` here."""
    converter = Converter(detailed_validation=False)
    converter.register_structure_hook_func(is_array, lambda array, _: array)
    converter.register_unstructure_hook_factory(is_namedtuple, namedtuple_dict_unstructure_factory)
    converter.register_structure_hook_factory(is_namedtuple, namedtuple_dict_structure_factory)
    for kind, write, read in (
        (RuleSet, rules_record, read_rules),
        (Predictor, lambda model: np.frombuffer(model_bytes(model), np.uint8), _read_model),
        (Metric, lambda metric: metric.id, METRICS.__getitem__),
        (Finding, lambda finding: finding.text, Finding),
    ):
        converter.register_unstructure_hook(kind, write)
        converter.register_structure_hook(kind, lambda stored, _, read=read: read(stored))
    converter.register_unstructure_hook(Table, make_dict_unstructure_fn(Table, converter, cells=override(omit=True)))
    converter.register_structure_hook(Table, make_dict_structure_fn(Table, converter, cells=override(omit=True)))
    return converter


_CONVERTER = _converter()
_plain = _CONVERTER.unstructure
_structure: Callable[[Any, Any], Any] = _CONVERTER.structure
