"""The kernels of the linguistic rules, against slow and obvious twins."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import log_softmax

from subsetlab import Dataset
from subsetlab.kernels.rule_constants import RIDGE
from subsetlab.kernels.rule_search import Gradients, beam_search
from subsetlab.kernels.rule_terms import BLANK, CutLoss, fire, quantile_cuts, tune_cut
from subsetlab.kernels.rule_weights import AdditiveModel, refit
from subsetlab.rules.linguistic.encoding import Encoder
from subsetlab.rules.linguistic.stagewise import class_gradients
from subsetlab.tasks import CancellationToken
from tables import awkward

NO_RULES, ANYWHERE = np.empty((0, 3, 2), np.int64), (-np.inf, np.inf)


def search_space(frame):
    dataset = Dataset(frame, "class")
    return Encoder(dataset, dataset.sample, CancellationToken()).space, dataset.sample.labels


def masks_of(space, column):
    return space.masks[space.starts[column] : space.starts[column + 1]].tolist()


def slow_degrees(space, column, mask):
    values = space.values[column]
    blank = np.isnan(values)
    if mask == BLANK:
        return blank.astype(float)
    accepted = [bit for bit in range(62) if mask >> bit & 1]
    if space.nominal[column]:
        degrees = np.isin(values, accepted).astype(float)
    else:
        cuts = space.cuts[column, : space.cut_counts[column]]
        rises = [np.interp(values, [at - half_width, at + half_width], [0, 1]) for at, half_width in cuts]
        rises = [np.ones(len(values)), *rises, np.zeros(len(values))]
        degrees = np.minimum(rises[accepted[0]], 1 - rises[accepted[-1] + 1])
    return np.where(blank, degrees[~blank].mean(), degrees)


def slow_firing(space, rule):
    return np.prod([slow_degrees(space, column, mask) for column, mask in rule if column >= 0], axis=0)


def untrained(labels, firing, consequents, weights):
    count, classes = len(consequents), labels.max() + 1
    return AdditiveModel(
        rules=np.full((count, 3, 2), -1),
        consequents=np.array(consequents, np.int64),
        strengths=np.zeros(count),
        saliencies=np.zeros(count),
        firing=np.array(firing, np.float32).reshape(count, len(labels)),
        intercepts=np.zeros(classes),
        probabilities=np.full((classes, len(labels)), 1 / classes, np.float32),
        one_hot=(labels == np.arange(classes)[:, None]).astype(np.float32),
        weights=weights.astype(np.float32),
    )


@given(st.lists(st.one_of(st.integers(-3, 3), st.floats(-1e15, 1e15), st.just(np.nan)), min_size=1, max_size=40))
def test_cuts_rise_and_have_width_whatever_the_values(values):
    ordered, cuts = np.sort(np.array([values], float)), np.zeros((1, 4, 2))
    counts, whole = np.zeros(1, np.int64), np.zeros(1, bool)
    quantile_cuts(ordered, np.zeros(1, bool), cuts, counts, whole)
    filled, (at, half_width) = ordered[~np.isnan(ordered)], cuts[0, : counts[0]].T
    assert (np.diff(at) > 0).all()
    assert (half_width > 0).all()
    assert counts[0] < max(len(np.unique(filled)), 1)
    assert whole[0] == (filled == np.floor(filled)).all()


@pytest.mark.parametrize("scale", [1e-6, 1, 1e7])
def test_cuts_are_round_and_near_the_quantiles(scale):
    values = np.random.default_rng(0).uniform(0, 100, 2000)
    space, _ = search_space(pd.DataFrame({"x": values * scale, "class": values > 50}))
    cuts = space.cuts[0] / scale
    np.testing.assert_allclose(cuts[:, 0], [16, 39, 61, 84], atol=4)
    np.testing.assert_allclose(cuts, 5 * np.round(cuts / 5))


def test_a_column_that_is_mostly_zero_still_has_terms_among_the_rest():
    values = np.concatenate([np.zeros(900), np.linspace(1, 50, 100)])
    space, _ = search_space(pd.DataFrame({"x": values, "class": np.arange(1000) % 2}))
    assert space.cut_counts[0] >= 2


def test_degrees_and_firing():
    space, labels = search_space(awkward())
    expected = [slow_degrees(space, column, mask) for column in range(5) for mask in masks_of(space, column)]
    np.testing.assert_allclose(space.degrees.T, expected, atol=1e-6)
    rule = np.array([[0, 0b00110], [1, 0b101], [3, 0b11000]])
    firing, covered = np.empty((2, len(labels)), np.float32)
    fire(space, rule, -1, -1, firing, covered)
    np.testing.assert_allclose(firing, slow_firing(space, rule), atol=1e-6)
    np.testing.assert_array_equal(covered, np.min([slow_degrees(space, *each) for each in rule], axis=0) > 0.5)


def test_refitting_reaches_the_optimum_of_a_general_solver():
    random = np.random.default_rng(0)
    labels, consequents, weights = random.integers(0, 3, 150), [0, 1, 2, 2, 0], random.uniform(0.5, 2, 150)
    firing = np.clip(
        random.random((5, 150)) + [[0.4], [0.3], [0.5], [0.2], [-0.4]] * (labels == np.c_[consequents]), 0, 1
    )

    def log_probabilities(intercepts, strengths):
        return log_softmax(intercepts[:, None] + np.eye(3)[consequents].T @ (strengths[:, None] * firing), axis=0)

    def loss(point):
        return RIDGE / 2 * point[3:] @ point[3:] - weights @ log_probabilities(point[:3], point[3:])[labels, range(150)]

    best = minimize(loss, np.zeros(8), bounds=[(None, None)] * 3 + [(0, None)] * 5).x
    model = untrained(labels, firing, consequents, weights)
    refit(model, 5, -1, 40)
    assert model.strengths[4] == 0
    np.testing.assert_allclose(model.strengths, best[3:], atol=2e-3)
    np.testing.assert_allclose(
        model.probabilities, np.exp(log_probabilities(model.intercepts, model.strengths)), atol=1e-4
    )


@pytest.mark.parametrize("seed", range(3))
def test_a_wide_beam_finds_what_trying_every_rule_finds(seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"a": random.normal(size=203), "b": random.integers(0, 3, 203)})
    frame["c"] = random.choice(["on", "off"], 203)
    frame["class"] = ((frame["a"] > -0.5) & (frame["b"] > 0) & (frame["c"] == "on")) ^ (random.random(203) < 0.05)
    space, labels = search_space(frame)
    space.gain_discount[:] = 1
    errors = labels - labels.mean()

    def gain(rule):
        firing = slow_firing(space, rule)
        plain = max(errors @ firing, 0) ** 2 / (2 * (0.25 * len(firing) * firing.var() + RIDGE))
        return plain**2 / (plain + 0.3 * (sum(column >= 0 for column, _ in rule) - 1) + 1e-9)

    conditions = [[(column, mask) for mask in masks_of(space, column)] for column in range(3)]
    every = [rule for size in (1, 2, 3) for some in combinations(conditions, size) for rule in product(*some)]
    found, gains = np.empty((6, 8, 3, 2), np.int64), np.empty((6, 8))
    beam_search(space, class_gradients(untrained(labels, [], [], np.ones(203)), 1), NO_RULES, found, gains)
    np.testing.assert_allclose(gains[gains > 0], [gain(rule) for rule in found[gains > 0]], rtol=1e-3, atol=1e-4)
    assert gains.max() == pytest.approx(max(map(gain, every)), rel=1e-3)


@pytest.mark.parametrize(("min_gain", "moves"), [(4.0, True), (1e6, False)])
def test_a_cut_moves_towards_a_sharp_threshold_only_if_that_pays(min_gain, moves):
    values = np.random.default_rng(0).uniform(0, 100, 500)
    space, labels = search_space(pd.DataFrame({"x": values, "class": values > 70}))
    slopes = np.where(labels, 5, -5).astype(np.float32)

    def errors():
        return 1 / (1 + np.exp(slopes * (slow_degrees(space, 0, 0b11000) - 0.5)))

    before, cut = errors(), space.cuts[0, 2].copy()
    loss = CutLoss(
        False, before.astype(np.float32), slopes, np.ones(500, np.float32), np.empty((500, 0), np.float32), ANYWHERE
    )
    assert tune_cut(space, 0, 2, loss, min_gain) == moves
    assert (np.log((1 - errors()) / (1 - before)).sum() > min_gain) == moves
    assert space.cuts[0, 2] == pytest.approx([70, 0] if moves else cut, abs=3)


def least_squares_problem(seed):
    """With two rules fitted already: the space, an orthonormal basis with their firings, and the residuals."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"a": random.uniform(0, 100, 203), "b": random.integers(0, 3, 203)})
    frame["c"] = random.choice(list("pqrs"), 203)
    target = 4.0 * (frame["a"] > 70) - 3 * frame["c"].isin(["p", "r"]) * frame["b"] + random.normal(size=203)
    space, _ = search_space(frame.assign(**{"class": target > 0}))
    fitted = [slow_degrees(space, 0, 0b11000), slow_degrees(space, 1, 0b110)]
    basis = np.linalg.qr(np.column_stack([np.ones(203), *fitted]))[0]
    return space, basis, target.to_numpy() - basis @ (basis.T @ target)


