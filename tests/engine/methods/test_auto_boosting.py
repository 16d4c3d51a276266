"""The route of `auto` for tall tables, on generated tables whose right answer is known."""

from itertools import count

import numpy as np
import pandas as pd
import pytest

from subsetlab import Dataset, FeatureSelector
from subsetlab.methods.auto.boosting.residual_test import worth_keeping
from subsetlab.roles import Role
from subsetlab.runs.plan import make_plan
from subsetlab.runs.run import Run, State
from subsetlab.tasks import CancellationToken
from tables import DRIVERS, awkward, finished, planted, priced, with_wild_cells

both_kinds = pytest.mark.parametrize("numeric", [False, True])


def chosen(X, y, groups=None, **settings):
    selector = FeatureSelector("auto", **settings).fit(X, y, groups)
    assert "shrink" not in selector.history_.phases
    return set(np.flatnonzero(selector.support_).tolist())


def outcome(pull, numeric, random):
    return pull + random.normal(size=len(pull)) if numeric else 1 * (pull + random.logistic(size=len(pull)) > 1)


@both_kinds
def test_more_rows_find_more_weak_drivers(numeric):
    random = np.random.default_rng(0)
    X = random.normal(size=(120_000, 25))
    y = outcome((0.025 if numeric else 0.05) * X[:, :15].sum(axis=1), numeric, random)
    assert len(chosen(X[:3000], y[:3000]) & set(range(15))) < 10
    assert chosen(X, y) == set(range(15))


@both_kinds
def test_finds_a_pair_that_acts_only_together_and_a_bend(numeric):
    random = np.random.default_rng(1)
    X = random.normal(size=(2000, 40))
    found = chosen(X, outcome(2 * np.sign(X[:, 3] * X[:, 7]) + np.abs(X[:, 20]), numeric, random))
    assert found >= {3, 7, 20}
    assert len(found) <= 4


@pytest.mark.parametrize("seed", range(5))
def test_splits_made_before_an_exclusive_or_is_found_earn_nothing(seed):
    random = np.random.default_rng(seed)
    X = random.normal(size=(2000, 40))
    assert chosen(X, outcome(2 * np.sign(X[:, 3] * X[:, 7]), True, random)) == {3, 7}


@both_kinds
def test_keeps_one_of_near_copies_and_no_noise_of_many_values(numeric):
    random = np.random.default_rng(2)
    X = random.normal(size=(3000, 8))
    X[:, 1], X[:, 2] = X[:, 0] + random.normal(0, 0.05, 3000), np.exp(X[:, 0])
    frame = planted(3000, noise=0)[[]].assign(**{f"x{n}": X[:, n] for n in range(8)})
    frame["code"] = [f"c{each}" for each in random.integers(0, 300, 3000)]
    found = chosen(frame, outcome(X[:, 0] + X[:, 5], numeric, random))
    assert len(found & {0, 1, 2}) == 1
    assert found - {0, 1, 2} == {5}


@pytest.mark.parametrize("seed", range(3))
def test_a_long_tail_brings_in_no_noise(seed):
    random = np.random.default_rng(seed)
    X = random.normal(size=(4000, 20))
    assert chosen(X, np.exp(X[:, 0] + 0.6 * X[:, 1] + 1.5 * random.normal(size=4000))) == {0, 1}


@pytest.mark.parametrize("seed", range(3))
def test_a_rare_flag_needs_more_than_one_rare_outcome(seed):
    random = np.random.default_rng(seed)
    X = np.column_stack([random.normal(size=3000), random.random((3000, 30)) < 0.002])
    y = outcome(X[:, 0] - 3, False, random)
    X[np.flatnonzero(y)[:10], 1] = 1
    assert chosen(X, y) == {0, 1}


@both_kinds
@pytest.mark.parametrize("seed", range(4))
def test_finds_an_effect_in_the_last_half_percent_of_a_column(numeric, seed):
    random = np.random.default_rng(seed)
    X = random.normal(size=(10_000, 10))
    assert {0, 1} <= chosen(X, outcome(X[:, 1] - 2 + 4 * (X[:, 0] < -2.6), numeric, random))


@pytest.mark.parametrize("seed", range(4))
def test_finds_one_rare_category_among_many(seed):
    random = np.random.default_rng(seed)
    codes = random.choice(30, 5000, p=[0.005] + [0.995 / 29] * 29)
    frame = pd.DataFrame(random.normal(size=(5000, 10))).add_prefix("x").assign(kind=[f"k{each}" for each in codes])
    assert {0, 10} <= chosen(frame, outcome(frame["x0"].to_numpy() + 3 * (codes == 0), True, random))


@pytest.mark.parametrize("seed", range(4))
def test_of_columns_with_the_same_ranks_the_first_is_named(seed):
    random = np.random.default_rng(seed)
    X = random.integers(0, 15, (2000, 6)).astype(float)
    X[:, 3], X[:, 4], X[:, 5] = X[:, 0] ** 2, 12 * X[:, 1], X[:, 1] + 1
    assert chosen(X, outcome(0.3 * X[:, 0] + 0.04 * X[:, 1], True, random)) - {2} == {0, 1}


