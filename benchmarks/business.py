"""How `auto` selects on business tables, beside backward elimination with LightGBM.

Both select on each fold's training rows, and LightGBM is scored on the chosen columns. A cell is AUC or R² in % /
columns kept. The speed is the peer's CPU time over that of `FeatureSelector.fit`, on one thread.
"""

import argparse
import time
from statistics import geometric_mean

import numpy as np
from joblib import Memory
from threadpoolctl import threadpool_limits

from business_tables import Business, add_arguments, lightgbm_elimination, lightgbm_score, tables
from common import print_header, print_row
from subsetlab import FeatureSelector


def auto(training: Business) -> tuple[np.ndarray, float]:
    start = time.process_time()
    support = FeatureSelector(n_jobs=1).fit(training.inputs, training.target).support_
    return np.flatnonzero(support), time.process_time() - start


def cells(figures: np.ndarray) -> list[str]:
    """From [selector, (score, size, seconds)]."""
    (_, peer_size, peer_seconds), (_, size, seconds) = figures
    scores = [f"{100 * score:.2f} / {kept:.1f}" for score, kept, _ in figures]
    return [*scores, f"{size / peer_size:.0%}", f"{peer_seconds / seconds:.0f}×"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    options = parser.parse_args()
    remember = Memory(options.cache, verbose=0).cache
    print_header("table", "LightGBM elimination", "`auto`", "columns", "speed")
    results: dict[str, list[np.ndarray]] = {"classes": [], "numbers": []}
    for table in tables(options.group, options.folder):
        auto(table)  # so that no kernel is loaded while the clock runs
        folds = [
            [
                (remember(lightgbm_score)(training, test, columns)[0], len(columns), seconds)
                for columns, seconds in (remember(lightgbm_elimination)(training), auto(training))
            ]
            for training, test in table.folds(options.split)
        ]
        results["numbers" if table.is_number else "classes"].append(figures := np.mean(folds, axis=0))
        print_row([table.name, *cells(figures)])
    for kind, own in results.items():
        by_selector = np.transpose(own, (1, 2, 0)) if own else ()
        if means := [(scores.mean(), *map(geometric_mean, others)) for scores, *others in by_selector]:
            print_row([f"**{kind}**", *(f"**{cell}**" for cell in cells(np.array(means)))])


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
