"""Small experiments, and short cuts to run them."""

import csv
from dataclasses import replace

import tomli_w

from subsetlab.experiments.comparison import Comparison
from subsetlab.experiments.file import load_experiment
from tables import planted

_USUAL = {"datasets": ["a.csv", "b.csv"], "methods": ["memory-search", "fisher"], "repeats": 2, "judges": ["bayes"]}


def write_experiment(folder, **keys):
    """With the tables a.csv and b.csv beside it."""
    for seed, name in enumerate(("a.csv", "b.csv")):
        if not (folder / name).exists():
            planted(120, seed=seed).to_csv(folder / name, index=False)
    path = folder / "experiment.toml"
    path.write_text(tomli_w.dumps({"folds": 3} | _USUAL | keys), encoding="utf-8")
    return path


def compared(folder, threads=1, out="out", **keys):
    comparison = Comparison(load_experiment(write_experiment(folder, **keys)), folder / out, threads=threads)
    comparison.execute()
    return comparison


def untimed(results):
    return {
        cell: (outcome.scores, [replace(each, seconds=0) for each in outcome.searches])
        for cell, outcome in results.outcomes.items()
    }


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
