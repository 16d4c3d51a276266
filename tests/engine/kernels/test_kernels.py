"""The kernels that are not scorers."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_selection import f_classif

import twins
from subsetlab import Dataset
from subsetlab.data.scaling import Scaling
from subsetlab.evaluation.importance import fisher_scores, screen
from subsetlab.kernels.cmeans import cmeans_round
from subsetlab.kernels.moves import move_particles, redraw_bits
from subsetlab.kernels.rng import new_state
from subsetlab.kernels.subsets import constrain, rate
from subsetlab.rules.clusters.cmeans import cmeans
from subsetlab.tasks import CancellationToken, TaskRunner
from tables import awkward, planted, prepared


def state():
    return new_state(np.random.default_rng(0))


def test_scaling_is_learned_from_training_rows():
    frame = awkward()
    frame.loc[90:, "kind"] = "0 unseen"
    sample = Dataset(frame, "class").sample
    scaled = Scaling(sample.take(np.arange(60))).apply(sample)
    for index, name in [(0, "smooth"), (3, "large")]:
        expected = (frame[name] - frame[name][:60].mean()) / frame[name][:60].std(ddof=0)
        np.testing.assert_allclose(scaled.values[index], expected, atol=1e-5)
    np.testing.assert_array_equal(scaled.values[1], frame["kind"].map({"a": 0, "b": 1, "c": 2, "d": 3}).astype(float))
    assert scaled.levels.tolist() == [0, 4, 0, 0, 2]


@pytest.mark.parametrize("size", [1e-200, 1e200])
def test_scaling_survives_extreme_units(size):
    frame = planted(50)
    extreme = prepared(Dataset(frame.assign(height=frame["height"] * size), "class"))
    np.testing.assert_allclose(extreme.values, prepared(Dataset(frame, "class")).values, atol=1e-5)


@given(seed=st.integers(0, 999), clusters=st.integers(1, 4))
def test_a_cmeans_round_equals_its_twin(seed, clusters):
    random = np.random.default_rng(seed)
    points, centres = random.normal(size=(3, 30)), random.normal(size=(clusters, 3))
    expected_memberships, expected_centres = twins.cmeans_round(points, centres)
    expected_movement = np.linalg.norm(expected_centres - centres, axis=1).sum()
    memberships = np.empty((clusters, 30))
    assert cmeans_round(points, centres, memberships) == pytest.approx(expected_movement)
    np.testing.assert_allclose(memberships, expected_memberships)
    np.testing.assert_allclose(centres, expected_centres)


def test_cmeans_finds_blobs_and_makes_no_more_clusters_than_distinct_points():
    random = np.random.default_rng(0)
    blob = np.arange(60) % 2
    found = cmeans(random.normal(10 * blob, 1, (2, 60)), 2, random, CancellationToken()).argmax(axis=0)
    assert (found == blob).all() or (found != blob).all()
    assert cmeans(np.array([[1.0, 1, 2, 2]]), 3, random, CancellationToken()).shape == (2, 4)


@given(seed=st.integers(0, 999), width=st.integers(1, 40), spare=st.integers(0, 40))
def test_constrain_changes_no_more_than_it_must(seed, width, spare):
    random = np.random.default_rng(seed)
    before, required = random.random((8, width)) < random.random((8, 1)), random.random(width) < 0.15
    limit = max(int(required.sum()) + spare, 1)
    masks, sizes, keys = before.copy(), np.empty(8, np.int64), np.empty((8, -(-width // 8)), np.uint8)
    constrain(masks, required, limit, state(), sizes, keys)
    wanted = before | required
    assert sizes.tolist() == masks.sum(axis=1).tolist() == np.clip(wanted.sum(axis=1), 1, limit).tolist()
    assert masks[:, required].all()
    assert not (masks & ~wanted)[wanted.any(axis=1)].any()
    np.testing.assert_array_equal(keys, np.packbits(masks, axis=1, bitorder="little"))


def test_ties_go_to_the_smaller_subset():
    scores, sizes, fitness = np.array([0.9, 0.9, 0.8]), np.array([3, 2, 1]), np.empty(3)
    assert rate(scores, sizes, 0.0, fitness) == (1, pytest.approx(scores.mean()))
    assert rate(scores, sizes, 0.2, fitness)[0] == 2
    assert fitness == pytest.approx([0.3, 0.5, 0.6])


def test_the_memory_move_has_the_papers_distribution():
    start, shares = np.arange(10) < 4, np.array([0, 0.4, 0.6, 1, 0, 0.1, 0.3, 0.5, 0.7, 1])
    masks, expected = np.tile(start, (20_000, 1)), np.tile(start, (20_000, 1))
    redraw_bits(masks, shares, 0.75, 2.0, 1.0, state())
    random = np.random.default_rng(0)
    for mask in expected:
        u = random.normal(0, 2)
        pool = np.flatnonzero(mask if u < 0 else ~mask)
        for column in random.permutation(pool)[: round(len(pool) * abs(np.tanh(u)))]:
            mask[column] = random.random() < np.clip(shares[column], 0.25, 0.75)
    np.testing.assert_allclose(masks.mean(axis=0), expected.mean(axis=0), atol=0.015)
    assert not ((masks & ~start).any(axis=1) & (start & ~masks).any(axis=1)).any()


def test_the_swarm_move_has_the_papers_distribution():
    masks, own = np.tile([False, False, True, True], (20_000, 1)), np.tile([True, False, False, True], (20_000, 1))
    best, velocity = np.array([True, False, True, True]), np.tile([0.0, -1, 0, 9], (20_000, 1))
    draws = np.random.default_rng(0).random((2, *masks.shape))
    expected = np.clip(velocity + 2 * draws[0] * (1.0 * own - masks) + 2 * draws[1] * (1.0 * best - masks), -6, 6)
    move_particles(masks, np.zeros(20_000), velocity, own, np.ones(20_000), best, 6.0, state())
    np.testing.assert_allclose(velocity.mean(axis=0), expected.mean(axis=0), atol=0.03)
    np.testing.assert_allclose(masks.mean(axis=0), (1 / (1 + np.exp(-expected))).mean(axis=0), atol=0.015)


def test_fisher_scores_follow_the_formula():
    frame = awkward().dropna()
    scores = fisher_scores(prepared(Dataset(frame, "class")))
    ratios = f_classif(frame[["smooth", "tied"]], frame["class"])[0] * 2 / (len(frame) - 3)
    assert scores[[0, 2]] == pytest.approx(ratios, rel=1e-4)
    indicators = pd.get_dummies(frame["kind"]).astype(float)
    class_means = indicators.groupby(frame["class"]).transform("mean")
    between, within = (
        ((class_means - indicators.mean()) ** 2).sum().sum(),
        ((indicators - class_means) ** 2).sum().sum(),
    )
    assert scores[1] == pytest.approx(between / within)


@pytest.mark.parametrize("ranker", ["fisher", "forest"])
def test_screening_keeps_the_drivers_and_the_required(ranker):
    dataset = Dataset(planted(noise=300), "class")
    required = np.array([name == "noise_9" for name in dataset.features])
    kept = screen(prepared(dataset), required, 3, ranker, np.random.default_rng(0), TaskRunner())
    assert {dataset.features[index] for index in kept} == {"height", "weight", "colour", "noise_9"}
