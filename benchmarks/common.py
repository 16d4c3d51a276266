"""What the benchmarks share. Each takes a folder of NAME.csv.gz tables whose last column is `class`."""

import argparse
import platform
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from statistics import geometric_mean, median
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from subsetlab import Dataset, read_table

SMALL = ("sonar", "ionosphere", "vehicle", "musk")
LARGE = ("spambase", "madelon", "letter")


class Standing(NamedTuple):
    """How many times as fast as its peer one piece of work is, and should be."""

    work: str
    sets: str
    target: float
    ratio: float


def standings(work: str, ratios: Mapping[str, float], small: float, large: float | None = None) -> list[Standing]:
    """From each set's ratio: the geometric mean of the small sets, and each large one."""
    found = [Standing(work, name, large or small, ratios[name]) for name in LARGE if name in ratios]
    if ratios.keys() >= set(SMALL):
        found.insert(0, Standing(work, "small", small, geometric_mean(ratios[name] for name in SMALL)))
    return found


def report(description: str | None, *measures: Callable[[Path], list[Standing]]) -> None:
    """Take each measure on one thread, and end with a table of all the standings."""
    folder = parser(description).parse_args().folder
    with threadpool_limits(1):
        found = [standing for measure in measures for standing in measure(folder)]
    print_header("work", "sets", "target", "ratio", "met")
    for work, sets, target, ratio in found:
        print_row([work, sets, f"{target:g}×", f"{ratio:.1f}×", "yes" if ratio >= target else "**no**"])


def parser(description: str | None) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(description=description)
    made.add_argument("folder", type=Path, help="the folder of data sets")
    return made


def load(folder: Path, name: str) -> Dataset:
    return read_table(folder / f"{name}.csv.gz", "class")


def seconds(*calls: Callable[[], object]) -> list[float]:
    """Each call's median CPU time. They take turns, so that a busy spell slows all alike, for half a second each."""
    times: list[list[float]] = [[] for _ in calls]
    while due := [(call, own) for call, own in zip(calls, times, strict=True) if sum(own) < 0.5]:
        for call, own in due:
            start = time.process_time()
            call()
            own.append(time.process_time() - start)
    return [median(own) for own in times]


def print_header(*titles: str) -> None:
    print(f"\nPython {platform.python_version()} on {platform.machine()}\n")
    print_row(titles)
    print_row("---" for _ in titles)


def print_row(cells: Iterable[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