@pytest.mark.parametrize("seed", range(2))
def test_gains_for_a_number_are_those_of_refitting_every_rule(seed):
    space, basis, residuals = least_squares_problem(seed)
    space.gain_discount[:] = 1

    def gain(rule):
        firing = slow_firing(space, rule)
        own = firing - basis @ (basis.T @ firing)
        plain = (residuals @ own) ** 2 / (2 * (own @ own + RIDGE))
        return plain - 0.3 * sum(int(mask).bit_count() - 1 for column, mask in rule if column == 2)

    singles = [[(column, mask)] for column in (0, 1) for mask in masks_of(space, column)]
    singles += [[(2, mask)] for mask in range(1, 15)]
    ones, found, gains = np.ones(203, np.float32), np.empty((1, 3, 3, 2), np.int64), np.empty((1, 3))
    gradients = Gradients(
        np.arange(203), residuals.astype(np.float32), ones, basis[:, 1:].astype(np.float32, "C"), True, 6
    )
    beam_search(space, gradients, NO_RULES, found, gains)
    np.testing.assert_allclose(gains[0], [gain(rule) for rule in found[0]], rtol=1e-3)
    assert gains.max() == pytest.approx(max(map(gain, singles)), rel=1e-3)


def test_a_cut_sharpens_at_a_step_in_a_number_if_it_may_reach_it():
    space, basis, residuals = least_squares_problem(0)
    before, slopes = slow_degrees(space, 0, 0b11000), np.full(203, 4, np.float32)
    loss = CutLoss(True, residuals.astype(np.float32), slopes, slopes, basis.astype(np.float32, "C"), ANYWHERE)
    start = space.cuts[0, 2].copy()
    assert not tune_cut(space, 0, 2, loss._replace(extent=(0.0, 50.0)), 3.0)
    assert tune_cut(space, 0, 2, loss, 3.0)
    left = residuals - slopes * (slow_degrees(space, 0, 0b11000) - before)
    left -= basis @ (basis.T @ left)
    assert (residuals @ residuals - left @ left) / 2 > 3
    at, half_width = space.cuts[0, 2]
    assert abs(at - 70) < half_width < start[1]
