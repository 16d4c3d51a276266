"""Every method on a very tall and a very wide generated table, and what ten times the rows or columns cost it.

Times are CPU time on one thread, for the search and its rules with default settings. Validation repeats that in each
fold. "Stop" is the longest stretch between two checks for it.
"""

import argparse
import time

import pandas as pd
from threadpoolctl import threadpool_limits

from common import print_header, print_row
from generated import TALL, WIDE, classes_of, normal
from subsetlab import Dataset
from subsetlab.errors import InputError
from subsetlab.methods import METHODS
from subsetlab.runs.plan import make_plan
from subsetlab.runs.run import Run
from subsetlab.runs.search import Search
from subsetlab.runs.warm_up import warm_up
from subsetlab.tasks import CancellationToken, TaskRunner

#: The table that grows. Sampling and screening are off there, since they would hide the growth.
ROWS, COLUMNS = 200, 20
_GROWING = {"screen": 0, "search_rows": 0, "max_evaluations": 10_000}  # the budget ends an exhaustive search


class Stopwatch(CancellationToken):
    def __init__(self) -> None:
        super().__init__()
        self.started = self.checked = time.process_time()
        self.longest = 0.0

    def checkpoint(self) -> None:
        now = time.process_time()
        self.longest, self.checked = max(self.longest, now - self.checked), now


def dataset_of(rows: int, columns: int) -> Dataset:
    values = normal(rows, columns)
    return Dataset(pd.DataFrame(values).add_prefix("x").assign(y=classes_of(values)), "y")


def timed_run(dataset: Dataset, method: str) -> tuple[str, float]:
    watch, outcome = Stopwatch(), "{:.1f}"
    try:
        run = Run(dataset, make_plan(method, overrides={"folds": 0}), threads=1)
        run.token = watch
        run.execute()
    except InputError:
        outcome = "refuses in {:.1f}"
    watch.checkpoint()
    return outcome.format(watch.checked - watch.started), watch.longest


def search_seconds(dataset: Dataset, method: str) -> float:
    start = time.process_time()
    Search(dataset, make_plan(method, overrides=_GROWING)).run(TaskRunner())
    return time.process_time() - start


def growth(small: Dataset, large: Dataset, method: str) -> str:
    try:
        before, after = min(search_seconds(small, method) for _ in range(3)), search_seconds(large, method)
    except InputError:
        return "refuses"
    return f"{after / before:.1f}×"


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--method", nargs="+", default=list(METHODS), choices=METHODS)
    methods = options.parse_args().method
    tall, wide = dataset_of(*TALL), dataset_of(*WIDE)
    small, taller, wider = dataset_of(ROWS, COLUMNS), dataset_of(10 * ROWS, COLUMNS), dataset_of(ROWS, 10 * COLUMNS)
    print_header("method", "1,000,000 × 50, s", "200 × 50,000, s", "Stop, s", "rows × 10", "columns × 10")
    for method in methods:
        warm_up(make_plan(method))
        runs = timed_run(tall, method), timed_run(wide, method)
        factors = growth(small, taller, method), growth(small, wider, method)
        print_row([f"`{method}`", *(text for text, _ in runs), f"{max(stop for _, stop in runs):.2f}", *factors])


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
