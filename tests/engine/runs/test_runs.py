"""The run loop, and the honesty of its scores."""

import threading
import time

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from subsetlab import Dataset, InputError
from subsetlab.evaluation.evidence import examine_fold
from subsetlab.evaluation.splitters.base import make_fold
from subsetlab.evaluation.splitters.k_fold import KFold
from subsetlab.methods import METHODS
from subsetlab.models import MODELS
from subsetlab.reporting.run.summary import headline
from subsetlab.roles import Role
from subsetlab.runs.plan import make_plan
from subsetlab.runs.rule_learning import learn_rules
from subsetlab.runs.run import Run, State
from subsetlab.runs.search import Search
from subsetlab.runs.validation import Validation
from subsetlab.targets.folds import assign_folds
from subsetlab.targets.metrics import METRICS
from subsetlab.targets.sampling import stratified_sample
from subsetlab.tasks import CancellationToken, TaskRunner
from tables import DRIVERS, finished, planted, predictions


class OneFold(KFold):
    def __init__(self, held_out):
        self.held_out = held_out

    def outer_folds(self, dataset, settings):
        return [make_fold(dataset, settings, 0, self.held_out, ~self.held_out)]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.001)


def noise(rows, columns, seed=0):
    frame = pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, columns))).add_prefix("x")
    return frame.assign(**{"class": np.arange(rows) % 2})


def test_a_real_signal_is_reported_with_its_baselines(dataset):
    result = finished(dataset).answer
    held_out = result.held_out
    assert held_out.signal
    assert (
        held_out.scores["accuracy"].guess + 0.2
        < held_out.scores["accuracy"].interval[0]
        < held_out.scores["accuracy"].subset
        < held_out.scores["accuracy"].interval[1]
    )
    assert held_out.scores["accuracy"].guess == max(dataset.class_counts.values()) / 400
    assert sum(fold.rows for fold in held_out.folds) == 400
    assert all(result.stability[name] == 1 for name in DRIVERS)


def test_noise_flatters_the_search_but_not_the_held_out_score():
    runs = [finished(noise(60, 500, seed)) for seed in range(8)]
    assert min(run.answer.search_score for run in runs) > 0.7
    assert np.mean([run.answer.held_out.scores["accuracy"].subset for run in runs]) == pytest.approx(0.5, abs=0.07)
    assert all(headline(run.dataset, run.answer).startswith("No signal found") for run in runs)


@pytest.mark.parametrize(
    ("method", "settings"),
    [
        *((method, {}) for method in METHODS),
        ("memory-search", {"screen": 5}),
        ("memory-search", {"scorer": "fuzzy", "clusters": 2, "search_rows": 100}),
    ],
)
def test_held_out_rows_change_nothing_that_a_fold_learns(method, settings):
    frame, held_out = planted(200, noise=4), np.arange(200) % 5 == 0
    altered = frame.copy()
    changed = np.flatnonzero(held_out)[1:]
    altered.loc[changed, ["height", "noise_1"]] *= -1000
    altered.loc[changed, "colour"] = "amber"
    altered.loc[changed, "class"] = "yes"
    plan, learned = make_plan(method, overrides=settings), []
    for table in (frame, altered):
        dataset = Dataset(table, "class")
        answer = Search(dataset, plan, OneFold(held_out))
        validation = Validation(dataset, plan, answer)
        [(fold, search)] = validation._repeats.items()
        validation.search_folds(TaskRunner())
        said = validation._procedure(None, fold, TaskRunner())
        said |= examine_fold([1, 3, 6], list(MODELS), fold, TaskRunner())
        rules = learn_rules(dataset, plan, search.chosen, CancellationToken(), 0)
        # The first held-out row is the same in both tables, so every model must say the same of it.
        first = {
            name: (each.predicted[0], None if each.outputs is None else each.outputs[0].tolist())
            for name, each in said.items()
        }
        learned.append((search.history.scores.tolist(), search.history.charts, rules, first))
    assert learned[0] == learned[1]


