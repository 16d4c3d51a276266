"""A method with a checked value for each of its settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from subsetlab import scoring
from subsetlab.errors import InputError
from subsetlab.evaluation import headline
from subsetlab.methods import DEFAULT_METHOD, METHODS, find_method
from subsetlab.methods.base import Method
from subsetlab.parameters import Number, Parameter, Settings, Switch
from subsetlab.phrases import quoted_list, suggestion
from subsetlab.rules.learners import RULE_PARAMETERS
from subsetlab.scoring import screening

_MAX_FEATURES = Number(
    "max_features", "Most columns", None, "A hard limit on the size of the subset.", 1, 1_000_000, unset="none"
)
_BUDGET = (
    Number(
        "max_evaluations", "Most evaluations", None,
        "Each search rates at most this many subsets. It shortens its stages, so that it still reaches the last.",
        1, 10**9, unset="none", advanced=True, step=100,
    ),
    Number(
        "max_seconds", "Most seconds", None,
        "Each search shortens its stages to fit this time, but does one round of each. The result then depends on "
        "the computer's speed, and a seed does not repeat it.",
        0.001, 10**6, whole=False, unset="none", advanced=True,
    ),
)  # fmt: skip
_VALIDATION = (
    Number(
        "folds", "Held-out folds", 5,
        "The whole search is repeated this many times, each time without the rows that then test it. 0 skips that, "
        "and gives no honest score.",
        0, 50,
    ),
    Switch(
        "evidence", "Further evidence", True,
        "After the held-out score, also measure other sizes, the loss without each column, and the other models.",
    ),
    *headline.PARAMETERS,
    Number("seed", "Seed", 0, "The same seed, data and settings give the same result.", 0, 2**32 - 1),
    Number(
        "judge_rows", "Rows for rules and tests", 20_000,
        "On larger tables, the rules and an experiment's judges learn from a stratified sample of this size, and each "
        "fold tests on at most as many; 0 uses every row.",
        0, 10_000_000, advanced=True, step=1000,
    ),
)  # fmt: skip


@cache
def sections(method_id: str) -> Mapping[str, tuple[Parameter, ...]]:
    """Every setting of a method, under the headings that the form and the reference page use."""
    method = find_method(method_id)
    declared = {
        "Search": (_MAX_FEATURES, *method.parameters, *screening.PARAMETERS, *_BUDGET),
        "Scoring": scoring.PARAMETERS,
        "Rules": RULE_PARAMETERS,
        "Validation": _VALIDATION,
    }

    def adapted(parameter: Parameter) -> Parameter:
        parameter = replace(parameter, default=method.defaults.get(parameter.key, parameter.default))
        if parameter.key in method.always_uses:
            return replace(parameter, only_with=None)
        return replace(parameter, unused=method.rate is not None and parameter.key in scoring.SCORER_SETTINGS)

    return {title: tuple(map(adapted, parameters)) for title, parameters in declared.items()}


def parameters_of(method_id: str) -> dict[str, Parameter]:
    return {parameter.key: parameter for section in sections(method_id).values() for parameter in section}


@dataclass(frozen=True)
class Plan:
    method: Method
    preset: str | None
    settings: Settings
    #: From a stored plan: settings that this release does not have, or with values that it does not take.
    retired: Settings = field(default_factory=dict)


def make_plan(
    method_id: str = DEFAULT_METHOD, preset: str | None = None, overrides: Mapping[str, Any] | None = None
) -> Plan:
    """Defaults, then the preset, then the overrides."""
    method, parameters = find_method(method_id), parameters_of(method_id)
    if preset is not None and preset not in method.presets:
        advice = _owners([each.id for each in METHODS.values() if preset in each.presets])
        advice = advice or (suggestion(str(preset), method.presets) if method.presets else "It has none.")
        raise InputError(f"The method '{method.id}' has no preset '{preset}'. {advice}")
    settings = {key: parameter.default for key, parameter in parameters.items()}
    settings |= method.presets[preset] if preset else {}
    for key, value in (overrides or {}).items():
        if key not in parameters:
            advice = _owners([each for each in METHODS if key in parameters_of(each)]) or suggestion(
                str(key), parameters
            )
            raise InputError(f"The method '{method.id}' has no setting '{key}'. {advice}")
        settings[key] = parameters[key].parse(value)
    if settings["folds"] == 1:
        raise InputError("The setting 'folds' must be at least 2, or 0 to skip validation, not 1.")
    return Plan(method, preset, settings)


def stored_plan(method_id: str, preset: str | None, stored: Settings) -> Plan:
    """A plan that was valid in the release that stored it. Settings that it lacks take today's defaults."""
    parameters, settings, retired = parameters_of(method_id), {}, {}
    for key, value in stored.items():
        try:
            settings[key] = parameters[key].parse(value)
        except (KeyError, InputError):
            retired[key] = value
    return replace(make_plan(method_id, None, settings), preset=preset, retired=retired)


def _owners(method_ids: list[str]) -> str:
    return f"It belongs to {quoted_list(method_ids, 4)}: name the method too." if method_ids else ""