def test_rare_flags_are_not_copies_of_each_other():
    random = np.random.default_rng(0)
    X = np.zeros((30_000, 8))
    X[np.arange(80), np.arange(80) // 10] = 1
    assert chosen(X, X.sum(axis=1) + random.normal(0, 0.01, len(X)).clip(0).round(2)) == set(range(8))


@both_kinds
def test_the_kernel_takes_over_where_only_it_finds_a_signal(numeric):
    random = np.random.default_rng(0)
    X = random.integers(0, 2, (1500, 12))
    y = outcome(8 * (X[:, 1] ^ X[:, 3] ^ X[:, 7]) - 3, numeric, random)
    assert FeatureSelector().fit(X, y).get_support(indices=True).tolist() == [1, 3, 7]
    assert len(chosen(X, random.permutation(y))) == 1


@pytest.mark.parametrize("seed", range(3))
def test_the_kernel_does_not_take_over_noise_with_a_rare_class(seed):
    random = np.random.default_rng(seed)
    assert len(chosen(random.normal(size=(700, 20)), 1 * (random.random(700) < 0.05))) <= 2


@pytest.mark.parametrize("seed", range(4))
def test_where_nothing_is_significant_the_likeliest_column_is_returned(seed):
    random = np.random.default_rng(seed)
    y, X = random.normal(size=1000), random.normal(size=(1000, 30))
    X -= np.outer(y, y @ X) / (y @ y)
    X[:, 9] += 0.085 * y
    assert chosen(X, y) == {9}


def test_each_of_three_classes_gets_its_marker():
    random = np.random.default_rng(3)
    X, y = random.normal(size=(2500, 10)), random.choice(3, 2500, p=[0.6, 0.36, 0.04])
    X[:, 2] += 2 * (y == 1)
    X[:, 6] += 2 * (y == 2)
    assert chosen(X, y) == {2, 6}


def test_columns_that_only_tell_the_groups_apart_are_not_drivers():
    random = np.random.default_rng(4)
    groups = np.repeat(np.arange(60), 40)
    X = np.column_stack([random.normal(size=2400), random.normal(size=(60, 15))[groups]])
    assert chosen(X, X[:, 0] + random.normal(size=60)[groups] + random.normal(size=2400), groups) == {0}


def test_a_weak_effect_counts_among_many_and_not_alone():
    noise = np.abs(np.random.default_rng(0).normal(size=30)).clip(max=1.8)
    assert worth_keeping(np.array([2.3, *np.linspace(1.5, 5, 15), *noise[:10]]))[0]
    assert not worth_keeping(np.array([2.3, 20, 30, *noise]))[0]


@pytest.mark.parametrize(("make", "target"), [(planted, "class"), (priced, "price")])
def test_the_answer_tops_its_curves_and_obeys_the_constraints(make, target):
    frame = with_wild_cells(make(900))
    result = finished(Dataset(frame, target), "auto", folds=0).answer
    history = result.history
    assert set(result.selected) == DRIVERS
    assert history.best_fitness[-1] == history.mean_fitness.max() > history.mean_fitness[-2]
    assert [chart.chosen for chart in history.charts] == [3]
    assert result.search_score > 0.8
    limited = finished(Dataset(frame, target, {"noise_0": Role.KEEP}), "auto", folds=0, max_features=2).answer
    assert set(limited.selected) - DRIVERS == {"noise_0"}
    assert len(limited.selected) == 2
    assert len(finished(Dataset(frame, target), "auto", folds=0, size_penalty=0.3).answer.selected) < 3


@pytest.mark.parametrize("budget", [1, 2, 5])
def test_a_budget_costs_only_the_curve(budget):
    result = finished(planted(900), "auto", folds=0, max_evaluations=budget).answer
    assert set(result.selected) == DRIVERS
    assert 0 < result.evaluations <= budget


def test_stops_at_any_checkpoint(monkeypatch):
    dataset, checkpoint = Dataset(planted(700, noise=1), "class"), CancellationToken.checkpoint
    for patience in (1, 10, 40, 80):
        run, calls = Run(dataset, make_plan(overrides={"folds": 0}), threads=1), count()

        def counting(token, run=run, calls=calls, patience=patience):
            if next(calls) == patience:
                run.token.stop()
            checkpoint(token)

        monkeypatch.setattr(CancellationToken, "checkpoint", counting)
        run.execute()
        assert run.state is State.STOPPED


def test_survives_constants_blanks_and_a_class_of_two():
    frame = awkward(700, classes=2).assign(rarely=[1.0, 2.0] + [np.nan] * 698, **{"class": ["a"] * 698 + ["b"] * 2})
    assert finished(Dataset(frame, "class", {"rarely": Role.INPUT}), "auto", folds=3, evidence=False).answer.selected
