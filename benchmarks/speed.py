"""Every ratio to a peer, in one run: warm, on one thread, in CPU time. It takes about seven minutes."""

from pathlib import Path
from statistics import geometric_mean

import numpy as np
from sklearn.model_selection import StratifiedKFold

import filters
import forest
import neighbourhoods
import rules
import searches
import selection
from common import Standing, load, print_header, print_row, report


def auto_beside_boruta(folder: Path) -> list[Standing]:
    """On the training rows of each set's first fold, since Boruta takes minutes on all five."""
    print_header("set", "Boruta, s", "auto, s", "ratio")
    times = []
    for name in selection.SETS:
        dataset = load(folder, name)
        labels = dataset.sample.labels
        training, _ = next(StratifiedKFold(5, shuffle=True, random_state=0).split(labels, labels))
        rows = dataset.X.iloc[training], labels[training]
        ours = np.median([selection.with_method("auto", *rows)[1] for _ in range(3)])
        times.append((peer := selection.with_peer(selection.boruta, *rows)[1], ours))
        print_row([name, f"{peer:.1f}", f"{ours:.3f}", f"{peer / ours:.1f}×"])
    peers, own = np.transpose(times)
    return [
        Standing("auto", "the eleven, geometric mean", 30, geometric_mean(peers / own)),
        Standing("auto", "the eleven, total time", 30, peers.sum() / own.sum()),
    ]


if __name__ == "__main__":
    measures = searches.measure, neighbourhoods.measure, forest.measure, filters.measure, rules.measure
    report(__doc__, *measures, auto_beside_boruta)
