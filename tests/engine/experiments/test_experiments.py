"""Laying out, running, storing and resuming experiments."""

import errno
import json
import shutil
import subprocess
import sys
import threading
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from experimenting import compared, untimed, write_experiment
from paths import FIXTURES
from subsetlab import InputError, read_table
from subsetlab.evaluation.splitters.k_fold import KFold
from subsetlab.experiments import cell, store
from subsetlab.experiments.comparison import Comparison
from subsetlab.experiments.curves import convergence, sweep
from subsetlab.experiments.design import DatasetSpec, Experiment, MethodSpec
from subsetlab.experiments.file import load_experiment, save_experiment
from subsetlab.experiments.papers import PAPERS
from subsetlab.experiments.results import Cell, load_results
from subsetlab.experiments.sources import identify, read_source, source_of
from subsetlab.experiments.variants import ALL_METHODS, expand_variants, plan_for, uses_up_budget
from subsetlab.models import MODELS
from subsetlab.reporting.experiment.conclusion import cautions
from subsetlab.reporting.experiment.report import ExperimentReport
from subsetlab.tasks import TaskRunner
from tables import DRIVERS, planted

SEARCHES = [method for method in ALL_METHODS if uses_up_budget(method)]


def test_every_method_can_take_part(tmp_path):
    brief = {"iterations": 3, "population": 4, "screen": 6}
    results = compared(
        tmp_path, 2, datasets=["a.csv"], methods=list(ALL_METHODS), repeats=1, folds=2, settings=brief
    ).results
    assert results.failures == {}
    assert all(outcome.scores["accuracy"]["bayes"] > 0.5 for outcome in results.outcomes.values())
    assert len(convergence(results, 0)) == len(ALL_METHODS) - 1


def test_a_cell_has_the_folds_and_subsets_of_its_run(tmp_path):
    results = compared(tmp_path, judges=["forest"], seed=7, datasets=["a.csv"]).results
    run = results.run_of(Cell(0, 0, 1))
    held_out, outcome = run.execute().held_out, results.outcomes[0, 0, 1]
    assert run.plan.settings["seed"] == 8
    hits = []
    for fold, own in zip(KFold().outer_folds(run.dataset, run.plan.settings), held_out.folds, strict=True):
        said = fold.predict(MODELS["forest"], TaskRunner(), np.flatnonzero(np.isin(run.dataset.features, own.selected)))
        hits += list(said.predicted == said.actual)
    assert outcome.scores["accuracy"]["forest"] == np.mean(hits)
    assert [tuple(search.columns) for search in outcome.searches] == [fold.selected for fold in held_out.folds]
    assert DRIVERS & set(outcome.searches[0].columns)


def test_all_methods_get_the_same_folds_and_each_repeat_gets_others(tmp_path):
    everything = {"id": "fisher", "settings": {"size": 100}}
    results = compared(tmp_path, methods=["all-columns", everything], judges=["knn"], repeats=3).results
    scores = np.array([results.outcomes[each].scores["accuracy"]["knn"] for each in results.cells()]).reshape(2, 2, 3)
    assert (scores[:, 0] == scores[:, 1]).all()
    assert len(np.unique(scores)) > 2


def test_only_the_protocols_that_say_so_flatter(tmp_path):
    random = np.random.default_rng(0)
    pd.DataFrame(random.normal(size=(60, 600))).add_prefix("x").assign(label=np.arange(60) % 2).to_csv(
        tmp_path / "a.csv", index=False
    )
    noise = {"datasets": ["a.csv"], "methods": ["fisher"], "settings": {"size": 15, "scorer": "bayes"}, "repeats": 4}
    for protocol, flatters in (({}, False), ({"protocol": "select-first"}, True), ({"protocol": "training"}, True)):
        report = ExperimentReport(compared(tmp_path, **noise, **protocol).results)
        accuracy = report.analyses[0].summary.means[0, 0]
        assert accuracy > 0.8 if flatters else accuracy < 0.65, (protocol, accuracy)
        assert all(
            ("optimistic" in text) == flatters for text in (report.sheets["accuracy"].title, " ".join(report.notes))
        )


def test_results_do_not_depend_on_threads(tmp_path):
    assert untimed(compared(tmp_path, 1, "one").results) == untimed(compared(tmp_path, 3, "three").results)