@pytest.mark.parametrize("tie", ["named group", "repeated ID", "repeated records"])
def test_related_rows_cannot_vouch_for_each_other(tie):
    frame = noise(60, 5).assign(person=np.arange(60) * 7).loc[lambda frame: frame.index.repeat(5)]
    if tie != "repeated records":
        frame.iloc[:, :5] += np.random.default_rng(1).normal(0, 0.01, (300, 5))
    frame = frame.rename(columns={"person": "patient_id"}) if tie == "repeated ID" else frame
    roles = {"named group": {"person": Role.GROUP}, "repeated ID": {}, "repeated records": {"person": Role.IGNORE}}
    held_out = finished(Dataset(frame, "class", roles[tie]), scorer="knn").answer.held_out
    assert held_out.scores["accuracy"].subset < 0.7
    assert not held_out.signal
    assert held_out.scores["accuracy"].interval[1] - held_out.scores["accuracy"].interval[0] > 0.2


def test_the_marker_of_a_rare_class_is_found():
    random = np.random.default_rng(0)
    frame = noise(2000, 8).assign(marker=random.choice(["set", "clear"], 2000, p=[0.1, 0.9]))
    frame["class"] = random.random(2000) < np.where(frame["marker"] == "set", 0.35, 0.005)
    result = finished(frame).answer
    assert result.metric.id == "balanced"
    assert "marker" in result.selected
    assert result.held_out.signal


def test_the_judge_sees_a_weak_signal_in_one_column():
    tables = [noise(500, 1, seed).assign(x0=lambda frame: frame["x0"] + 0.7 * frame["class"]) for seed in range(10)]
    scores = [finished(table).answer.held_out for table in tables]
    assert np.mean([each.scores["accuracy"].subset for each in scores]) > 0.61  # the best possible is 0.637
    assert sum(each.signal for each in scores) >= 9


def test_a_signal_that_the_search_missed_is_pointed_out():
    frame = noise(600, 6).assign(**{"class": lambda frame: frame["x0"] * frame["x1"] > 0})
    run = finished(frame, max_features=1)
    assert headline(run.dataset, run.answer) == "No signal found for class in the chosen columns"


def test_sampling_and_screening_are_announced():
    notices = " ".join(finished(planted(noise=120), search_rows=200, judge_rows=300).answer.notices)
    assert "left 50 of 124 columns" in notices
    assert "sample of 200 of the 400 rows" in notices
    assert "rules learned from a stratified sample of 300 rows" in notices


@pytest.mark.parametrize("rows", [4, 5, 9])
@pytest.mark.parametrize("scorer", ["fuzzy", "knn", "bayes"])
def test_a_tiny_table_runs_and_claims_nothing(rows, scorer):
    frame = noise(rows, 2).assign(**{"class": ["a"] + ["b"] * (rows - 1)})
    assert not finished(frame, scorer=scorer).answer.held_out.signal


def test_pause_holds_a_run_and_stop_keeps_the_best_so_far():
    run = Run(Dataset(planted(2000), "class"), make_plan("memory-search", None, {"iterations": 20_000}), threads=2)
    threads_before = threading.active_count()
    worker = threading.Thread(target=run.execute)
    worker.start()
    wait_until(lambda: run.step_count > 0)
    run.token.pause()
    steps, seconds = run.step_count, run.seconds
    time.sleep(0.3)
    assert run.step_count <= steps + 1
    assert run.seconds == seconds
    run.token.resume()
    wait_until(lambda: run.step_count > steps + 1)
    run.token.pause()
    run.token.stop()
    worker.join()
    assert run.state is State.STOPPED
    assert run.answer.selected == tuple(run.history.subset(-1))
    assert set(run.rules.columns) <= set(run.answer.selected)
    assert run.answer.held_out is None
    assert threading.active_count() == threads_before


def test_a_stop_during_validation_keeps_the_subset_and_no_partial_score(dataset, monkeypatch):
    run = Run(dataset, make_plan(), threads=1)
    procedure = Validation._procedure
    monkeypatch.setattr(Validation, "_procedure", lambda *given: (procedure(*given), run.token.stop())[0])
    assert run.execute().held_out is None
    assert run.answer.selected == finished(dataset, "auto").answer.selected


