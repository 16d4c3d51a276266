"""A whole session's work, and its plain record, in which tables and data sets are shared by number."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from subsetlab.data.dataset import Options
from subsetlab.data.recipe import Recipe
from subsetlab.data.table import Table
from subsetlab.roles import Role
from subsetlab.runs.plan import Plan, make_plan
from subsetlab.runs.result import Result
from subsetlab.runs.run import Run, State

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


@dataclass(frozen=True)
class RecipeRecord:
    table: int
    target: str | None
    roles: dict[str, Role]
    options: Options


@dataclass(frozen=True)
class PlanRecord:
    method: str
    preset: str | None
    settings: dict[str, Any]
    test_table: int | None


@dataclass(frozen=True)
class RunRecord:
    recipe: int
    plan: PlanRecord
    state: State
    seconds: float
    result: Result
    found: Result | None


@dataclass(frozen=True)
class ProjectRecord:
    tables: list[Table]
    recipes: list[RecipeRecord]
    open_recipe: int | None
    plan: PlanRecord
    runs: list[RunRecord]
    autosave_of: ProjectFile | None = None


def flatten(project: Project) -> ProjectRecord:
    tables: list[Table] = []
    recipes: list[RecipeRecord] = []

    def recipe_number(recipe: Recipe) -> int:
        record = RecipeRecord(_number(tables, recipe.table), recipe.target, dict(recipe.roles), recipe.options)
        return _number(recipes, record)

    def plan_record(plan: Plan, test: Table | None) -> PlanRecord:
        return PlanRecord(plan.method.id, plan.preset, dict(plan.settings), _number(tables, test) if test else None)

    open_recipe, plan = (
        recipe_number(project.recipe) if project.recipe else None,
        plan_record(project.plan, project.test),
    )
    runs = [
        RunRecord(
            recipe_number(Recipe.of(run.dataset)),
            plan_record(run.plan, run.test),
            run.state,
            run.seconds,
            run.answer,
            run.found,
        )
        for run in project.runs
    ]
    bare_tables = [replace(table, cells=None) for table in tables]
    return ProjectRecord(bare_tables, recipes, open_recipe, plan, runs, project.autosave_of)


def _number(known: list[Item], item: Item) -> int:
    if item not in known:
        known.append(item)
    return known.index(item)


def assemble(record: ProjectRecord) -> Project:
    tables = record.tables
    recipes = [Recipe(tables[each.table], each.target, each.roles, each.options) for each in record.recipes]
    datasets = {number: recipes[number].build() for number in {run.recipe for run in record.runs}}

    def plan(stored: PlanRecord) -> Plan:
        return make_plan(stored.method, stored.preset, stored.settings)

    runs = []
    for stored in record.runs:
        runs.append(Run(datasets[stored.recipe], plan(stored.plan), test=_item(tables, stored.plan.test_table)))
        runs[-1].restore(stored.state, stored.seconds, stored.result, stored.found)
    recipe, test = _item(recipes, record.open_recipe), _item(tables, record.plan.test_table)
    return Project(recipe, plan(record.plan), test, tuple(runs), record.autosave_of)


def _item(items: Sequence[Item], number: int | None) -> Item | None:
    return None if number is None else items[number]