def test_population_searches_spend_the_same_budget(tmp_path):
    settings = {"scorer": "bayes", "population": 10}
    keys = {"datasets": ["a.csv"], "repeats": 1, "protocol": "training", "settings": settings}
    results = compared(tmp_path, methods=[*SEARCHES, "sequential"], max_evaluations=4000, **keys).results
    *spent, sequential = (results.outcomes[each].mean("evaluations") for each in results.cells())
    assert spent == [4000] * len(SEARCHES)
    assert sequential < 4000
    cut = compared(tmp_path, methods=["sequential"], max_evaluations=5, **keys | {"settings": {}}).results
    assert "The budget ended Sequential selection early" in " ".join(cautions(cut))


def test_a_budget_sets_the_iterations_and_polishes_only_if_asked():
    def settings(budget, **own):
        experiment = Experiment((), (MethodSpec("genetic", settings=own),), settings=budget)
        return plan_for(experiment, expand_variants(experiment)[0], {}, 10).settings

    plain, polished = settings({"max_evaluations": 1000}), settings({"max_evaluations": 1000}, polish=True)
    assert (plain["iterations"], plain["polish"], plain["prune"]) == (50, False, False)
    assert (polished["iterations"], polished["polish"], polished["prune"]) == (50, True, False)
    assert settings({"max_seconds": 1})["iterations"] == 20_000
    assert settings({})["polish"]


def test_methods_are_measured_alike_whatever_their_defaults():
    def settings(key, *methods, **keys):
        experiment = Experiment((), methods, **keys)
        return {plan_for(experiment, variant, {}, 10).settings[key] for variant in expand_variants(experiment)}

    assert settings("metric", MethodSpec("random", preset="published"), MethodSpec("fisher")) == {"accuracy"}
    mixed = MethodSpec("memory-search", preset="published"), MethodSpec("genetic"), MethodSpec("all-columns")
    assert settings("scorer", *mixed, protocol="training") == {"fuzzy"}


def test_a_budget_of_time_ends_the_search(tmp_path):
    results = compared(tmp_path, methods=["random"], repeats=1, protocol="training", max_seconds=0.01).results
    assert all(outcome.searches[0].cut_short for outcome in results.outcomes.values())
    assert "a seed does not repeat" in cautions(results)[-1]


def test_lists_make_sweeps(tmp_path):
    own = {"id": "fisher", "settings": {"size": [1, 3, "3"]}}
    results = compared(tmp_path, methods=[own, "all-columns"], settings={"scorer": ["bayes", "knn"]}).results
    assert [variant.label for variant in results.variants] == [
        *(f"fisher (scorer={scorer}, size={size})" for scorer in ("bayes", "knn") for size in (1, 3)),
        "all-columns",
    ]
    sizes = next(each.summary for each in ExperimentReport(results).analyses if each.summary.measure.key == "size")
    [curve] = sweep(results, sizes, "size")
    assert (curve.x, curve.means.tolist()) == ([1, 3], [1, 3])


def test_a_method_entered_twice_gets_two_names():
    twins = (MethodSpec("random"), MethodSpec("random", preset="published"), MethodSpec("random"))
    assert [each.label for each in expand_variants(Experiment((), twins))] == [
        "random",
        "random (published)",
        "random 2",
    ]


def test_a_failed_cell_gives_its_reason_and_the_rest_go_on(tmp_path):
    planted(60, noise=40).to_csv(tmp_path / "b.csv", index=False)
    results = compared(tmp_path, 2, methods=["exhaustive", "fisher"]).results
    assert results.failures.keys() == {(1, 0, 0), (1, 0, 1)}
    assert "at most 20 columns" in results.failures[1, 0, 0]
    assert len(results.outcomes) == 6
    assert load_results(tmp_path / "out" / "results.json").failures == results.failures


