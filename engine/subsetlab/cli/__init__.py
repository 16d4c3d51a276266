"""The command line. Each command is a module with `add_arguments` and `execute`, imported only when it is named."""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from subsetlab.errors import InputError
from subsetlab.version import __version__

COMMANDS = {
    "methods": "list the methods and their settings",
    "inspect": "show how a table is read, or a project's runs",
    "select": "choose columns, score them and learn rules",
    "predict": "apply an exported model or rules to a table",
    "compare": "run an experiment: several methods on several tables",
}
INTERRUPTED = 130


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See '{self.prog} --help'.")


def _parser(named: str | None) -> argparse.ArgumentParser:
    parser = _Parser(
        prog="subsetlab",
        description="Find the few columns that matter, with an honest score and rules you can read.",
        epilog="With no command, 'subsetlab' or 'subsetlab FILE' opens the window.",
    )
    parser.add_argument("--version", action="version", version=f"SubsetLab {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose)
        if name == named:
            module = import_module(f"{__name__}.{name}")
            module.add_arguments(command)
            command.set_defaults(execute=module.execute)
    return parser


def main(arguments: Sequence[str]) -> int:
    for output in (sys.stdout, sys.stderr):
        if isinstance(output, io.TextIOWrapper):  # column names come in any script, and a Windows pipe is not UTF-8
            output.reconfigure(encoding="utf-8")
    try:
        options = _parser(arguments[0] if arguments else None).parse_args(arguments)
        return int(options.execute(options))
    except InputError as error:
        print(f"subsetlab: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return INTERRUPTED
