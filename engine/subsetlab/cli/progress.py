"""A line of progress on the terminal."""

import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress

from subsetlab.tasks import CancellationToken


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