def test_a_folder_gives_its_tables_and_a_copy_counts_once(tmp_path):
    folder = tmp_path / "sets"
    folder.mkdir()
    for name, seed in (("one.csv", 0), ("two.csv.gz", 1), ("two.tsv", 2), ("zcopy.csv", 0)):
        planted(60, seed=seed).to_csv(folder / name, index=False, sep="\t" if name.endswith("tsv") else ",")
    (folder / "empty.txt").write_text("")
    (folder / "README.md").write_text("Three tables.")
    results = compared(tmp_path, datasets=["sets"], methods=["fisher"], repeats=1).results
    assert [shape.name for shape in results.datasets] == ["one", "two", "two 2", "zcopy"]
    assert results.notices[0].startswith("Left out: empty.txt")
    assert ExperimentReport(results).analyses[0].sets == 3
    assert "zcopy holds the same data as one" in cautions(results)[0]


@pytest.mark.parametrize(
    ("change", "reused"),
    [
        ({}, 8),
        ({"repeats": 3, "methods": ["fisher", "random", "memory-search"], "alpha": 0.1}, 8),
        ({"seed": 5}, 0),
        ({"folds": 2}, 0),
        ({"judges": ["knn"]}, 0),
        ({"protocol": "select-first"}, 0),
        ({"settings": {"population": 7}}, 4),
        ({"datasets": ["a.csv", {"path": "b.csv", "exclude": "height"}]}, 4),
        ({"datasets": ["a.csv", {"path": "b.csv", "target": "shop"}]}, 4),
    ],
    ids=str,
)
def test_only_unchanged_cells_are_reused(tmp_path, change, reused):
    compared(tmp_path)
    assert compared(tmp_path, **change).reused == reused


def test_changed_data_and_another_version_run_again(tmp_path, monkeypatch):
    first = compared(tmp_path).results
    planted(120, seed=9).to_csv(tmp_path / "b.csv", index=False)
    with pytest.raises(InputError, match=r"b\.csv has changed"):
        first.run_of(Cell(1, 0, 0))
    assert compared(tmp_path).reused == 4
    monkeypatch.setattr(store, "_code_checksum", lambda: "a later release")
    assert compared(tmp_path).reused == 0


def test_damaged_cells_run_again(tmp_path):
    whole = untimed(compared(tmp_path).results)
    cut, empty, other, *rest = sorted((tmp_path / "out" / "cells").iterdir())
    cut.write_bytes(cut.read_bytes()[:50])
    empty.write_bytes(b"")
    shutil.copy(rest[0], other)
    again = compared(tmp_path)
    assert (again.reused, untimed(again.results)) == (5, whole)


def test_a_full_disk_stops_the_experiment_and_loses_nothing(tmp_path, monkeypatch):
    finish = Path.replace

    def write_until_full(draft, path):
        if len(list((tmp_path / "out").glob("cells/*.json"))) >= 3:
            raise OSError(errno.ENOSPC, "No space left on device")
        return finish(draft, path)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", write_until_full)
        with pytest.raises(InputError, match=r"No space left.*are kept"):
            compared(tmp_path, 2)
    assert len(list((tmp_path / "out" / "cells").iterdir())) == 3
    assert compared(tmp_path).reused == 3


def test_a_killed_experiment_resumes_to_the_same_result(tmp_path):
    keys = {"repeats": 12, "methods": ["memory-search", "random"]}
    arguments = ["compare", str(write_experiment(tmp_path, **keys)), "--out", str(tmp_path / "out")]
    program = "import sys; from subsetlab.cli import main; main(sys.argv[1:])"
    with subprocess.Popen([sys.executable, "-c", program, *arguments], stdout=subprocess.DEVNULL) as process:
        while len(list(tmp_path.glob("out/cells/*.json"))) < 3 and process.poll() is None:
            time.sleep(0.005)
        process.kill()
    resumed = compared(tmp_path, **keys)
    assert 3 <= resumed.reused < 48
    assert untimed(resumed.results) == untimed(compared(tmp_path, out="whole", **keys).results)


def test_pause_holds_and_stop_keeps_what_has_finished(tmp_path, monkeypatch):
    comparison = Comparison(load_experiment(write_experiment(tmp_path, repeats=50)), tmp_path / "out", threads=2)
    put = store.Store.put

    def pause_at_the_third(self, key, outcome):
        put(self, key, outcome)
        if comparison.results.ended == 3:
            comparison.token.pause()

    monkeypatch.setattr(store.Store, "put", pause_at_the_third)
    worker = threading.Thread(target=comparison.execute)
    worker.start()
    while not comparison.token.paused and worker.is_alive():
        time.sleep(0.01)
    time.sleep(0.3)
    assert comparison.status.startswith("Paused at")
    assert comparison.seconds_left > 0
    comparison.token.stop()
    worker.join()
    assert 3 <= comparison.results.ended <= 6
    assert untimed(load_results(tmp_path / "out" / "results.json")) == untimed(comparison.results)


