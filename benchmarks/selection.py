"""How accurate, how small and how quick each method's subsets are, judged by scikit-learn on held-out rows.

In each of five stratified folds the method selects on the training rows. The score is the mean test accuracy of 5-NN,
an SVM and a 100-tree forest on the chosen columns. A cell is accuracy % / columns kept / CPU seconds a fit.
"""

import time
from collections.abc import Callable
from functools import partial
from statistics import geometric_mean
from typing import Any

import numpy as np
import pandas as pd
from joblib import Memory
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from common import load, parser, print_header, print_row
from small_tables import GROUPS, small_table
from subsetlab import Dataset, FeatureSelector
from subsetlab.methods import DEFAULT_METHOD, METHODS

SETS = (
    "sonar", "ionosphere", "vehicle", "wdbc", "dermatology", "musk", "colon", "leukemia", "prostate", "warpAR10P",
    "madelon",
)  # fmt: skip

#: From training rows and their labels to a mask of the chosen columns, and the CPU seconds that it took.
Select = Callable[[pd.DataFrame, np.ndarray], tuple[np.ndarray, float]]


def as_numbers(X: pd.DataFrame) -> np.ndarray:
    """Text as sorted codes, which is all that the peer and the judges can take. Blanks stay blank."""
    numbers = X.copy()
    for name in X.select_dtypes(exclude="number"):
        numbers[name] = X[name].astype(object).astype("category").cat.codes.where(X[name].notna())
    return numbers.to_numpy(float)


def filled(X: np.ndarray, training: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(X), pd.DataFrame(training).median().fillna(0).to_numpy(), X)


def with_method(method: str, X: pd.DataFrame, y: np.ndarray) -> tuple[np.ndarray, float]:
    start = time.process_time()
    return FeatureSelector(method, n_jobs=1).fit(X, y).support_, time.process_time() - start


def with_all_columns(X: pd.DataFrame, y: np.ndarray) -> tuple[np.ndarray, float]:
    return np.ones(X.shape[1], bool), 0.0


def boruta(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, float]:
    from boruta import BorutaPy  # only installed with the `bench` group

    start = time.process_time()
    peer = BorutaPy(RandomForestClassifier(max_depth=5), n_estimators=200, max_iter=40, random_state=0).fit(X, y)
    # Where it confirms nothing, its best-ranked columns stand in.
    return peer.ranking_ == peer.ranking_.min(), time.process_time() - start


def with_peer(peer: Callable[..., Any], X: pd.DataFrame, y: np.ndarray) -> tuple[np.ndarray, float]:
    numbers = as_numbers(X)
    return peer(filled(numbers, numbers), y)


def judge(training: np.ndarray, labels: np.ndarray, test: np.ndarray, answers: np.ndarray) -> float:
    training, test = filled(training, training), filled(test, training)
    scaler = StandardScaler().fit(training)
    training, test = scaler.transform(training), scaler.transform(test)
    judges = KNeighborsClassifier(5), SVC(), RandomForestClassifier(100, random_state=0)
    return float(np.mean([each.fit(training, labels).score(test, answers) for each in judges]))


def measure(dataset: Dataset, select: Select, splits: list[int], score: Callable[..., float]) -> np.ndarray:
    """The mean accuracy, size and seconds over the folds of every split."""
    X, numbers = dataset.X, as_numbers(dataset.X)
    y = np.unique(np.array(dataset.classes)[dataset.sample.labels], return_inverse=True)[1]
    folds = []
    for split in splits:
        for training, test in StratifiedKFold(5, shuffle=True, random_state=split).split(numbers, y):
            mask, seconds = select(X.iloc[training], y[training])
            accuracy = score(numbers[training][:, mask], y[training], numbers[test][:, mask], y[test])
            folds.append((accuracy, mask.sum(), seconds))
    return np.mean(folds, axis=0)


def cell(accuracy: float, size: float, seconds: float) -> str:
    return f"{100 * accuracy:.1f} / {size:.1f} / {seconds:.3f}"


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--method", nargs="*", default=[DEFAULT_METHOD], choices=[*METHODS, "all-columns"])
    options.add_argument("--sets", nargs="+", default=SETS, metavar="NAME")
    options.add_argument("--group", choices=GROUPS, help="run these small public tables in place of the sets")
    options.add_argument("--split", nargs="+", type=int, default=[0], help="the seeds of the fold splits")
    options.add_argument("--peer", action="store_true", help="also run the Boruta package, about a minute a set")
    options.add_argument("--cache", help="a folder that remembers the judges' scores, and the peer's subsets and times")
    arguments = options.parse_args()

    remember = Memory(arguments.cache, verbose=0).cache
    selectors: dict[str, Select] = {
        method: partial(with_method, method) if method in METHODS else with_all_columns for method in arguments.method
    }
    warm_up = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 8))).add_prefix("x")
    for select in selectors.values():
        select(warm_up, np.arange(60) % 2)
    if arguments.peer:
        selectors["Boruta package"] = partial(with_peer, remember(boruta))

    print_header("set", *selectors)
    results = []
    with threadpool_limits(1):
        for name in GROUPS.get(arguments.group, arguments.sets):
            dataset = small_table(arguments.group, name) if arguments.group else load(arguments.folder, name)
            results.append([measure(dataset, each, arguments.split, remember(judge)) for each in selectors.values()])
            print_row([name, *(cell(*each) for each in results[-1])])
    accuracies, sizes, seconds = np.transpose(results)
    means = zip(accuracies.mean(axis=1), map(geometric_mean, sizes), seconds.mean(axis=1), strict=True)
    print_row(["**mean / geometric mean / mean**", *(f"**{cell(*each)}**" for each in means)])


if __name__ == "__main__":
    main()
