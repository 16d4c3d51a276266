"""Times ReliefF, mRMR and CFS beside fast-select on the CPU: warm, on one thread, the whole `fit`."""

import time
from collections.abc import Callable
from functools import partial
from statistics import geometric_mean, median
from typing import Any

import numba
import numpy as np
from fast_select import CFS, ReliefF, mRMR
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer
from threadpoolctl import threadpool_limits

from common import load, parser, print_header, print_row
from subsetlab import FeatureSelector

SMALL = ("sonar", "ionosphere", "vehicle", "musk")
LARGE = ("spambase", "madelon", "letter")
KEPT = 10
NEIGHBOURS = 10


def rivals() -> dict[str, tuple[str, dict[str, Any], Any]]:
    """Our method and settings, and the peer. Both use every row, and the rankings keep as many columns.

    The peer's mRMR takes categories only, so it gets the ten equal bins that the peer's CFS makes for itself.
    """
    bins = KBinsDiscretizer(10, encode="ordinal", strategy="uniform", subsample=None)
    return {
        "ReliefF": (
            "relieff",
            {"search_rows": 0, "size": KEPT, "relief_neighbours": NEIGHBOURS},
            ReliefF(KEPT, discrete_limit=0, n_neighbors=NEIGHBOURS, backend="cpu", n_jobs=1),
        ),
        "mRMR": ("mrmr", {"size": KEPT}, make_pipeline(bins, mRMR(KEPT, backend="cpu"))),
        "CFS": ("cfs", {}, CFS(backend="cpu", n_jobs=1)),
    }


def seconds_in_turn(calls: list[Callable[[], object]]) -> list[float]:
    """Each call's median processor time. They take turns for two seconds, so that a busy spell slows all alike."""
    times: list[list[float]] = [[] for _ in calls]
    while sum(map(sum, times)) < 2:
        for call, own in zip(calls, times, strict=True):
            start = time.process_time()
            call()
            own.append(time.process_time() - start)
    return [median(own) for own in times]


def main() -> None:
    folder = parser(__doc__).parse_args().folder
    datasets = {name: load(folder, name) for name in (*SMALL, *LARGE)}
    tables = {name: (np.ascontiguousarray(each.X, float), each.sample.labels) for name, each in datasets.items()}
    numba.set_num_threads(1)
    print_header("method", "set", "fast-select, ms", "SubsetLab, ms", "ratio", "ratio, scoring smaller subsets too")
    with threadpool_limits(1):
        for title, (method, params, peer) in rivals().items():
            ours = [FeatureSelector(method, {**params, "curve": curve}) for curve in (False, True)]
            for selector in (peer, *ours):
                selector.fit(*tables[SMALL[0]])
            ratios = {}
            for name, table in tables.items():
                theirs, *own = seconds_in_turn([partial(selector.fit, *table) for selector in (peer, *ours)])
                ratios[name] = [theirs / each for each in own]
                times = (f"{1000 * each:.1f}" for each in (theirs, own[0]))
                print_row([title, name, *times, *(f"{ratio:.1f}×" for ratio in ratios[name])])
            means = (geometric_mean(column) for column in zip(*(ratios[name] for name in SMALL), strict=True))
            print_row([title, "**small sets, geometric mean**", "", "", *(f"**{mean:.1f}×**" for mean in means)])


if __name__ == "__main__":
    main()