def test_a_stop_before_the_start_leaves_no_result(dataset):
    run = Run(dataset, make_plan())
    run.token.stop()
    assert (run.execute(), run.state) == (None, State.STOPPED)


def test_more_required_columns_than_the_limit_is_refused():
    dataset = Dataset(planted(), "class", {"height": Role.KEEP, "shop": Role.KEEP})
    with pytest.raises(InputError, match=r"2 columns must be kept.*only 1"):
        Run(dataset, make_plan(overrides={"max_features": 1}))


@given(st.lists(st.integers(0, 4), min_size=2, max_size=200).map(np.array), st.integers(2, 10))
def test_folds_spread_every_class_evenly(labels, count):
    folds = assign_folds(labels, None, count, np.random.default_rng(0))
    for rows in [labels >= 0, *(labels == label for label in set(labels))]:
        assert np.ptp(np.bincount(folds[rows], minlength=count)) <= 1


@pytest.mark.parametrize("group_count", [2, 40, 5000])
def test_folds_keep_groups_whole(group_count):
    random = np.random.default_rng(0)
    groups = random.integers(0, group_count, 10_000)
    labels = (groups % 4 == 0).astype(int)
    folds = assign_folds(labels, groups, 5, random)
    assert pd.Series(folds).groupby(groups).nunique().max() == 1
    assert len(set(folds)) == min(group_count, 5)
    if group_count > 5:
        assert np.bincount(folds, labels) / np.bincount(folds) == pytest.approx(labels.mean(), abs=0.03)


def test_samples_keep_proportions_or_protect_rare_classes():
    labels, random = np.repeat([0, 1, 2], [9000, 950, 50]), np.random.default_rng(0)
    assert np.bincount(labels[stratified_sample(labels, 1000, random)]) == pytest.approx([900, 95, 5], abs=2)
    protected = stratified_sample(labels, 1000, random, protect_rare=True)
    assert (labels[protected] == 2).sum() == 50
    assert len(set(protected)) == 1000


def test_always_guessing_the_majority_is_no_signal():
    guesses, balanced = predictions(np.repeat([0, 1], [960, 40]), np.zeros(1000, int)), METRICS["balanced"]
    assert (METRICS["accuracy"].score(guesses), balanced.score(guesses)) == (0.96, pytest.approx(0.5))
    assert balanced.p_value(guesses, np.random.default_rng(0)) == 1


@pytest.mark.parametrize("metric", [METRICS["accuracy"], METRICS["balanced"]])
def test_copies_within_groups_add_no_confidence(metric):
    labels, predicted = np.arange(200) % 2, np.where(np.arange(200) < 130, np.arange(200) % 2, 0)
    once = metric.interval(predictions(labels, predicted))
    copied = metric.interval(predictions(labels.repeat(10), predicted.repeat(10), groups=np.arange(200).repeat(10)))
    assert copied == pytest.approx(once, abs=0.002)


@pytest.mark.parametrize("roles", [{}, {"noise_0": Role.ORDER}])
def test_a_run_keeps_the_predictions_that_its_scores_come_from(roles):
    dataset = Dataset(planted(), "class", roles)
    held_out = finished(dataset, "auto").answer.held_out
    kept = held_out.predictions
    assert len(set(kept.rows)) == len(kept.rows) == (200 if roles else 400)
    assert (kept.actual == dataset.sample.labels[kept.rows]).all()
    assert held_out.scores["accuracy"].subset == metrics.accuracy_score(kept.actual, kept.outputs.argmax(axis=1))
    assert held_out.scores["balanced"].subset == pytest.approx(
        metrics.balanced_accuracy_score(kept.actual, kept.predicted)
    )
    rare = dataset.classes.index(held_out.roc.positive)
    assert held_out.roc.area == pytest.approx(metrics.roc_auc_score(kept.actual == rare, kept.outputs[:, rare]))
