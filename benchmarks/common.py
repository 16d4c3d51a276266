"""What the benchmarks share. Each takes a folder of NAME.csv.gz tables whose last column is `class`."""

import argparse
import platform
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import median

from subsetlab import Dataset, read_table

SMALL = ("sonar", "ionosphere", "vehicle", "musk")
LARGE = ("spambase", "madelon", "letter")


def parser(description: str | None) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(description=description)
    made.add_argument("folder", type=Path, help="the folder of data sets")
    return made


def load(folder: Path, name: str) -> Dataset:
    return read_table(folder / f"{name}.csv.gz", "class")


def seconds(call: Callable[[], object]) -> float:
    """The median CPU time of as many calls as fit in a second."""
    times: list[float] = []
    while sum(times) < 1:
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return median(times)


def print_header(*titles: str) -> None:
    print(f"\nPython {platform.python_version()} on {platform.machine()}\n")
    print_row(titles)
    print_row("---" for _ in titles)


def print_row(cells: Iterable[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
