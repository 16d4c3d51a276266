"""Earlier output is replaced, but a file that SubsetLab did not write needs the user's word."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path

from subsetlab.errors import InputError
from subsetlab.phrases import quoted_list

_READ_BYTES = 2**20


def add_overwrite_flag(parser: ArgumentParser) -> None:
    parser.add_argument("--overwrite", action="store_true", help="replace files that SubsetLab did not write")


def holds(path: Path, mark: bytes) -> bool:
    """Whether the start of a file has this mark of ours."""
    try:
        with path.open("rb") as file:
            return mark in file.read(_READ_BYTES)
    except OSError:
        return False


def confirm_overwriting(options: Namespace, paths: Iterable[Path]) -> None:
    existing = [str(path) for path in paths if path.is_file() and path.stat().st_size]
    if not existing or options.overwrite:
        return
    question = f"This would replace {quoted_list(existing, 3)}, which SubsetLab did not write."
    if sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty():
        print(f"{question} Go on? [y/N] ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() in ("y", "yes"):
            return
    raise InputError(f"{question} Choose another place, or add --overwrite.")
