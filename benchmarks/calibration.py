"""Whether default runs keep their word: few signals on noise, and intervals that cover the score on fresh rows.

The tables are generated. Given a folder, it also runs on real sets whose labels are shuffled.
"""

import argparse
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from common import load, print_header, print_row
from subsetlab import Dataset
from subsetlab.arrays import Doubles, Ints
from subsetlab.data.matching import match_columns
from subsetlab.data.options import Options
from subsetlab.data.table import Table
from subsetlab.runs.plan import make_plan
from subsetlab.runs.result import Result
from subsetlab.runs.run import Run
from subsetlab.targets.metrics import METRICS
from subsetlab.targets.predictions import Predictions

#: Rows, columns and the classes' shares.
SHAPES = (
    (40, 500, (0.5, 0.5)), (60, 2000, (0.5, 0.5)), (100, 30, (0.4, 0.3, 0.3)), (200, 100, (0.85, 0.15)),
    (500, 12, (0.25,) * 4),
)  # fmt: skip
#: Rows and columns, for numbers and grades.
SIZES = ((50, 200), (100, 10), (150, 40), (300, 8), (600, 12))
#: From a number that is normal or nearly so, with a deviation of 1, to a target of each kind.
NUMBERS: dict[str, Callable[[Doubles, np.random.Generator], Doubles]] = {
    "normal": lambda pull, random: 50 + 10 * pull,
    "heavy-tailed": lambda pull, random: pull + 0.5 * random.standard_t(3, len(pull)),
    "skewed": lambda pull, random: 1000 * np.exp(0.8 * pull),
    "counts": lambda pull, random: 1.0 * random.poisson(np.exp(0.7 + 0.7 * pull)),
    "many zeros": lambda pull, random: np.where(pull > 0.5, 100 * np.exp(0.5 * pull), 0),
    "wild values": lambda pull, random: (50 + 10 * pull) * np.where(random.permutation(len(pull)) % 50, 1, 100),
}
GRADE_SHARES = (0.1, 0.2, 0.35, 0.25, 0.1)
PATTERNS = ("linear", "exclusive-or", "thresholds", "many weak")
SHUFFLED = ("hepatitis", "zoo", "sonar", "cleveland", "vote", "colon")
FRESH_ROWS, FRESH_ROWS_OF_A_NUMBER = 3000, 10_000


def generated(rows: int, width: int, pattern: str | None, random: np.random.Generator) -> tuple[pd.DataFrame, Doubles]:
    """The inputs, of which every fifth is nominal, and their noisy pull on the target. With no pattern it is random."""
    x = random.normal(size=(rows, width))
    pulls = {
        None: np.zeros(rows),
        "linear": x[:, 0] - 0.7 * x[:, 1] + (x[:, 4] > 0),
        "exclusive-or": np.sign(x[:, 0] * x[:, 1]),
        "thresholds": 2.0 * (x[:, 0] > 0.3) + (x[:, 1] < 0) * (x[:, 2] > 0),
        "many weak": 0.4 * x[:, :10].sum(axis=1),
    }
    pull = pulls[pattern] + random.normal(0, random.uniform(0.3, 1.2), rows)
    columns = {
        f"x{n}": np.where(each > 0, "high", "low") if n % 5 == 4 and n < 50 else each for n, each in enumerate(x.T)
    }
    return pd.DataFrame(columns), (pull - pull.mean()) / pull.std()


def in_classes(pull: Doubles, shares: tuple[float, ...]) -> Ints:
    return np.searchsorted(np.quantile(pull, np.cumsum(shares)[:-1]), pull)


def dataset_of(inputs: pd.DataFrame, target: Doubles | Ints) -> Dataset:
    """Floats are a number, and integers are ordered classes."""
    return Dataset(inputs.assign(y=target), "y", options=Options(task="number" if target.dtype == float else "classes"))


def result_of(dataset: Dataset, seed: int) -> Result:
    run = Run(dataset, make_plan(overrides={"seed": seed, "evidence": False}), threads=1)
    run.execute()
    return run.answer


def signals(datasets: Iterable[Dataset]) -> str:
    held_outs = [result_of(dataset, seed).held_out for seed, dataset in enumerate(datasets)]
    return f"{sum(each is not None and each.signal for each in held_outs)} of {len(held_outs)}"


