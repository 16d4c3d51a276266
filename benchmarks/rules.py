"""The linguistic rules beside ex-fuzzy: accuracy, number of rules and time to fit, on the same five folds."""

import time
import warnings
from collections.abc import Callable
from pathlib import Path
from statistics import fmean, geometric_mean
from typing import Any

import numpy as np
import pandas as pd
from ex_fuzzy import FuzzyRulesClassifier
from sklearn.model_selection import StratifiedKFold
from threadpoolctl import threadpool_limits

from common import Standing, load, parser, print_header, print_row
from subsetlab import FuzzyRuleClassifier

GROUPS = {
    "the twelve": (
        "wine", "heart", "cleveland", "vowel", "australian", "vehicle", "hepatitis", "bands", "ionosphere",
        "dermatology", "sonar", "wdbc",
    ),
    "nine more": ("zoo", "vote", "soybean-small", "mushroom", "spambase", "musk", "elephant", "arrhythmia", "colon"),
}  # fmt: skip


def as_codes(frame: pd.DataFrame) -> np.ndarray:
    """ex-fuzzy takes neither text nor blanks."""
    columns = [
        column.fillna(column.median()) if column.dtype.kind == "f" else pd.factorize(column, sort=True)[0]
        for _, column in frame.items()
    ]
    return np.column_stack(columns).astype(float)


def cross_validate(make: Callable[[], Any], X: Any, y: np.ndarray, seed: int) -> tuple[float, float, float]:
    """The mean accuracy in percent, number of rules, and seconds to fit."""
    folds = []
    for training, test in StratifiedKFold(5, shuffle=True, random_state=seed).split(X, y):
        rows, start = X.take(training, axis=0), time.process_time()
        model = make().fit(rows, y[training])
        seconds = time.process_time() - start
        count = len(model.rules_) if isinstance(model, FuzzyRuleClassifier) else model.n_rules_
        folds.append((100 * model.score(X.take(test, axis=0), y[test]), count, seconds))
    accuracy, count, seconds = np.mean(folds, axis=0)
    return accuracy, count, seconds


def compare(folder: Path, name: str, seed: int) -> list[float]:
    dataset = load(folder, name)
    y = dataset.sample.labels
    ours = cross_validate(FuzzyRuleClassifier, dataset.X, y, seed)
    peer = cross_validate(lambda: FuzzyRulesClassifier(random_state=0), as_codes(dataset.X), y, seed)
    return [ours[0], peer[0], ours[1], peer[1], 1000 * ours[2], peer[2] / ours[2]]


def measure(folder: Path, groups: tuple[str, ...] = ("the twelve",), seed: int = 0) -> list[Standing]:
    found = []
    with warnings.catch_warnings(action="ignore"):
        compare(folder, "wine", seed)  # compiles both
        print_header("set", "accuracy %", "ex-fuzzy", "rules", "ex-fuzzy", "ms a fit", "times as fast")
        for group in groups:
            results = []
            for name in GROUPS[group]:
                results.append(compare(folder, name, seed))
                print_row([name, *(f"{value:.1f}" for value in results[-1])])
            columns = list(zip(*results, strict=True))
            means = [*map(fmean, columns[:2]), *map(geometric_mean, columns[2:])]
            print_row([f"**{group}**", *(f"**{value:.1f}**" for value in means)])
            found.append(Standing("rule learning", group, 30, means[-1]))
    return found


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--seed", type=int, default=0, help="of the folds")
    options = arguments.parse_args()
    with threadpool_limits(1):
        measure(options.folder, tuple(GROUPS), options.seed)


if __name__ == "__main__":
    main()
