"""The forest: its splits against a slow twin, and what its callers rely on."""

from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_digits
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from subsetlab import Dataset
from subsetlab.kernels.forest import bin_columns, grow_trees
from subsetlab.kernels.rng import below, uniform
from subsetlab.models.base import ModelOptions
from subsetlab.models.forest import DecisionTree, RandomForest
from subsetlab.models.trees import Forest
from subsetlab.tasks import TaskRunner
from tables import awkward, planted, prepared, weighted


def seeded():
    return np.random.default_rng(0)


@numba.njit
def first_bootstrap(state, classes, draws):
    for _ in range(classes):
        uniform(state)
    for _ in range(len(draws)):
        draws[below(state, len(draws))] += 1


def slow_tree(values, weights, depth):
    """The Gini gain of a tree on one column, and each row's class shares. `weights` is [row, class]."""

    def purity(rows):
        totals = weights[rows].sum(axis=0)
        return (totals**2).sum() / totals.sum()

    cuts = np.unique(values)[:-1]
    if depth == 0 or len(cuts) == 0 or np.count_nonzero(weights.sum(axis=0)) == 1:
        return 0.0, np.tile(weights.sum(axis=0) / weights.sum(), (len(values), 1))
    left = values <= max(cuts, key=lambda cut: purity(values <= cut) + purity(values > cut))
    gain, shares = purity(left) + purity(~left) - purity(left | ~left), np.empty(weights.shape)
    for side in (left, ~left):
        more, shares[side] = slow_tree(values[side], weights[side], depth - 1)
        gain += more
    return gain, shares


@given(seed=st.integers(0, 999), classes=st.integers(2, 4), depth=st.sampled_from([1, 2, 99]))
def test_a_tree_equals_its_twin(seed, classes, depth):
    random = np.random.default_rng(seed)
    bins, labels = random.choice(random.choice(256, 25), (3, 120)).astype(np.uint8), random.integers(0, classes, 120)
    weights, state, draws = random.uniform(1, 3, classes), np.array([seed], np.uint64), np.zeros(120, np.int64)
    first_bootstrap(state.copy(), classes, draws)
    votes, gains, only_second = np.zeros((1, 120, classes)), np.zeros(3), np.array([[False, True, False]])
    grow_trees(
        bins, np.zeros(3, bool), labels, np.zeros(0), weights, labels[:0], only_second, True, depth,
        np.ones(1, np.int64), state, bins, votes, np.zeros((1, 0, classes)), gains, np.zeros((0, 0, 0), np.float32),
    )  # fmt: skip
    drawn = draws > 0
    gain, shares = slow_tree(bins[1, drawn], (np.diag(weights)[labels] * draws[:, None])[drawn], depth)
    assert gains == pytest.approx([0, gain, 0])
    np.testing.assert_allclose(votes[0, drawn], shares)


def test_a_tree_for_a_number_equals_scikit_learns():
    random = seeded()
    frame = pd.DataFrame(random.integers(0, 30, (300, 3)) / 2).add_prefix("x")
    data = prepared(Dataset(frame.assign(y=frame["x0"] * frame["x1"] + random.normal(size=300)), "y"))
    ours = DecisionTree(data, ModelOptions(seeded(), TaskRunner())).predict(data)
    twin = DecisionTreeRegressor(min_samples_split=5).fit(data.values.T, data.target.values)
    np.testing.assert_allclose(ours, twin.predict(data.values.T), atol=1e-6)


def test_a_single_tree_agrees_with_scikit_learn():
    data = prepared(Dataset(planted(1000).select_dtypes("number").assign(kind=planted(1000)["class"]), "kind"))
    training, test = data.take(np.arange(250)), data.take(np.arange(250, 1000))
    forest = Forest.of(training, TaskRunner(), np.hstack([training.values, test.values]))
    ours = forest.single_tree(seeded(), TaskRunner()).argmax(axis=1)
    np.testing.assert_array_equal(ours[:250], training.labels)
    twin = DecisionTreeClassifier(random_state=0).fit(training.values.T, training.labels)
    assert (ours[250:] == twin.predict(test.values.T)).mean() > 0.88


