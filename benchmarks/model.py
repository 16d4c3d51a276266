"""The headline model beside the protocol's LightGBM, on all columns. Times are CPU seconds on one thread."""

import argparse
import time
from collections.abc import Iterable
from statistics import geometric_mean
from unittest.mock import patch

import numpy as np
import pandas as pd
from joblib import Memory
from threadpoolctl import threadpool_limits

from business_tables import Business, add_arguments, lightgbm_score, tables
from common import print_header, print_row
from lightgbm_booster import LightGbmBooster, TimedTwins
from subsetlab import Dataset
from subsetlab.data.matching import match_columns
from subsetlab.data.options import Options
from subsetlab.data.table import Table
from subsetlab.evaluation.headline import fit_predictor
from subsetlab.methods.auto.boosting import gains
from subsetlab.models.blend import members
from subsetlab.roles import Role
from subsetlab.runs.plan import make_plan
from subsetlab.runs.run import Run
from subsetlab.runs.warm_up import for_task, warm_up
from subsetlab.tasks import TaskRunner

SIZES, FRESH_ROWS = (1000, 10_000, 100_000, 1_000_000), 100_000
_TARGET = "the target"


def dataset_of(table: Business) -> Dataset:
    roles = dict.fromkeys(table.inputs.columns, Role.INPUT)
    options = Options(task="number" if table.is_number else "classes")
    return Dataset(table.inputs.assign(**{_TARGET: table.target}), _TARGET, roles, options, keep_target_copies=True)


def headline_score(training: Business, test: Business) -> tuple[float, float]:
    """The score, and the seconds from the data frames to the predictions."""
    start, dataset = time.process_time(), dataset_of(training)
    model = fit_predictor(dataset, dataset.sample, make_plan().settings, TaskRunner())
    outputs = model.outputs(match_columns(Table.from_frame(test.inputs), model.inputs), np.arange(len(test.target)))
    return test.score(outputs if test.is_number else outputs[:, model.classes.index("1")]), time.process_time() - start


def beside_lightgbm(group: Iterable[Business], split: int, cache: str | None) -> None:
    print_header("table", "headline", "LightGBM", "gain", "seconds", "LightGBM's seconds")
    peer = Memory(cache, verbose=0).cache(lightgbm_score)
    by_kind: dict[str, list[np.ndarray]] = {}

    def show(name: str, score: float, seconds: float, peer_score: float, peer_seconds: float) -> None:
        scores = f"{100 * score:.1f}", f"{100 * peer_score:.1f}", f"{100 * (score - peer_score):+.2f}"
        print_row([name, *scores, f"{seconds:.2f}", f"{peer_seconds:.2f}"])

    for table in group:
        columns = np.arange(table.inputs.shape[1])
        figures = np.mean([(*headline_score(*fold), *peer(*fold, columns)) for fold in table.folds(split)], axis=0)
        by_kind.setdefault("numbers, R²" if table.is_number else "classes, AUC", []).append(figures)
        show(table.name, *figures)
    for kind, rows in by_kind.items():
        scores, seconds, peer_scores, peer_seconds = np.transpose(rows)
        show(f"**{kind}**", scores.mean(), geometric_mean(seconds), peer_scores.mean(), geometric_mean(peer_seconds))


def whole_run(dataset: Dataset) -> tuple[float, float]:
    """A default run's held-out AUC or R², and its seconds."""
    start, run = time.process_time(), Run(dataset, make_plan(), threads=1)
    run.execute()
    assert run.answer.held_out is not None
    return run.answer.held_out.scores["auc" if dataset.classes else "r2"].subset, time.process_time() - start


def with_lightgbm_inside(group: Iterable[Business]) -> None:
    print_header("table", "held out", "with LightGBM", "seconds", "with LightGBM", "ratio")
    ratios = []
    for table in group:
        dataset, booster = dataset_of(table), LightGbmBooster()
        score, seconds = whole_run(dataset)
        TimedTwins.kernel_seconds = 0.0
        with patch.object(members, "fit_boosted", booster), patch.object(gains, "Boosters", TimedTwins):
            peer_score, peer_seconds = whole_run(dataset)
        peer_seconds -= booster.converting_seconds + TimedTwins.kernel_seconds
        ratios.append(peer_seconds / seconds)
        figures = 100 * score, 100 * peer_score, seconds, peer_seconds, ratios[-1]
        print_row([table.name, *(f"{each:.1f}" for each in figures)])
    print_row(["**geometric mean**", "", "", "", "", f"{geometric_mean(ratios):.1f}"])


def generated(rows: int, is_number: bool, random: np.random.Generator) -> Business:
    """Curves, interactions, and a code of 2,000 values."""
    x, codes = random.normal(size=(6, rows)), random.integers(0, 2000, rows)
    effects = np.random.default_rng(0).normal(0, 0.5, 2000)
    pull = np.sin(2 * x[0] * x[1]) + x[2] * (x[3] > 0) + 0.5 * x[3] * x[4] * np.sign(x[5]) + effects[codes]
    pull += random.normal(0, 0.7, rows)
    inputs = pd.DataFrame({f"x{index}": each for index, each in enumerate(x)})
    inputs["code"] = pd.Categorical.from_codes(codes, pd.Index([f"c{code}" for code in range(2000)]))
    return Business("generated", inputs, pull if is_number else (pull > 0.5).astype(int))


def by_rows() -> None:
    """The seconds include scoring the fresh rows."""
    print_header("rows", "AUC", "seconds", "R²", "seconds")
    random = np.random.default_rng(1)
    tests = [generated(FRESH_ROWS, is_number, random) for is_number in (False, True)]
    for rows in SIZES:
        figures = (headline_score(generated(rows, test.is_number, random), test) for test in tests)
        print_row([f"{rows:,}", *(f"{each:.1f}" for score, seconds in figures for each in (100 * score, seconds))])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    parser.add_argument("--tables", nargs="+", metavar="NAME", help="only these tables of the group")
    measures = parser.add_mutually_exclusive_group()
    measures.add_argument("--swap", action="store_true", help="time whole runs, with LightGBM for the boosting kernel")
    measures.add_argument("--rows", action="store_true", help="score on generated tables of up to a million rows")
    options = parser.parse_args()
    group = (each for each in tables(options.group, options.folder) if each.name in (options.tables or [each.name]))
    with threadpool_limits(1):
        for task in ("classes", "number"):
            warm_up(for_task(make_plan(), task))
        if options.rows:
            by_rows()
        elif options.swap:
            with_lightgbm_inside(group)
        else:
            beside_lightgbm(group, options.split, options.cache)


if __name__ == "__main__":
    main()