def test_a_fault_in_a_method_is_that_cells_alone(tmp_path, monkeypatch):
    def broken(problem):
        raise ZeroDivisionError("nothing to share")

    monkeypatch.setitem(cell.ALL_METHODS, "fisher", replace(ALL_METHODS["fisher"], search=broken))
    results = compared(tmp_path).results
    assert (len(results.outcomes), set(results.failures.values())) == (4, {"ZeroDivisionError: nothing to share"})


def test_a_saved_experiment_moves_with_its_data(tmp_path):
    experiment = load_experiment(FIXTURES / "experiment-v1.toml")
    experiment = replace(
        experiment, datasets=(DatasetSpec(tmp_path / "old" / "sets" / "ä.csv", "y"), *experiment.datasets)
    )
    (tmp_path / "old").mkdir()
    save_experiment(experiment, tmp_path / "old" / "x.toml")
    assert load_experiment(tmp_path / "old" / "x.toml") == experiment
    (tmp_path / "old").rename(tmp_path / "new")
    assert load_experiment(tmp_path / "new" / "x.toml").datasets[0].path == tmp_path / "new" / "sets" / "ä.csv"


def test_the_first_experiment_format_opens_whole():
    experiment = load_experiment(FIXTURES / "experiment-v1.toml")
    wine, zoo, folder = experiment.datasets
    assert (wine.target, zoo.name, zoo.reading, zoo.settings) == (
        "cultivar",
        "animals",
        {"exclude": ["legs"]},
        {"screen": 8},
    )
    assert folder.path == FIXTURES / "sets"
    assert (experiment.repeats, experiment.seed, experiment.folds, experiment.alpha) == (2, 3, 4, 0.1)
    assert (experiment.protocol, experiment.models, experiment.judge_neighbours) == ("held-out", ("knn", "bayes"), 3)
    assert experiment.settings == {"scorer": "bayes", "max_evaluations": 100}
    assert [variant.label for variant in expand_variants(experiment)] == [
        "Memory (spread=1)",
        "Memory (spread=2)",
        "fisher",
    ]


def test_the_first_results_format_opens_whole():
    results = load_results(FIXTURES / "results-v1" / "results.json")
    assert results.outcomes.keys() | results.failures.keys() == results.keys.keys()
    stored = json.loads((FIXTURES / "results-v1" / "cells" / f"{results.keys[0, 0, 0]}.json").read_text())
    report = ExperimentReport(results)
    assert report.runs[0]["accuracy"] == stored["accuracy"]["bayes"]
    assert convergence(results, 0)[0].means[-1] == np.mean([search["scores"][-1] for search in stored["searches"]])
    assert "Exhaustive search failed on sonar" in report.text()


def test_a_table_joins_an_experiment_as_it_was_set_up(tmp_path):
    planted(80).assign(grade=np.arange(80) % 3).to_csv(tmp_path / "a.csv", index=False, sep=";", decimal=",")
    dataset = read_table(
        tmp_path / "a.csv", "weight", cuts=[70], keep="height", exclude="class", categories="grade", missing=["red"]
    )
    save_experiment(Experiment((source_of(dataset),), (MethodSpec("fisher"),)), tmp_path / "x.toml")
    assert identify(read_source(load_experiment(tmp_path / "x.toml").datasets[0])) == identify(dataset)


@pytest.mark.parametrize("paper", PAPERS)
def test_a_papers_experiment_runs_on_the_sets_that_a_folder_has(tmp_path, paper):
    name, *missing = PAPERS[paper].datasets
    planted(60, noise=2).to_csv(tmp_path / f"{name.capitalize()}.csv", index=False)
    experiment, [notice] = PAPERS[paper].on(tmp_path)
    results = Comparison(replace(experiment, repeats=1, folds=2), tmp_path / "out").execute()
    assert results.variants[0].method == paper
    assert (results.failures, len(results.outcomes)) == ({}, len(experiment.methods))
    assert all(each in notice for each in missing)