def test_each_tree_keeps_to_its_own_columns():
    data = prepared(Dataset(planted(), "class"))
    forest = Forest.of(data.take(np.arange(300)), TaskRunner(), data.values[:, 300:])
    allowed = seeded().random((50, len(data.values))) < 0.5
    allowed[:, 2] = allowed[0] = False
    grown = forest.grow(seeded(), TaskRunner(), allowed)
    assert (grown.importance > 0).tolist() == allowed.any(axis=0).tolist()
    np.testing.assert_allclose(grown.probabilities.sum(axis=1), 1)
    forest.query_bins[2] = 0
    np.testing.assert_array_equal(forest.grow(seeded(), TaskRunner(), allowed).probabilities, grown.probabilities)


def test_shadows_keep_their_values_and_lose_their_meaning():
    forest = Forest.of(prepared(Dataset(planted(), "class")), TaskRunner())
    wider = forest.with_shadows(np.array([2]), seeded().permuted(forest.bins[[2]], axis=1))
    np.testing.assert_array_equal(wider.bins[:-1], forest.bins)
    assert sorted(wider.bins[-1]) == sorted(forest.bins[2])
    importance = wider.grow(seeded(), TaskRunner(), depth=5).importance
    assert importance[2] > 5 * importance[-1]


def test_threads_change_nothing():
    data = prepared(Dataset(awkward(3000), "class"))
    with ThreadPoolExecutor(2) as pool:
        alone, shared = (
            Forest.of(weighted(data, True), runner, data.values).pruned(seeded(), runner).outputs
            for runner in (TaskRunner(), TaskRunner(pool=pool))
        )
    np.testing.assert_array_equal(alone, shared)


def many_categories():
    random = seeded()
    frame = pd.DataFrame(random.normal(size=(1500, 20))).add_prefix("noise_")
    town, street = random.integers(0, 40, (2, 1500))
    frame = frame.assign(street=[f"s{each:02}" for each in street], town=[f"t{each:02}" for each in town])
    return prepared(Dataset(frame.assign(**{"class": (town % 2 == 0) ^ (random.random(1500) < 0.1)}), "class"))


def test_categories_are_split_by_what_they_predict_and_not_by_their_names():
    data = many_categories()
    training, test = data.take(np.arange(600)), data.take(np.arange(600, 1500))
    assert (
        RandomForest(training, ModelOptions(seeded(), TaskRunner())).predict(test).argmax(axis=1) == test.labels
    ).mean() > 0.87


def test_many_categories_do_not_make_noise_important():
    importance = Forest.of(many_categories(), TaskRunner()).grow(seeded(), TaskRunner()).importance
    assert importance[-1] > 10 * importance[:-2].max()
    assert importance[-2] < importance[:-2].max()


@pytest.mark.parametrize("most", [16, 256])
@pytest.mark.parametrize("distinct", [1, 2, 15, 255, 256, 5000])
def test_bins_keep_order_and_as_many_values_as_fit(distinct, most):
    values = np.concatenate([np.arange(distinct), np.zeros(3000), [np.nan]]).astype(np.float32)[None]
    bins, query_bins = np.empty((2, *values.shape), np.uint8)
    bin_columns(np.sort(values), np.array([most]), values, bins, values, query_bins)
    np.testing.assert_array_equal(bins, query_bins)
    assert bins[0, -1] == 0 < bins[0, :-1].min()
    assert (np.diff(bins[0, :distinct].astype(int)) >= 0).all()
    assert min(distinct, most - 2) <= len(set(bins[0, :-1])) <= bins.max() < most


def test_the_forest_agrees_with_scikit_learn():
    X, y = load_digits(return_X_y=True)
    data = prepared(Dataset(pd.DataFrame(X).assign(digit=y), "digit"))
    training, test = data.take(np.arange(1000)), data.take(np.arange(1000, len(y)))
    ours = Forest.of(training, TaskRunner(), test.values).pruned(np.random.default_rng(0), TaskRunner(), 300).outputs
    twin = RandomForestClassifier(300, random_state=0).fit(training.values.T, training.labels)
    accuracy = (ours.argmax(axis=1) == test.labels).mean()
    assert accuracy == pytest.approx(twin.score(test.values.T, test.labels), abs=0.01)
    assert np.abs(ours - twin.predict_proba(test.values.T)).mean() < 0.015
    importance = Forest.of(training, TaskRunner()).grow(np.random.default_rng(0), TaskRunner()).importance
    assert np.corrcoef(importance, twin.feature_importances_)[0, 1] > 0.98
