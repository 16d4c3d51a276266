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


def rivals() -> dict[str, tuple[FeatureSelector, Any]]:
    """Both sides use every row and keep as many columns.

    The peer's mRMR takes categories only, so it gets the ten equal bins that the peer's CFS makes for itself.
    """
    bins = KBinsDiscretizer(10, encode="ordinal", strategy="uniform", subsample=None)
    return {
        "ReliefF": (
            FeatureSelector("relieff", {"search_rows": 0, "size": KEPT, "relief_neighbours": NEIGHBOURS}),
            ReliefF(KEPT, discrete_limit=0, n_neighbors=NEIGHBOURS, backend="cpu", n_jobs=1),
        ),
        "mRMR": (FeatureSelector("mrmr", {"size": KEPT}), make_pipeline(bins, mRMR(KEPT, backend="cpu"))),
        "CFS": (FeatureSelector("cfs"), CFS(backend="cpu", n_jobs=1)),
    }


def seconds(call: Callable[[], object]) -> float:
    """The median processor time of as many calls as fit in a second."""
    times: list[float] = []
    while sum(times) < 1:
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return median(times)


def main() -> None:
    folder = parser(__doc__).parse_args().folder
    datasets = {name: load(folder, name) for name in (*SMALL, *LARGE)}
    tables = {name: (np.ascontiguousarray(each.X, float), each.sample.labels) for name, each in datasets.items()}
    numba.set_num_threads(1)
    print_header("method", "set", "fast-select, ms", "SubsetLab, ms", "ratio")
    with threadpool_limits(1):
        for title, pair in rivals().items():
            ratios = {}
            for selector in pair:
                selector.fit(*tables[SMALL[0]])
            for name, table in tables.items():
                ours, peer = (seconds(partial(selector.fit, *table)) for selector in pair)
                ratios[name] = peer / ours
                print_row([title, name, f"{1000 * peer:.1f}", f"{1000 * ours:.1f}", f"{ratios[name]:.1f}×"])
            mean = geometric_mean(ratios[name] for name in SMALL)
            print_row([title, "**small sets, geometric mean**", "", "", f"**{mean:.1f}×**"])


if __name__ == "__main__":
    main()
