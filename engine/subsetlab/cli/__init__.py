"""The command line. Parsing imports nothing heavy, so `--help` and mistakes answer at once."""

import argparse
import io
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from subsetlab.errors import InputError
from subsetlab.version import __version__

COMMANDS = ("methods", "inspect", "select")
INTERRUPTED = 130


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See '{self.prog} --help'.")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="subsetlab",
        description="Find the few columns that matter, with an honest score and rules you can read.",
        epilog="With no command, 'subsetlab' or 'subsetlab FILE' opens the window.",
    )
    parser.add_argument("--version", action="version", version=f"SubsetLab {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    methods = commands.add_parser("methods", help="list the methods and their settings")
    inspect = commands.add_parser("inspect", help="show how a table is read")
    select = commands.add_parser("select", help="choose columns, score them and learn rules")

    methods.add_argument("method", nargs="?", metavar="ID", help="show this method's settings")
    for command in (inspect, select):
        command.add_argument("file", type=Path, metavar="FILE", help="a CSV or TSV file, gzipped or not")
        command.add_argument("--target", metavar="COL", help="the column to predict (default: guessed)")
        for flag, meaning in {
            "--keep": "a column that every subset holds",
            "--exclude": "a column that no subset holds",
            "--include": "offer a column that would be set aside",
        }.items():
            command.add_argument(flag, action="append", default=[], metavar="COL", help=f"{meaning}; may be repeated")
        command.add_argument("--group", metavar="COL", help="rows with the same value are held out together")
    select.add_argument("--method", metavar="ID", help="see 'subsetlab methods'")
    select.add_argument("--preset", metavar="NAME", help="'published' starts from the settings of the method's paper")
    select.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="a setting from 'subsetlab methods ID'"
    )
    select.add_argument("--seed", metavar="N", help="the same seed gives the same result")
    select.add_argument("--folds", metavar="N", help="held-out folds; 0 skips validation")
    select.add_argument("--max-features", metavar="N", help="a hard limit on the size of the subset")
    select.add_argument("--threads", type=int, metavar="N", help="default: every core")
    select.add_argument("--out", type=Path, metavar="DIR", help="write the subset, table, rules and run record here")
    for command in (methods, inspect, select):
        command.add_argument("--json", action="store_true", help="print one JSON object")
    return parser


def main(arguments: Sequence[str]) -> int:
    for output in (sys.stdout, sys.stderr):
        if isinstance(output, io.TextIOWrapper):  # column names come in any script, and a Windows pipe is not UTF-8
            output.reconfigure(encoding="utf-8")
    try:
        options = _parser().parse_args(arguments)
        from subsetlab.cli import commands

        return int(getattr(commands, options.command)(options))
    except InputError as error:
        print(f"subsetlab: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return INTERRUPTED
