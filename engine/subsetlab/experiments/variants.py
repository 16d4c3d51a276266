"""From an experiment's methods, sweeps and budget to the plan of each run."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import product
from math import ceil, prod
from typing import Any

import numpy as np

from subsetlab import scoring
from subsetlab.errors import InputError
from subsetlab.experiments.design import TRAINING, DatasetSpec, Experiment, MethodSpec, as_list
from subsetlab.experiments.sources import distinct
from subsetlab.methods import METHODS, find_method
from subsetlab.methods.base import ITERATIONS, Family, Method, Problem, Step
from subsetlab.methods.finish import UNFINISHED
from subsetlab.parameters import Parameter, Settings
from subsetlab.phrases import suggestion
from subsetlab.runs.plan import Plan, make_plan, parameters_of, sections
from subsetlab.runs.search import MAX_HISTORY_CELLS

MAX_VARIANTS = 200
#: The baseline has no settings of its own, so it borrows those of a method that has none either.
_PLAINEST = "exhaustive"


def _keep_all(problem: Problem) -> Iterator[Step]:
    width = problem.objective.width
    yield problem.final_step("choose", np.ones(width, bool), np.ones(width))


BASELINE = Method("all-columns", "All columns", Family.FILTER, "Keeps every column: the score to beat.", "", _keep_all)
ALL_METHODS = {**METHODS, BASELINE.id: BASELINE}


@dataclass(frozen=True)
class Variant:
    """One column of the tables: a method at one point of its sweep."""

    #: The label uses the method's ID and goes into files. The title uses its name and is shown.
    label: str
    title: str
    method: str
    #: The title that the variants of one sweep share, and this one's value of each swept setting.
    series: str
    swept: Mapping[str, Any]
    preset: str | None
    settings: Settings


def shared_only() -> set[str]:
    """The settings that decide the folds and the scoring on them, in which methods may not differ."""
    return {parameter.key for parameter in sections(_PLAINEST)["Validation"]}


def settings_of(method_id: str, protocol: str) -> dict[str, Parameter]:
    if method_id == BASELINE.id:
        used = shared_only() | ({each.key for each in scoring.PARAMETERS} if protocol == TRAINING else {"metric"})
        return {key: parameter for key, parameter in parameters_of(_PLAINEST).items() if key in used}
    if method_id not in METHODS:
        raise InputError(f"There is no method '{method_id}'. {suggestion(method_id, ALL_METHODS)}")
    return parameters_of(method_id)


def swept_parameter(variant: Variant, key: str, protocol: str) -> Parameter:
    """Stored results may sweep a setting that no longer exists. Its values are then shown as plain text."""
    known = settings_of(variant.method, protocol) if variant.method in ALL_METHODS else {}
    return known.get(key, Parameter(key, key, None, ""))


def expand_variants(experiment: Experiment) -> list[Variant]:
    """Every method at every point of its sweep, checked."""
    _check_shared(experiment)
    variants = [variant for spec in experiment.methods for variant in _sweep(experiment, spec)]
    if len(variants) > MAX_VARIANTS:
        raise _too_many(len(variants))
    for variant in variants:
        plan_for(experiment, variant, {}, 1)
    labels, titles = (distinct([getattr(variant, key) for variant in variants]) for key in ("label", "title"))
    return [replace(each, label=labels[index], title=titles[index]) for index, each in enumerate(variants)]


def plan_for(experiment: Experiment, variant: Variant, for_dataset: Settings, width: int, repeat: int = 0) -> Plan:
    """The preset, then the data set's settings, then the variant's."""
    known = settings_of(variant.method, experiment.protocol)
    given = {key: value for key, value in for_dataset.items() if key in known} | dict(variant.settings)
    given = _shared_objective(experiment) | given
    given |= {"seed": experiment.seed + repeat, "folds": 0 if experiment.protocol == TRAINING else experiment.folds}
    if variant.method == BASELINE.id:
        return replace(make_plan(_PLAINEST, None, given | {"screen": 0}), method=BASELINE)
    plan = make_plan(variant.method, variant.preset, given)
    return replace(plan, settings={**plan.settings, **_spend_budget(plan, given, width)})


def uses_up_budget(method_id: str) -> bool:
    """Population searches run until the budget is spent. Other methods end by themselves."""
    return method_id in METHODS and {"population", "iterations", *UNFINISHED} <= parameters_of(method_id).keys()


def _shared_objective(experiment: Experiment) -> dict[str, Any]:
    """Settings that make every method optimise the same score, whatever its defaults and preset say."""
    if experiment.protocol == TRAINING:
        first = next((each for each in experiment.methods if each.id != BASELINE.id), MethodSpec(_PLAINEST))
        scorer = make_plan(first.id, first.preset).settings["scorer"]
        return {"metric": "accuracy", "inner_folds": 1, "scorer": scorer}
    presets = (find_method(each.id).presets.get(each.preset, {}) for each in experiment.methods if each.preset)
    return next(({"metric": preset["metric"]} for preset in presets if "metric" in preset), {})


def _spend_budget(plan: Plan, given: Settings, width: int) -> dict[str, Any]:
    """Enough iterations to use the budget up, and no polishing or pruning that was not asked for."""
    settings = plan.settings
    evaluations = settings["max_evaluations"]
    if not (evaluations or settings["max_seconds"]):
        return {}
    changes: dict[str, Any] = {key: off for key, off in UNFINISHED.items() if key in settings and key not in given}
    if "iterations" in given or not uses_up_budget(plan.method.id):
        return changes
    if not evaluations:
        return changes | {"iterations": min(int(ITERATIONS.high), MAX_HISTORY_CELLS // width)}
    iterations = ceil(evaluations / settings["population"])
    if iterations > ITERATIONS.high:
        raise InputError(
            f"'{plan.method.id}' cannot spend {evaluations:,} evaluations in its {ITERATIONS.high:,} iterations. "
            "Lower 'max_evaluations' or raise 'population'."
        )
    return changes | {"iterations": iterations}


def _check_shared(experiment: Experiment) -> None:
    known = {key for spec in experiment.methods for key in settings_of(spec.id, experiment.protocol)}
    of_any_method = {key for method_id in METHODS for key in parameters_of(method_id)}
    for key, value in experiment.settings.items():
        if key in ("seed", "folds"):
            raise InputError(f"'{key}' belongs to the experiment. Put it at the top of the file, before any [table].")
        if key not in known:
            raise InputError(f"None of these methods has the setting '{key}'. {suggestion(key, sorted(known))}")
        if key in shared_only() and isinstance(value, list):
            raise InputError(f"'{key}' cannot be swept: all methods get the same folds and models.")
    for source in experiment.datasets:
        _check_for_dataset(source, of_any_method)


def _check_for_dataset(source: DatasetSpec, known: set[str]) -> None:
    for key, value in source.settings.items():
        if key not in known or key in ("seed", "folds"):
            raise InputError(f"{source.path.name} cannot have the setting '{key}'. {suggestion(key, sorted(known))}")
        if isinstance(value, list):
            raise InputError(f"'{key}' cannot be swept for {source.path.name} alone. Sweep it for a method.")


def _sweep(experiment: Experiment, spec: MethodSpec) -> Iterator[Variant]:
    known = settings_of(spec.id, experiment.protocol)
    if spec.id == BASELINE.id and spec.preset:
        raise InputError(f"'{BASELINE.id}' has no presets.")
    for key in spec.settings:
        if key in shared_only():
            raise InputError(f"'{spec.id}' cannot have its own '{key}': all methods get the same folds and models.")
        if key not in known:
            raise InputError(f"The method '{spec.id}' has no setting '{key}'. {suggestion(key, known)}")
    given = {key: value for key, value in experiment.settings.items() if key in known} | dict(spec.settings)
    values = {key: _values(known[key], value) for key, value in given.items()}
    if (count := prod(map(len, values.values()))) > MAX_VARIANTS:
        raise _too_many(count)
    label, series = spec.label or spec.id, spec.label or ALL_METHODS[spec.id].name
    if not spec.label and sum(other.id == spec.id for other in experiment.methods) > 1:
        own = [_assignment(known[key], values[key][0]) for key in spec.settings if len(values[key]) == 1]
        label, series = (_with(name, [*filter(None, [spec.preset]), *own]) for name in (label, series))
    for point in product(*values.values()):
        settings = dict(zip(values, point, strict=True))
        swept = {key: value for key, value in settings.items() if len(values[key]) > 1}
        words = [_assignment(known[key], value) for key, value in swept.items()]
        title = ", ".join(words) if words and len(experiment.methods) == 1 else _with(series, words)
        yield Variant(_with(label, words), title, spec.id, series, swept, spec.preset, settings)


def _values(parameter: Parameter, given: Any) -> list[Any]:
    if given == []:
        raise InputError(f"The sweep of '{parameter.key}' lists no values.")
    return list(dict.fromkeys(map(parameter.parse, as_list(given))))


def _assignment(parameter: Parameter, value: Any) -> str:
    return f"{parameter.key}={parameter.spell(value).removesuffix('.0')}"


def _with(name: str, words: list[str]) -> str:
    return f"{name} ({', '.join(words)})" if words else name


def _too_many(count: int) -> InputError:
    return InputError(f"The sweeps make {count:,} variants of the methods; an experiment may have {MAX_VARIANTS}.")
