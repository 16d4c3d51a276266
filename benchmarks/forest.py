"""Times a forest of 100 trees beside scikit-learn's: warm, on one thread, from unscaled rows to predictions."""

import time
from pathlib import Path

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import StratifiedKFold

from common import LARGE, SMALL, Standing, load, print_header, print_row, report, standings
from subsetlab.data.sample import Sample
from subsetlab.data.scaling import Scaling
from subsetlab.models.base import ModelOptions
from subsetlab.models.forest import RandomForest
from subsetlab.tasks import TaskRunner


def our_labels(training: Sample, test: Sample) -> np.ndarray:
    scaling = Scaling(training)
    forest = RandomForest(scaling.apply(training), ModelOptions(np.random.default_rng(0), TaskRunner()))
    return forest.predict(scaling.apply(test)).argmax(axis=1)


def peer_labels(training: Sample, test: Sample) -> np.ndarray:
    known, asked = (each.values[np.ix_(each.columns, each.rows)].T for each in (training, test))
    return RandomForestClassifier(100, random_state=0).fit(known, training.labels).predict(asked)


def compare(folder: Path, name: str, repeats: int) -> float:
    """Prints the means over five folds, and returns the ratio of the times."""
    sample = load(folder, name).sample
    our_labels(sample, sample)
    seconds, hits = np.zeros(2), np.zeros(2)
    for seed in range(repeats):
        for training, test in StratifiedKFold(5, shuffle=True, random_state=seed).split(sample.rows, sample.labels):
            for side, predict in enumerate((peer_labels, our_labels)):
                start = time.process_time()
                labels = predict(sample.take(training), sample.take(test))
                seconds[side] += (time.process_time() - start) / (5 * repeats)
                hits[side] += (labels == sample.labels[test]).sum() / (len(sample.rows) * repeats)
    ratio = float(seconds[0] / seconds[1])
    print_row([name, *(f"{1000 * each:.1f}" for each in seconds), f"{ratio:.1f}×", *(f"{each:.1%}" for each in hits)])
    return ratio


def measure(folder: Path) -> list[Standing]:
    print_header("set", "peer, ms", "SubsetLab, ms", "ratio", "peer's accuracy", "SubsetLab's accuracy")
    ratios = {name: compare(folder, name, repeats=3 if name in SMALL else 1) for name in (*SMALL, *LARGE)}
    return standings("forest", ratios, small=10, large=3)


if __name__ == "__main__":
    report(__doc__, measure)
