"""What the benchmarks share. Each takes a folder of NAME.csv.gz tables whose last column is `class`."""

import argparse
import platform
from collections.abc import Iterable
from pathlib import Path

from subsetlab import Dataset, read_table


def parser(description: str | None) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(description=description)
    made.add_argument("folder", type=Path, help="the folder of data sets")
    return made


def load(folder: Path, name: str) -> Dataset:
    return read_table(folder / f"{name}.csv.gz", "class")


def print_header(*titles: str) -> None:
    print(f"\nPython {platform.python_version()} on {platform.machine()}\n")
    print_row(titles)
    print_row("---" for _ in titles)


def print_row(cells: Iterable[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
