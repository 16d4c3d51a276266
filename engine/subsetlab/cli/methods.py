"""subsetlab methods"""

import textwrap
from argparse import ArgumentParser, Namespace
from typing import Any

from subsetlab.cli.output import add_json_flag, print_json
from subsetlab.methods import DEFAULT_METHOD, METHODS, find_method
from subsetlab.methods.base import Method
from subsetlab.runs.plan import parameters_of, sections


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("method", nargs="?", metavar="ID", help="show this method's settings")
    add_json_flag(parser)


def execute(options: Namespace) -> int:
    listed = [find_method(options.method)] if options.method else list(METHODS.values())
    if options.json:
        print_json({"default": DEFAULT_METHOD, "methods": [_method_record(method) for method in listed]})
        return 0
    for method in listed:
        print(f"{method.id:17}{method.name}{' (default)' if method.id == DEFAULT_METHOD else ''}")
        print(f"{'':17}{method.summary}")
    if not options.method:
        print("\nFor a method's settings: subsetlab methods ID")
        return 0
    for title, parameters in sections(options.method).items():
        print(f"\n{title}")
        for parameter in parameters:
            print(f"  {parameter.key}={parameter.spell(parameter.default)}  ({parameter.allowed})")
            print(textwrap.indent(textwrap.fill(parameter.help, 94), "      "))
    return 0


def _method_record(method: Method) -> dict[str, Any]:
    return {
        "id": method.id,
        "name": method.name,
        "family": method.family.value,
        "summary": method.summary,
        "presets": {name: dict(settings) for name, settings in method.presets.items()},
        "settings": [
            {"key": key, "default": parameter.default, "allowed": parameter.allowed, "help": parameter.help}
            for key, parameter in parameters_of(method.id).items()
        ],
    }
