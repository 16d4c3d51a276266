"""Printing results, notices and progress."""

import sys
from argparse import ArgumentParser
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any

from subsetlab.reporting.exports import as_json
from subsetlab.tasks import CancellationToken

_OUTPUT_VERSION = 1


def add_json_flag(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def print_json(record: dict[str, Any]) -> None:
    print(as_json({"format_version": _OUTPUT_VERSION, **record}), end="")


def print_notices(notices: Iterable[str]) -> None:
    for notice in notices:
        print(f"Note: {notice}", file=sys.stderr)


def watch(work: Callable[[], object], token: CancellationToken, status: Callable[[], str]) -> None:
    """Work on another thread, so that this one can show progress and turn Ctrl+C into Stop."""
    live = sys.stderr.isatty()
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(work)
        with suppress(KeyboardInterrupt):
            while wait([running], timeout=0.2).not_done:
                if live:
                    print(f"\r{status():65}", end="", file=sys.stderr)
        if not running.done():
            token.stop()
    if live:
        print(f"\r{'':65}\r", end="", file=sys.stderr)
    running.result()
