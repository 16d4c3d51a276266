"""What the commands share in printing."""

import sys
from argparse import ArgumentParser
from collections.abc import Iterable
from typing import Any

from subsetlab.reporting.exports import as_json

_OUTPUT_VERSION = 1


def add_json_flag(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def print_json(record: dict[str, Any]) -> None:
    print(as_json({"format_version": _OUTPUT_VERSION, **record}), end="")


def print_notices(notices: Iterable[str]) -> None:
    for notice in notices:
        print(f"Note: {notice}", file=sys.stderr)
