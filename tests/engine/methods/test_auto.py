"""What `auto` promises, on generated tables whose right answer is known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from subsetlab import Dataset, FeatureSelector, read_table
from subsetlab.data.options import Options
from subsetlab.methods import DEFAULT_METHOD, METHODS
from subsetlab.reporting.run.summary import score_name
from subsetlab.runs.plan import make_plan, parameters_of
from subsetlab.runs.search import Search
from subsetlab.scoring import SCORERS
from subsetlab.tasks import CancellationToken, TaskRunner
from tables import DRIVERS, finished, planted

seeded = pytest.mark.parametrize("random", [pytest.param(seed, id=f"seed {seed}") for seed in range(3)], indirect=True)


@pytest.fixture
def random(request):
    return np.random.default_rng(getattr(request, "param", 0))


def chosen(X, y, groups=None, **settings):
    return set(np.flatnonzero(FeatureSelector("auto", **settings).fit(X, y, groups).support_).tolist())


def test_it_is_the_default_and_comes_first():
    assert DEFAULT_METHOD == next(iter(METHODS)) == FeatureSelector().method == "auto"


@seeded
def test_finds_an_exclusive_or_among_thousands_of_columns(random):
    X = random.normal(size=(200, 3000))
    assert chosen(X, (X[:, 17] > 0) ^ (X[:, 2500] > 0)) == {17, 2500}


@seeded
def test_finds_an_exclusive_or_beside_a_column_that_acts_alone(random):
    X = random.normal(size=(600, 400))
    y = 1.5 * X[:, 0] + 1.5 * np.sign(X[:, 1] * X[:, 2]) + random.logistic(size=600) > 0
    assert chosen(X, y) == {0, 1, 2}


@seeded
def test_finds_an_exclusive_or_of_categories(random):
    codes = random.integers(0, 4, (500, 300))
    X = pd.DataFrame(np.array(list("abcd"))[codes]).add_prefix("x")
    assert chosen(X, (codes[:, 5] + codes[:, 200]) % 2) == {5, 200}


def test_says_so_where_not_every_pair_is_tested(random, monkeypatch):
    monkeypatch.setattr("subsetlab.methods.auto.pairs._MAX_PAIR_WORDS", 10_000)
    result = finished(planted(noise=100), "auto", folds=0).answer
    assert set(result.selected) >= DRIVERS
    assert any("tested for effects in pairs" in notice for notice in result.notices)


@seeded
def test_holds_up_with_60_rows_and_7000_columns(random):
    X, y = random.normal(size=(60, 7000)), np.arange(60) % 2
    X[:, :3] += 2 * y[:, None]
    found = chosen(X, y)
    assert found >= {0, 1, 2}
    assert len(found) <= 12


@seeded
def test_keeps_the_marker_of_a_class_of_four_percent(random):
    X = random.normal(size=(500, 100))
    y = (X[:, 0] + X[:, 1] > 0).astype(int)
    y[:20], X[:20, 2] = 2, X[:20, 2] + 2.5
    found = chosen(X, y)
    assert found >= {0, 1, 2}
    assert len(found) <= 5


def test_one_mislabelled_row_as_a_class_brings_in_no_noise():
    frame = planted(noise=50)
    frame.loc[0, "class"] = "yse"
    assert set(finished(frame, "auto", folds=0).answer.selected) == DRIVERS


@pytest.mark.parametrize("shape", [(60, 1000), (500, 40), (30, 10)])
def test_returns_few_columns_on_noise(random, shape):
    assert np.mean([len(chosen(random.normal(size=shape), np.arange(shape[0]) % 2)) for _ in range(10)]) < 4


@seeded
def test_keeps_weak_drivers_beside_a_strong_one(random):
    X = random.normal(size=(3000, 20))
    assert chosen(X, X[:, :4] @ [4, 1, 0.8, 0.8] + random.logistic(size=3000) > 0) == {0, 1, 2, 3}


def test_finds_a_weak_driver_in_a_tall_table(random):
    X = random.normal(size=(20_000, 12))
    assert chosen(X, X[:, :4] @ [1.5, 1.5, 1, 0.25] + random.logistic(size=20_000) > 0) == {0, 1, 2, 3}


@seeded
def test_keeps_one_of_each_group_of_near_copies(random):
    causes = random.normal(size=(600, 4))
    X = np.hstack([np.tile(causes, 5) + random.normal(0, 0.1, (600, 20)), random.normal(size=(600, 20))])
    found = chosen(X, causes.sum(axis=1) > 0)
    assert sorted(column % 4 for column in found) == [0, 1, 2, 3]
    assert max(found) < 20


@seeded
def test_keeps_two_near_duplicates_whose_difference_matters(random):
    X = random.normal(size=(300, 6))
    X[:, 1] = X[:, 0] + 0.2 * X[:, 1]
    assert chosen(X, X[:, 0] + 5 * (X[:, 1] - X[:, 0]) > 0) == {0, 1}


@seeded
def test_a_power_of_a_kept_column_does_not_come_back(random):
    X = random.uniform(0.01, 1, size=(600, 6))
    X[:, 1] = X[:, 0] ** 1.7
    assert len(chosen(X, np.sin(9 * X[:, 0]) > 0)) == 1


def test_a_narrow_table_keeps_a_weak_yes_or_no_column_beside_numbers(random):
    found = 0
    for _ in range(10):
        X = np.column_stack([random.random(300) < 0.5, random.normal(size=(300, 7))])
        found += 0 in chosen(X, 0.8 * X[:, 0] + X[:, 1] + random.logistic(size=300) > 0.4)
    assert found >= 7


@seeded
def test_of_exact_copies_it_takes_the_first_or_the_one_that_must_be_kept(random):
    X = random.normal(size=(300, 8))
    X[:, 7] = 12 * X[:, 0]
    assert chosen(X, X[:, 0] + X[:, 1] > 0) & {0, 1, 7} == {0, 1}
    for kept in (0, 7):
        assert chosen(X, X[:, 0] + X[:, 1] > 0, keep=[kept]) & {0, 1, 7} == {kept, 1}


@seeded
def test_keeps_a_column_whose_blanks_tell_the_class_and_not_one_with_chance_blanks(random):
    X, y = random.normal(size=(400, 12)), np.arange(400) % 2
    X[:, 0] += 1.5 * y
    X[random.random(400) < 0.05 + 0.5 * y, 1] = np.nan
    X[random.random(400) < 0.3, 2] = np.nan
    found = chosen(X, y)
    assert found >= {0, 1}
    assert 2 not in found


def test_rows_of_a_group_are_not_neighbours_of_each_other(random):
    """Every column but the first is a subject's fingerprint, and predicts only that subject's other rows."""
    subjects = np.repeat(np.arange(40), 10)
    with_groups, without = [], []
    for _ in range(5):
        X, y = random.normal(size=(40, 30))[subjects] + random.normal(0, 0.05, (400, 30)), subjects % 2
        X[:, 0] = random.normal(2.5 * y)
        with_groups.append(chosen(X, y, subjects))
        without.append(chosen(X, y))
    assert all(0 in found for found in with_groups)
    assert sum(len(found - {0}) for found in with_groups) < sum(len(found - {0}) for found in without) / 2


def test_a_size_limit_keeps_the_strongest_and_a_cost_shrinks_the_subset(random):
    X = random.normal(size=(800, 20))
    y = X[:, :4] @ [3, 3, 1, 1] > 0
    assert chosen(X, y) == {0, 1, 2, 3}
    assert chosen(X, y, max_features=2) == chosen(X, y, params={"size_penalty": 0.2}) == {0, 1}


def test_streams_its_stages_and_states_its_samples(monkeypatch):
    monkeypatch.setattr("subsetlab.methods.auto.boosting.stages.suits", lambda *_: False)
    result = finished(planted(21_000, noise=3), "auto", folds=0).answer
    assert set(result.selected) == DRIVERS
    assert (result.history.phases[0], result.history.phases[-1]) == ("rank", "choose")
    assert "shrink" in result.history.phases
    assert [chart.chosen for chart in result.history.charts] == [3]
    assert all(any(rows in notice for notice in result.notices) for rows in ("20,000", "3,000"))


def test_the_answer_tops_the_fitness_curve_and_the_size_chart_after_the_residual_test():
    values = np.random.default_rng(0).normal(size=(1000, 7))
    frame = pd.DataFrame(values[:, :6]).add_prefix("x").assign(y=values @ [1, 1, 0.05, 0, 0, 0, 0.1])
    result = finished(Dataset(frame, "y"), "auto", folds=0).answer
    history, [chart] = result.history, result.history.charts
    assert "grow" in history.phases
    assert history.subset(history.mean_fitness.argmax()) == list(result.selected)
    assert chart.chosen == chart.values[np.argmax(chart.scores)] == len(result.selected)
    assert result.evaluations == len(history) - 1


def test_its_own_model_scores_the_answer_and_a_subset_picked_by_hand(dataset, monkeypatch):
    monkeypatch.setitem(SCORERS, "rough-set", replace(SCORERS["rough-set"], build=None))
    run = finished(dataset, "auto", folds=2, evidence=False, scorer="rough-set")
    answer = run.answer
    assert score_name(run) == "accuracy"
    assert answer.search_score == pytest.approx(answer.scores.subset, abs=0.06)
    indices = np.flatnonzero(np.isin(dataset.features, answer.selected))
    assert Search(dataset, run.plan).score_of(indices, TaskRunner()) == pytest.approx(answer.search_score)
    assert run.pick(["noise_0"], CancellationToken()).search_score < 0.6


def test_the_scorers_settings_do_not_apply():
    settings = make_plan("auto").settings
    applying = {key for key, each in parameters_of("auto").items() if each.applies(settings)}
    assert applying >= {"metric", "size_penalty", "search_rows"}
    assert not applying & {"scorer", "neighbours", "inner_folds"}


def test_a_run_cut_short_still_has_the_drivers(dataset):
    history = finished(dataset, "auto", folds=0).answer.history
    assert all(set(history.subset(step)) >= DRIVERS for step in range(len(history)))


def test_returns_exactly_the_drivers_of_churn(shared):
    dataset = read_table(shared / "cases" / "churn.csv", "churn")
    for seed in range(10):
        selected = finished(dataset, "auto", folds=0, seed=seed).answer.selected
        assert selected == ("tenure_months", "monthly_fee", "support_calls", "contract")


def test_four_rows_are_enough():
    assert finished(planted().iloc[:4].assign(**{"class": list("abab")}), "auto", folds=0).answer.selected


NUMBERS = {
    "skewed": lambda a, b, noise: np.exp(a + b + noise),
    "counts": lambda a, b, noise: np.floor(np.exp(0.6 * (a + b + noise) + 1)),
    "many zeros": lambda a, b, noise: np.where(a + b > 1.5, np.exp(5 + noise), 0),
    "wild values": lambda a, b, noise: np.append([1e6, -1e5, 3e4], (a + b + noise)[3:]),
    "product": lambda a, b, noise: a * b + noise,
    "exact": lambda a, b, noise: a + b,
}


@pytest.mark.parametrize("kind", NUMBERS)
def test_finds_the_drivers_of_an_awkward_number(kind):
    values = np.random.default_rng(0).normal(size=(400, 41))
    frame = pd.DataFrame(values[:, :40]).add_prefix("x").assign(y=NUMBERS[kind](*values.T[:2], values[:, 40] / 3))
    dataset = Dataset(frame, "y", options=Options(task="number"))
    assert set(finished(dataset, "auto", folds=0).answer.selected) == {"x0", "x1"}


def test_keeps_a_small_effect_on_a_number_that_is_otherwise_well_explained():
    values = np.random.default_rng(0).normal(size=(1000, 7))
    frame = pd.DataFrame(values[:, :6]).add_prefix("x").assign(y=values @ [1, 1, 0.05, 0, 0, 0, 0.1])
    assert set(finished(Dataset(frame, "y"), "auto", folds=0).answer.selected) == {"x0", "x1", "x2"}
