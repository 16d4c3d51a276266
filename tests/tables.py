"""Generated tables, and short cuts to run on them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from subsetlab import Dataset
from subsetlab.data.matching import match_columns
from subsetlab.data.sample import Prepared
from subsetlab.data.scaling import Scaling
from subsetlab.data.table import Table
from subsetlab.evaluation.headline import fit_predictor
from subsetlab.evaluation.splitters.k_fold import KFold
from subsetlab.roles import Role
from subsetlab.runs.plan import make_plan, parameters_of
from subsetlab.runs.run import Run
from subsetlab.scoring import SCORERS
from subsetlab.scoring.base import Task
from subsetlab.targets.classes import Classes
from subsetlab.targets.metrics import METRICS
from subsetlab.targets.predictions import Predictions
from subsetlab.targets.quantity import Quantity
from subsetlab.tasks import CancellationToken, TaskRunner

DRIVERS = {"height", "weight", "colour"}


def planted(rows=400, noise=7, seed=0):
    """The class depends on DRIVERS alone."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({f"noise_{number}": random.normal(size=rows).round(3) for number in range(noise)})
    frame.insert(min(2, noise), "height", random.normal(170, 10, rows).round(1))
    frame["colour"] = random.choice(["red", "green", "blue"], rows)
    frame["shop"] = random.choice(["north", "south"], rows)
    frame["weight"] = random.normal(70, 8, rows).round(1)
    pull = (frame["height"] - 170) / 10 - (frame["weight"] - 70) / 8 + 2.5 * (frame["colour"] == "red") - 0.8
    frame["class"] = np.where(pull + random.normal(0, 0.3, rows) > 0, "yes", "no")
    return frame


def priced(rows=400, noise=7, seed=0):
    """A skewed price depends on DRIVERS alone."""
    frame = planted(rows, noise, seed).drop(columns="class")
    pull = (frame["height"] - 170) / 10 - (frame["weight"] - 70) / 8 + 2.5 * (frame["colour"] == "red")
    return frame.assign(
        price=(100 * np.exp(0.3 * (pull + np.random.default_rng([seed, 1]).normal(0, 0.3, rows)))).round(2)
    )


def coded(target="two", rows=1800, count=120, seed=0, spell=lambda codes: 10_000 + 37 * codes):
    """`place` alone decides `y`, in about nine rows of ten."""
    random = np.random.default_rng(seed)
    codes, classes = random.integers(0, count, rows), 3 if target == "three" else 2
    own = random.integers(0, classes, count)[codes]
    labels = np.where(random.random(rows) < 0.1, (own + 1) % classes, own)
    y = own + random.normal(0, 0.17, rows) if target == "number" else np.array(["a", "b", "c"])[labels]
    return pd.DataFrame({"x": random.normal(size=rows), "place": spell(codes), "y": y})


def with_wild_cells(frame):
    """The numeric drivers are mistyped: one in its first row alone, and the other in rows that are far apart."""
    frame = frame.copy()
    frame.loc[0, "height"] = 1e12
    frame.loc[[1, len(frame) // 2, len(frame) - 1], "weight"] = [9999999, -99999, 7000]
    return frame


def awkward(rows=97, classes=3, seed=0):
    """Numbers and categories with blanks, ties, a constant and uneven classes."""
    random = np.random.default_rng(seed)
    labels = random.choice(classes, rows, p=np.arange(1, classes + 1) / sum(range(classes + 1)))
    labels[: 2 * classes] = np.arange(2 * classes) % classes
    frame = pd.DataFrame(
        {
            "smooth": random.normal(labels, 1 + labels),
            "kind": np.array(list("abcd"))[(labels + random.integers(0, 3, rows)) % 4],
            "tied": random.integers(0, 2 + labels).astype(float),
            "large": random.normal(1e9 + 40 * labels, 50),
            "flag": random.choice(["on", "off"], rows),
            "constant": 3.0,
        }
    )
    for name in ("smooth", "kind"):
        frame.loc[random.random(rows) < 0.15, name] = np.nan
    return frame.assign(**{"class": [f"c{label}" for label in labels]})


def near_copies(rows=400, noise=30, seed=0):
    """Five groups of four near-copies decide the class together. The columns are shuffled among noise."""
    random = np.random.default_rng(seed)
    causes = random.normal(size=(5, rows))
    columns = {f"group{g}_{copy}": causes[g] + random.normal(0, 0.1, rows) for g in range(5) for copy in range(4)}
    columns |= {f"noise_{number}": random.normal(size=rows) for number in range(noise)}
    frame = pd.DataFrame(columns).sample(frac=1, axis=1, random_state=seed)
    return frame.assign(**{"class": causes.sum(axis=0) + random.normal(0, 0.3, rows) > 0})


def awkward_dataset(rows, classes, seed):
    frame = awkward(rows, classes, seed)
    return Dataset(frame, "class", dict.fromkeys(frame.columns[:-1], Role.INPUT))


def awkward_rows(rows, classes, seed):
    return prepared(awkward_dataset(rows, classes, seed))


def as_prepared(columns, labels, levels=None, classes=None):
    levels = np.zeros(len(columns), np.int64) if levels is None else levels
    target = Classes(np.array(labels), tuple(map(str, range(classes or max(labels) + 1))))
    return Prepared(target, None, np.array(columns, np.float32), levels)


def as_number(data, seed=0):
    """Prepared rows with a skewed number, which grows with the class, in place of their classes."""
    values = np.exp(data.labels + np.random.default_rng(seed).normal(0, 0.5, data.row_count))
    return replace(data, target=Quantity.of(values))


def weighted(rows, balanced):
    return rows.weighted_for(METRICS["balanced" if balanced else "accuracy"])


def predictions(actual, predicted, **fields):
    return Predictions(np.arange(len(actual)), actual, predicted, **fields)


def prepared(dataset):
    return Scaling(dataset.sample).apply(dataset.sample)


def built_scorer(data, **overrides):
    """The scorer, with the rows and folds in the order in which it holds them."""
    settings = make_plan("memory-search", overrides=overrides).settings
    task = Task(data, settings, KFold(), np.random.default_rng(1), CancellationToken())
    ordered, folds = replace(task, generator=np.random.default_rng(1)).folded()
    return SCORERS[settings["scorer"]].build(task), ordered, folds


def finished(data, method="memory-search", preset=None, threads=1, **settings):
    dataset = data if isinstance(data, Dataset) else Dataset(data, "class")
    brief = {"evidence": False} | ({"iterations": 40} if "iterations" in parameters_of(method) else {})
    run = Run(dataset, make_plan(method, preset, brief | settings), threads)
    run.execute()
    return run


def fitted_model(data, runner=None, **settings):
    """The headline model, on all the columns of a data set, or of a frame whose last column is the target."""
    dataset = data if isinstance(data, Dataset) else Dataset(data, data.columns[-1])
    return fit_predictor(dataset, dataset.sample, make_plan(overrides=settings).settings, runner or TaskRunner())


def outputs_of(model, frame):
    return model.outputs(match_columns(Table.from_frame(frame), model.inputs), np.arange(len(frame)))
