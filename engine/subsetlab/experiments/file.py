"""The experiment file. It is a stored format: a change that an old reader would misread needs a new version."""

import os
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomli_w

from subsetlab.data.target.task import CLASSES
from subsetlab.errors import InputError
from subsetlab.experiments.design import BUDGETS, NUMBERS, PROTOCOL, DatasetSpec, Experiment, MethodSpec, as_list
from subsetlab.io.writing.atomic import write_file
from subsetlab.models import MODELS
from subsetlab.parameters import Parameter
from subsetlab.phrases import suggestion
from subsetlab.schemas import Record, converter, read_by, structure, table
from subsetlab_resources import EXAMPLES

FILE_VERSION = 2
_EXAMPLE = "example:"
_SCALARS: tuple[Parameter, ...] = (PROTOCOL, *NUMBERS)
_ADVICE = "A method's settings go under 'settings'."


def _one_or_more(kind: Any) -> Any:
    return read_by(lambda given: [converter.structure(each, kind) for each in as_list(given)])


_TEXTS = _one_or_more(str)
_TEXT_OR_NUMBER = read_by(lambda given: converter.structure(str(given) if type(given) in (int, float) else given, str))
# The scalars and the budgets are checked by their parameters.
_EXPERIMENT = table(
    datasets=Any, methods=Any, **{each.key: Any for each in _SCALARS}, judges=_TEXTS, settings=dict,
    **dict.fromkeys(BUDGETS, Any), format_version=int,
)  # fmt: skip
_METHOD = table(id=str, label=str, preset=str, settings=dict)
# After `settings` come the keywords of `read_table`.
_DATASET = table(
    path=str, target=str, name=str, settings=dict,
    keep=_TEXTS, exclude=_TEXTS, include=_TEXTS, group=str, order=str,
    task=str, bins=int, cuts=_one_or_more(float), class_names=_TEXTS, split_repeats=bool, day_first=bool,
    numbers=_TEXTS, categories=_TEXTS, exact=_TEXTS, missing=_one_or_more(_TEXT_OR_NUMBER), features_in_rows=bool,
    sheet=_TEXT_OR_NUMBER, header_row=int, separator=str, decimal=str, encoding=str,
)  # fmt: skip


def load_experiment(path: Path) -> Experiment:
    try:
        record = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        return experiment_from(record, path.resolve().parent)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path.name} is not UTF-8 text. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        advice = "Text goes in quotes, and a path with backslashes in single quotes."
        raise InputError(f"{path.name} is not a TOML file: {error}. {advice}") from error
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from error


def save_experiment(experiment: Experiment, path: Path) -> None:
    write_file(path, tomli_w.dumps(experiment_record(experiment, path.resolve().parent)).encode())


def check_version(record: Record, newest: int) -> None:
    """Before any other check, since a newer format may have any keys."""
    version = structure({"format_version": record.get("format_version", 1)}, _EXPERIMENT)["format_version"]
    if version > newest:
        raise InputError(f"Its format, version {version}, needs a newer SubsetLab.")


def experiment_from(record: Record, folder: Path) -> Experiment:
    """Relative paths start from `folder`. Methods and their settings are left to `expand_variants` to check."""
    check_version(record, FILE_VERSION)
    record = structure(record, _EXPERIMENT, "An experiment", _ADVICE)
    models = record.get("judges", Experiment.models)
    for model in models or [""]:
        if model not in MODELS:
            raise InputError(f"There is no judge '{model}'. {suggestion(model, MODELS)}")
    # Version 1 knew only classes. A file that names no version was written by hand, and is read as the newest.
    task = CLASSES if record.get("format_version") == 1 else None
    return Experiment(
        datasets=tuple(_dataset(entry, folder, task) for entry in _entries(record, "datasets", "path")),
        methods=tuple(_method(entry) for entry in _entries(record, "methods", "id")),
        models=tuple(dict.fromkeys(models)),
        settings=_pop_settings(record) | {key: record[key] for key in BUDGETS if key in record},
        **{each.key: each.parse(record[each.key]) for each in _SCALARS if each.key in record},
    )


def experiment_record(experiment: Experiment, folder: Path) -> Record:
    settings = dict(experiment.settings)
    return {
        "format_version": FILE_VERSION,
        **{parameter.key: getattr(experiment, parameter.key) for parameter in _SCALARS},
        "judges": list(experiment.models),
        **{key: settings.pop(key) for key in BUDGETS if key in settings},
        "datasets": [_dataset_record(source, folder) for source in experiment.datasets],
        "methods": list(map(_method_record, experiment.methods)),
        **({"settings": settings} if settings else {}),
    }


def _entries(record: Record, key: str, main_key: str) -> list[Record]:
    """A list whose items are tables, or the text that would be their main key."""
    given = as_list(record.get(key, []))
    entries = [each if isinstance(each, dict) else {main_key: each} for each in given]
    if not entries:
        raise InputError(f"'{key}' must list at least one {main_key}.")
    for each, entry in zip(given, entries, strict=True):
        if not isinstance(entry.get(main_key), str):
            raise InputError(f"Each of '{key}' must be text, or a table with '{main_key}', not {each!r}.")
    return entries


def _dataset(entry: Record, folder: Path, task: str | None) -> DatasetSpec:
    """`task` is for a data set that names none. An example's own target needs none."""
    reading = structure(entry, _DATASET, "A data set", _ADVICE)
    path, target, name = (reading.pop(key, None) for key in ("path", "target", "name"))
    settings = _pop_settings(reading)
    if task and (target or not path.startswith(_EXAMPLE)):
        reading.setdefault("task", task)
    if not path.startswith(_EXAMPLE):
        expanded = os.path.expanduser(path)  # noqa: PTH111, since pathlib raises on a name such as ~churn.csv
        return DatasetSpec(Path(os.path.normpath(folder / expanded)), target, name, reading, settings)
    examples = {_EXAMPLE + example.id: example for example in EXAMPLES}
    if path not in examples:
        raise InputError(f"There is no '{path}'. {suggestion(path, examples)}")
    return DatasetSpec(examples[path].path, target or examples[path].target, name, reading, settings)


def _dataset_record(source: DatasetSpec, folder: Path) -> Record | str:
    path, target = source.path.absolute().as_posix(), source.target
    with suppress(ValueError):  # on Windows, no relative path leads to another drive
        path = Path(os.path.relpath(source.path, folder)).as_posix()
    for example in EXAMPLES:
        if example.path == source.path:
            path, target = _EXAMPLE + example.id, None if target == example.target else target
    entry = {"path": path, "target": target, "name": source.name, **source.reading, "settings": source.settings}
    return _brief(entry, "path")


def _method(entry: Record) -> MethodSpec:
    entry = structure(entry, _METHOD, "A method", _ADVICE)
    return MethodSpec(entry["id"], entry.get("label"), entry.get("preset"), _pop_settings(entry))


def _method_record(spec: MethodSpec) -> Record | str:
    return _brief({"id": spec.id, "label": spec.label, "preset": spec.preset, "settings": spec.settings}, "id")


def _brief(entry: Record, main_key: str) -> Record | str:
    given = {key: value for key, value in entry.items() if value not in (None, {})}
    return given if len(given) > 1 else given[main_key]


def _pop_settings(entry: Record) -> Record:
    return {key.replace("-", "_"): value for key, value in entry.pop("settings", {}).items()}
