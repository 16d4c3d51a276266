"""The experiment file. It is a stored format: a change that an old reader would misread needs a new version."""

import os
import tomllib
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomli_w

from subsetlab.errors import InputError
from subsetlab.experiments.design import BUDGETS, NUMBERS, PROTOCOL, DatasetSpec, Experiment, MethodSpec, as_list
from subsetlab.io.writing.atomic import write_file
from subsetlab.models import MODELS
from subsetlab.parameters import Parameter
from subsetlab.phrases import suggestion
from subsetlab_resources import EXAMPLES

FILE_VERSION = 1
_EXAMPLE = "example:"
_SCALARS: tuple[Parameter, ...] = (PROTOCOL, *NUMBERS)
_KIND_WORDS = {str: "text in quotes", int: "a whole number", bool: "true or false", dict: "a table", float: "a number"}
#: The type of each argument of `read_table`; a list stands for several of its one type.
_READING: dict[str, Any] = {
    "keep": [str], "exclude": [str], "include": [str], "group": str, "order": str,
    "bins": int, "cuts": [float], "split_repeats": bool, "day_first": bool,
    "numbers": [str], "categories": [str], "exact": [str], "missing": [str], "features_in_rows": bool,
    "sheet": str, "header_row": int, "separator": str, "decimal": str, "encoding": str,
}  # fmt: skip

Record = dict[str, Any]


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


def check_version(record: Mapping[str, Any], newest: int) -> None:
    version = _checked("format_version", record.get("format_version", 1), int)
    if version > newest:
        raise InputError(f"Its format, version {version}, needs a newer SubsetLab.")


def experiment_from(record: Record, folder: Path) -> Experiment:
    """Relative paths start from `folder`. Methods and their settings are checked when the sweeps are laid out."""
    check_version(record, FILE_VERSION)
    scalars = [parameter.key for parameter in _SCALARS]
    _refuse_unknown(record, ["datasets", "methods", *scalars, "judges", "settings", *BUDGETS, "format_version"])
    models = _checked("judges", record.get("judges", list(Experiment.models)), [str])
    for model in models or [""]:
        if model not in MODELS:
            raise InputError(f"There is no judge '{model}'. {suggestion(model, MODELS)}")
    return Experiment(
        datasets=tuple(_source(entry, folder) for entry in _entries(record, "datasets", "path")),
        methods=tuple(_method(entry) for entry in _entries(record, "methods", "id")),
        models=tuple(dict.fromkeys(models)),
        settings=_settings(record) | {key: record[key] for key in BUDGETS if key in record},
        **{each.key: each.parse(record[each.key]) for each in _SCALARS if each.key in record},
    )


def experiment_record(experiment: Experiment, folder: Path) -> Record:
    settings = dict(experiment.settings)
    return {
        "format_version": FILE_VERSION,
        **{parameter.key: getattr(experiment, parameter.key) for parameter in _SCALARS},
        "judges": list(experiment.models),
        **{key: settings.pop(key) for key in BUDGETS if key in settings},
        "datasets": [_source_record(source, folder) for source in experiment.datasets],
        "methods": [_brief(vars(spec), "id") for spec in experiment.methods],
        **({"settings": settings} if settings else {}),
    }


def _entries(record: Record, key: str, main_key: str) -> list[Record]:
    """A list whose items are tables, or the text that would be their main key."""
    given = record.get(key, [])
    entries = [each if isinstance(each, dict) else {main_key: each} for each in as_list(given)]
    if not entries:
        raise InputError(f"'{key}' must list at least one {main_key}.")
    for entry in entries:
        if not isinstance(entry.get(main_key), str):
            raise InputError(f"Each of '{key}' must be text, or a table with '{main_key}', not {entry!r}.")
    return entries


def _source(entry: Record, folder: Path) -> DatasetSpec:
    _refuse_unknown(entry, ["path", "target", "name", "settings", *_READING], "A data set")
    target, name = _texts(entry, "target", "name")
    reading = {key: _checked(key, entry[key], kind) for key, kind in _READING.items() if key in entry}
    if entry["path"].startswith(_EXAMPLE):
        examples = {_EXAMPLE + example.id: example for example in EXAMPLES}
        if entry["path"] not in examples:
            raise InputError(f"There is no '{entry['path']}'. {suggestion(entry['path'], examples)}")
        example = examples[entry["path"]]
        return DatasetSpec(example.path, target or example.target, name, reading, _settings(entry))
    path = Path(os.path.normpath(folder / Path(entry["path"]).expanduser()))
    return DatasetSpec(path, target, name, reading, _settings(entry))


def _source_record(source: DatasetSpec, folder: Path) -> Record | str:
    path, target = source.path.absolute().as_posix(), source.target
    with suppress(ValueError):  # on Windows, no relative path leads to another drive
        path = Path(os.path.relpath(source.path, folder)).as_posix()
    for example in EXAMPLES:
        if example.path == source.path:
            path, target = _EXAMPLE + example.id, None if target == example.target else target
    entry = {"path": path, "target": target, "name": source.name, **source.reading, "settings": source.settings}
    return _brief(entry, "path")


def _method(entry: Record) -> MethodSpec:
    _refuse_unknown(entry, ["id", "label", "preset", "settings"], "A method")
    label, preset = _texts(entry, "label", "preset")
    return MethodSpec(entry["id"], label, preset, _settings(entry))


def _brief(entry: Record, main_key: str) -> Record | str:
    given = {key: value for key, value in entry.items() if value not in (None, {})}
    return given if len(given) > 1 else given[main_key]


def _settings(entry: Record) -> Record:
    return {
        key.replace("-", "_"): value for key, value in _checked("settings", entry.get("settings", {}), dict).items()
    }


def _texts(entry: Record, *keys: str) -> list[str | None]:
    return [_checked(key, entry[key], str) if key in entry else None for key in keys]


def _checked(key: str, value: Any, kind: Any) -> Any:
    if isinstance(kind, list):
        return [_checked(key, each, kind[0]) for each in as_list(value)]
    if key in ("sheet", "missing") and type(value) in (int, float):  # as natural to write without quotes
        return str(value)
    if type(value) is not kind and (kind, type(value)) != (float, int):
        raise InputError(f"'{key}' must be {_KIND_WORDS[kind]}, not {value!r}.")
    return value


def _refuse_unknown(record: Record, known: Collection[str], subject: str = "An experiment") -> None:
    for key in record:
        if key not in known:
            raise InputError(
                f"{subject} has no key '{key}'. {suggestion(key, known)} A method's settings go under 'settings'."
            )