def coverage_errors(inputs: pd.DataFrame, target: Doubles | Ints, rows: int, seed: int) -> dict[str, int]:
    """A run has the first `rows`, and its model scores the rest.

    By metric: 0 if the interval covers that score, 1 if it flatters the model, and -1 if it does the opposite.
    """
    result = result_of(dataset_of(inputs[:rows], target[:rows]), seed)
    model, fresh = result.model, np.arange(len(target) - rows)
    assert model is not None and result.held_out is not None
    outputs = model.outputs(match_columns(Table.from_frame(inputs[list(model.inputs)][rows:]), model.inputs), fresh)
    predictions, errors = Predictions(fresh, target[rows:], model.decide(outputs), outputs), {}
    for key, scores in result.held_out.scores.items():
        score, (low, high) = METRICS[key].score(predictions), scores.interval
        errors[key] = (int(score < low) - int(score > high)) * (1 if METRICS[key].higher_is_better else -1)
    return errors


def coverage(errors: list[dict[str, int]], metric: str) -> str:
    own = [each[metric] for each in errors if metric in each]
    return f"{own.count(0)} of {len(own)} ({own.count(1)})" if own else ""


def print_titles(*metrics: str) -> None:
    print_header("table", "signals on noise", *(f"{METRICS[each].title}: covered (flattering)" for each in metrics))


def on_classes(folder: Path | None) -> None:
    print_titles("accuracy", "auc")
    for shape, (rows, width, shares) in enumerate(SHAPES):
        noise = (generated(rows, width, None, np.random.default_rng([0, shape, seed])) for seed in range(20))
        claimed, errors = signals(dataset_of(inputs, in_classes(pull, shares)) for inputs, pull in noise), []
        for turn, seed in enumerate(range(shape, 200, len(SHAPES))):
            random = np.random.default_rng([1, seed])
            inputs, pull = generated(rows + FRESH_ROWS, width, PATTERNS[turn % len(PATTERNS)], random)
            errors.append(coverage_errors(inputs, in_classes(pull, shares), rows, seed))
        name = f"{rows} × {width:,}, {len(shares)} classes"
        print_row([name, claimed, coverage(errors, "accuracy"), coverage(errors, "auc")])
    for name in SHUFFLED if folder else ():
        assert folder is not None
        dataset = load(folder, name)
        labels = (np.random.default_rng(seed).permutation(dataset.y.to_numpy()) for seed in range(100))
        print_row([f"{name}, shuffled", signals(Dataset(dataset.X.assign(y=y), "y") for y in labels), "", ""])


def on_grades() -> None:
    print_titles()
    noise = (generated(*SIZES[seed % len(SIZES)], None, np.random.default_rng([2, seed])) for seed in range(100))
    claimed = signals(dataset_of(inputs, in_classes(pull, GRADE_SHARES)) for inputs, pull in noise)
    print_row([f"{len(GRADE_SHARES)} ordered classes", claimed])


def on_numbers() -> None:
    """Each kind has its part of 100 noise tables, and two tables of each size and pattern."""
    metrics = "r2", "mae", "rank"
    print_titles(*metrics)
    for kind, (name, target_of) in enumerate(NUMBERS.items()):
        noise, errors = [], []
        for seed in range(kind, 100, len(NUMBERS)):
            random = np.random.default_rng([3, seed])
            inputs, pull = generated(*SIZES[seed % len(SIZES)], None, random)
            noise.append(dataset_of(inputs, target_of(pull, random)))
        for seed in range(2 * len(SIZES) * len(PATTERNS)):
            random, (rows, width) = np.random.default_rng([4, kind, seed]), SIZES[seed % len(SIZES)]
            inputs, pull = generated(rows + FRESH_ROWS_OF_A_NUMBER, width, PATTERNS[seed % len(PATTERNS)], random)
            target = np.concatenate([target_of(part, random) for part in np.split(pull, [rows])])
            errors.append(coverage_errors(inputs, target, rows, seed))
        print_row([name, signals(noise), *(coverage(errors, each) for each in metrics)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", help="the folder of data sets")
    parser.add_argument("--only", choices=("classes", "grades", "numbers"), help="one kind of target")
    options = parser.parse_args()
    for name, part in {
        "classes": lambda: on_classes(options.folder),
        "grades": on_grades,
        "numbers": on_numbers,
    }.items():
        if options.only in (None, name):
            part()


if __name__ == "__main__":
    main()
