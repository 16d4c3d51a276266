"""Whether default runs keep their word: few signals on noise, and intervals that cover the accuracy on fresh rows.

The tables are generated. Given a folder, it also runs on real sets whose labels are shuffled.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from common import load, print_header, print_row
from subsetlab import Dataset
from subsetlab.data.sample import Scaling
from subsetlab.models import MODELS
from subsetlab.models.base import ModelOptions
from subsetlab.roles import Role
from subsetlab.runs.plan import make_plan
from subsetlab.runs.result import Result
from subsetlab.runs.run import Run
from subsetlab.tasks import TaskRunner

#: Rows, columns and the classes' shares.
SHAPES = (
    (40, 500, (0.5, 0.5)), (60, 2000, (0.5, 0.5)), (100, 30, (0.4, 0.3, 0.3)), (200, 100, (0.85, 0.15)),
    (500, 12, (0.25,) * 4),
)  # fmt: skip
PATTERNS = ("linear", "exclusive-or", "thresholds", "many weak")
SHUFFLED = ("hepatitis", "zoo", "sonar", "cleveland", "vote", "colon")
FRESH_ROWS = 3000


def generated(rows: int, shape: int, pattern: str | None, random: np.random.Generator) -> pd.DataFrame:
    """Every fifth column is nominal. With no pattern, the classes are random."""
    _, width, shares = SHAPES[shape]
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
    return pd.DataFrame(columns | {"class": np.searchsorted(np.quantile(pull, np.cumsum(shares)[:-1]), pull)})


def result_of(dataset: Dataset, seed: int) -> Result:
    run = Run(dataset, make_plan(overrides={"seed": seed, "evidence": False}))
    run.execute()
    return run.answer


def claims_signal(dataset: Dataset, seed: int) -> bool:
    held_out = result_of(dataset, seed).held_out
    return held_out is not None and held_out.signal


def coverage_error(number: int) -> int:
    """0 if the interval covers the fresh accuracy, 1 if it lies above it (and so is optimistic), -1 if below."""
    random, shape = np.random.default_rng([1, number]), number % len(SHAPES)
    rows = SHAPES[shape][0]
    frame = generated(rows + FRESH_ROWS, shape, PATTERNS[number // len(SHAPES) % len(PATTERNS)], random)
    result = result_of(Dataset(frame[:rows], "class"), number)
    assert result.held_out is not None
    sample = Dataset(frame[[*result.selected, "class"]], "class", dict.fromkeys(result.selected, Role.INPUT)).sample
    training, fresh = sample.take(sample.rows < rows), sample.take(sample.rows >= rows)
    scaling = Scaling(training)
    model = MODELS[result.held_out.model](
        scaling.apply(training.weighted_for(result.metric)), ModelOptions(random, TaskRunner())
    )
    accuracy = (model.predict(scaling.apply(fresh)).argmax(axis=1) == fresh.labels).mean()
    low, high = result.held_out.scores["accuracy"].interval
    return int(accuracy < low) - int(accuracy > high)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("folder", type=Path, nargs="?", help="the folder of data sets")
    folder = options.parse_args().folder
    print_header("table", "signals on noise", "intervals that cover", "too high", "too low")
    errors = np.array([coverage_error(number) for number in range(200)])
    for shape, (rows, width, shares) in enumerate(SHAPES):
        noise = (generated(rows, shape, None, np.random.default_rng([0, shape, seed])) for seed in range(20))
        signals = sum(claims_signal(Dataset(frame, "class"), seed) for seed, frame in enumerate(noise))
        own = errors[shape :: len(SHAPES)]
        counts = f"{signals} of 20", f"{(own == 0).sum()} of {len(own)}", (own > 0).sum(), (own < 0).sum()
        print_row([f"{rows} × {width:,}, {len(shares)} classes", *counts])
    for name in SHUFFLED if folder else ():
        dataset = load(folder, name)
        labels = (np.random.default_rng(seed).permutation(dataset.y.to_numpy()) for seed in range(100))
        signals = sum(claims_signal(Dataset(dataset.X.assign(y=y), "y"), seed) for seed, y in enumerate(labels))
        print_row([f"{name}, shuffled", f"{signals} of 100", "", "", ""])


if __name__ == "__main__":
    main()
