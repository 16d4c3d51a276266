"""Times ReliefF, mRMR and CFS beside fast-select on the CPU: warm, on one thread, the whole `fit`."""

from functools import partial
from pathlib import Path
from typing import Any

import numba
import numpy as np
from fast_select import CFS, ReliefF, mRMR
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer

from common import LARGE, SMALL, Standing, load, print_header, print_row, report, seconds, standings
from subsetlab import FeatureSelector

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


def measure(folder: Path) -> list[Standing]:
    datasets = {name: load(folder, name) for name in (*SMALL, *LARGE)}
    tables = {name: (np.ascontiguousarray(each.X, float), each.sample.labels) for name, each in datasets.items()}
    numba.set_num_threads(1)
    print_header("method", "set", "fast-select, ms", "SubsetLab, ms", "ratio")
    found = []
    for title, (method, params, peer) in rivals().items():
        selectors, ratios = (peer, FeatureSelector(method, params)), {}
        for selector in selectors:
            selector.fit(*tables[SMALL[0]])
        for name, table in tables.items():
            theirs, ours = seconds(*(partial(selector.fit, *table) for selector in selectors))
            ratios[name] = theirs / ours
            print_row([title, name, f"{1000 * theirs:.2f}", f"{1000 * ours:.2f}", f"{ratios[name]:.1f}×"])
        found += standings(title, ratios, 2)
    return found


if __name__ == "__main__":
    report(__doc__, measure)
