"""A run as a command, or as Python, that repeats it."""

import os
import shlex
import subprocess
from typing import Any

from subsetlab.data.opening import reading_keywords
from subsetlab.data.table import Table
from subsetlab.errors import InputError
from subsetlab.io.origin import SEPARATORS
from subsetlab.runs.plan import make_plan, parameters_of
from subsetlab.runs.run import Run

#: Where a flag is not its keyword with dashes. A switch has one flag for true and one for false.
_FLAGS = {"numbers": "number", "categories": "category", "cuts": "cut", "class_names": "class-name"}
_OPPOSITES = {"features_in_rows": "features-in-columns", "day_first": "month-first"}


def _path(table: Table, name_only: bool = False) -> str:
    if table.source is None:
        raise InputError(f"{table.name} did not come from a file. Save it as one and open that, or save the project.")
    return table.source.name if name_only else str(table.source)


def changed_settings(run: Run) -> dict[str, Any]:
    """The seed, and whatever differs from the method's defaults and preset."""
    usual = make_plan(run.plan.method.id, run.plan.preset).settings
    return {key: value for key, value in run.plan.settings.items() if value != usual[key] or key == "seed"}


def as_command(run: Run, file_names_only: bool = False) -> str:
    """For this computer's shell. A value is joined to its flag, so that one that starts with a dash is not a flag."""
    plan, target, declared = run.plan, run.dataset.target, parameters_of(run.plan.method.id)
    words = ["subsetlab", "select", _path(run.dataset.table, file_names_only)]
    words.append(f"--target={target}" if target else "--no-target")
    for key, value in reading_keywords(run.dataset).items():
        flag = _FLAGS.get(key, key).replace("_", "-")
        if isinstance(value, bool):
            words.append(f"--{flag if value else _OPPOSITES[key]}")
        elif key == "separator":
            words.append(f"--{flag}={next((name for name, mark in SEPARATORS.items() if mark == value), value)}")
        else:
            words += [f"--{flag}={each}" for each in (value if isinstance(value, list | tuple) else [value])]
    words += [f"--method={plan.method.id}", *([f"--preset={plan.preset}"] if plan.preset else [])]
    for key, value in changed_settings(run).items():
        words += ["--set", f"{key}={declared[key].spell(value)}"]
    words += [f"--test={_path(run.test, file_names_only)}"] if run.test else []
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def as_python(run: Run) -> str:
    def call(function: str, first: str, keywords: dict[str, Any]) -> str:
        arguments = [first, *(f"{key}={value!r}" for key, value in keywords.items() if value is not None)]
        return "\n    ".join([f"{function}(", *(f"{each}," for each in arguments)]) + "\n)"

    what = {"target": run.dataset.target, **reading_keywords(run.dataset)}
    reading = call("read_table", repr(_path(run.dataset.table)), what)
    how = {"method": run.plan.method.id, "preset": run.plan.preset, "params": changed_settings(run)}
    selecting = call("select", "data", how | {"test": run.test and _path(run.test)})
    return (
        f"from subsetlab import read_table, select\n\ndata = {reading}\nresult = {selecting}\n"
        'print(result["selected"], result["held_out"])\n'
    )
