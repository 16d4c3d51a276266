"""What each command does. Each returns its exit status."""

import sys
import textwrap
from argparse import Namespace
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any

from subsetlab.cli import INTERRUPTED
from subsetlab.data.dataset import Dataset
from subsetlab.data.readers import read_table
from subsetlab.errors import InputError
from subsetlab.export import as_json, export_all, make_folder
from subsetlab.export.records import dataset_record, result_record
from subsetlab.export.text import run_text
from subsetlab.methods import DEFAULT_METHOD, METHODS, find_method
from subsetlab.methods.base import Method
from subsetlab.phrases import counted, quoted_list
from subsetlab.runs.plan import Plan, make_plan, parameters_of, sections
from subsetlab.runs.run import Run, State
from subsetlab.runs.summary import set_aside_notice, status

_OUTPUT_VERSION = 1


def methods(options: Namespace) -> int:
    listed = [find_method(options.method)] if options.method else list(METHODS.values())
    if options.json:
        _print_json({"default": DEFAULT_METHOD, "methods": [_method_record(method) for method in listed]})
        return 0
    for method in listed:
        print(f"{method.id:16}{method.name}{' (default)' if method.id == DEFAULT_METHOD else ''}")
        print(f"{'':16}{method.summary}")
    if not options.method:
        print("\nFor a method's settings: subsetlab methods ID")
        return 0
    for title, parameters in sections(options.method).items():
        print(f"\n{title}")
        for parameter in parameters:
            print(f"  {parameter.key}={parameter.spell(parameter.default)}  ({parameter.allowed})")
            print(textwrap.indent(textwrap.fill(parameter.help, 94), "      "))
    return 0


def inspect(options: Namespace) -> int:
    dataset = _read(options)
    _print_notices(dataset.notices)
    if options.json:
        _print_json(dataset_record(dataset))
        return 0
    print(
        f"{dataset.table.name}: {counted(len(dataset.sample.rows), 'row')}, {counted(dataset.missing_cells, 'blank')}"
    )
    print(f"Target '{dataset.target}': " + ", ".join(f"{label} {n:,}" for label, n in dataset.class_counts.items()))
    print(f"{counted(len(dataset.features), 'input')}: {quoted_list(dataset.features, 30)}")
    for name, reason in dataset.set_aside.items():
        print(f"Set aside '{name}': {reason}")
    return 0


def select(options: Namespace) -> int:
    plan = _plan(options)
    run = Run(_read(options), plan, options.threads)
    if options.out:
        make_folder(options.out)  # before the work, so that a bad path costs nothing
    _watch(run)
    if run.result is None:
        return INTERRUPTED
    if options.out:
        export_all(run, options.out)
    _print_notices([*set_aside_notice(run.dataset), *run.dataset.notices, *run.result.notices])
    print(as_json(result_record(run)) if options.json else run_text(run), end="")
    return INTERRUPTED if run.state is State.STOPPED else 0


def _read(options: Namespace) -> Dataset:
    roles = {name: getattr(options, name) for name in ("keep", "exclude", "include", "group")}
    return read_table(options.file, options.target, **roles)


def _plan(options: Namespace) -> Plan:
    overrides = {}
    for assignment in options.set:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, not '{assignment}'.")
        overrides[key.strip().replace("-", "_")] = value
    flags = {key: getattr(options, key) for key in ("seed", "folds", "max_features")}
    overrides |= {key: value for key, value in flags.items() if value is not None}
    return make_plan(options.method or DEFAULT_METHOD, options.preset, overrides)


def _watch(run: Run) -> None:
    """Execute on another thread, so that this one can show progress and turn Ctrl+C into Stop."""
    live = sys.stderr.isatty()
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(run.execute)
        with suppress(KeyboardInterrupt):
            while wait([running], timeout=0.2).not_done:
                if live:
                    print(f"\r{run.progress:4.0%} {status(run):60}", end="", file=sys.stderr)
        if not running.done():
            run.control.stop()
    if live:
        print(f"\r{'':65}\r", end="", file=sys.stderr)
    running.result()


def _method_record(method: Method) -> dict[str, Any]:
    return {
        "id": method.id,
        "name": method.name,
        "summary": method.summary,
        "presets": {name: dict(settings) for name, settings in method.presets.items()},
        "settings": [
            {"key": key, "default": parameter.default, "allowed": parameter.allowed, "help": parameter.help}
            for key, parameter in parameters_of(method.id).items()
        ],
    }


def _print_json(record: dict[str, Any]) -> None:
    print(as_json({"format_version": _OUTPUT_VERSION, **record}), end="")


def _print_notices(notices: Iterable[str]) -> None:
    for notice in notices:
        print(f"Note: {notice}", file=sys.stderr)
