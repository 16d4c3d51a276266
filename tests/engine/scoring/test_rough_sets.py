"""The neighbourhood rough-set measures and the whale optimiser."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from subsetlab import Dataset
from subsetlab.methods.papers.whale import inertia, optimise
from subsetlab.scoring.rough_set import Neighbourhoods, RoughSetScorer
from subsetlab.tasks import TaskRunner
from tables import as_prepared, awkward_rows, finished, planted, prepared

tables = st.builds(awkward_rows, st.integers(12, 90), st.integers(2, 5), st.integers(0, 999))
masks = st.lists(st.booleans(), min_size=6, max_size=6).map(np.array)
radii = st.sampled_from([0.05, 0.25, 0.5, 0.95])


def slow_counts(data, mask, radius):
    values, squares = data.in_unit_range().astype(float), np.zeros((len(data.labels),) * 2)
    for column in np.flatnonzero(mask):
        gaps = values[column][:, None] - values[column]
        squares += gaps != 0 if data.levels[column] else gaps**2
    near = np.sqrt(squares) <= radius + 1e-6
    return np.array([near[:, data.labels == label].sum(axis=1) for label in range(data.class_count)])


def slow_measures(data, mask, radius, tenths=8):
    counts, certain, entropy = slow_counts(data, mask, radius), 0, 0.0
    totals = counts.sum(axis=0)
    for label, own in enumerate(counts):
        lower = ((10 * own >= tenths * totals) & (data.labels == label)).sum()
        upper = (10 * own > (10 - tenths) * totals).sum()
        shares = (own / totals)[own > 0]
        certain += lower
        entropy -= np.log2(1 + (1 - lower / upper if upper else 1)) * (shares * np.log2(shares)).sum()
    return certain / len(totals), entropy


@given(tables, masks, radii, st.sampled_from([6, 8, 10]))
def test_the_measures_equal_their_twins_and_keep_their_bounds(data, mask, radius, tenths):
    neighbourhoods, rows = Neighbourhoods(data, radius, tenths / 10), len(data.labels)
    counts = neighbourhoods.class_counts(mask)
    np.testing.assert_array_equal(counts, slow_counts(data, mask, radius))
    dependency, entropy = neighbourhoods.measures(mask[None])[0]
    assert (dependency, entropy) == pytest.approx(slow_measures(data, mask, radius, tenths))
    assert 0 <= dependency <= 1
    assert 0 <= entropy <= rows * np.log2(rows)
    assert (entropy == 0) == ((counts > 0).sum(axis=0) == 1).all()


@pytest.mark.parametrize("shortfall", ["gap", "exact"])
@given(data=tables, mask=masks, radius=radii)
def test_the_fitness_equals_its_formula(shortfall, data, mask, radius):
    dependency, entropy = slow_measures(data, mask, radius)
    larger = [mask | flip for flip in np.eye(6, dtype=bool)[~mask]] if shortfall == "exact" else [mask | True]
    gain = max((entropy - slow_measures(data, each, radius)[1] for each in larger), default=0)
    missing = np.clip(gain / slow_measures(data, mask & False, radius)[1], 0, 1)
    scorer = RoughSetScorer(data, radius, {"certainty": 0.8, "shortfall": shortfall}, TaskRunner())
    assert scorer(mask[None])[0] == pytest.approx(0.6 * dependency + 0.3 * (1 - missing) + 0.1 * (1 - mask.sum() / 6))


def test_a_column_can_raise_the_entropy():
    """The paper says that it cannot."""
    random, rises = np.random.default_rng(0), 0
    for _ in range(200):
        data = as_prepared(random.random((2, 12)), np.arange(12) % 2)
        without, with_it = Neighbourhoods(data, 0.5, 0.8).measures(np.array([[True, False], [True, True]]))[:, 1]
        rises += with_it > without + 1e-9
    assert rises > 0


def test_the_answer_is_a_reduct():
    dataset = Dataset(planted(150), "class")
    result = finished(dataset, "whale-rough-set", "published", radius=0.3, tolerance=0, folds=0).answer
    data, mask = prepared(dataset), np.isin(dataset.features, result.selected)
    enough = slow_measures(data, mask | True, 0.3)[1] + 1e-6
    assert slow_measures(data, mask, 0.3)[1] <= enough
    assert all(slow_measures(data, mask & ~flip, 0.3)[1] > enough for flip in np.eye(len(mask), dtype=bool)[mask])
    assert result.history.traces["Entropy"][-1] == pytest.approx(slow_measures(data, mask, 0.3)[1])
    assert (np.diff(result.history.traces["Rough-set fitness"][:-1]) >= 0).all()


def test_the_radius_is_chosen_by_its_sweep(dataset):
    (sweep,) = finished(dataset, "whale-rough-set", folds=0).history.charts
    assert sweep.values == pytest.approx(np.arange(0.05, 1, 0.1))
    assert sweep.scores[sweep.values.index(sweep.chosen)] == max(sweep.scores)
    assert finished(dataset, "whale-rough-set", radius=0.2, folds=0).history.charts == ()


def test_a_class_missing_from_the_rows_adds_nothing():
    data = awkward_rows(40, 3, 0)
    both = (
        Neighbourhoods(each, 0.3, 0.8).measures(np.ones((1, 6), bool))
        for each in (data, replace(data, target=replace(data.target, stratum_names=tuple("abcd"))))
    )
    np.testing.assert_allclose(*both)


FUNCTIONS = {
    "sphere": (100, lambda x: (x**2).sum(axis=1)),
    "rastrigin": (5.12, lambda x: (x**2 - 10 * np.cos(2 * np.pi * x) + 10).sum(axis=1)),
    "ackley": (
        32,
        lambda x: (
            20 + np.e - 20 * np.exp(-0.2 * np.sqrt((x**2).mean(axis=1))) - np.exp(np.cos(2 * np.pi * x).mean(axis=1))
        ),
    ),
    "griewank": (600, lambda x: 1 + (x**2).sum(axis=1) / 4000 - np.cos(x / np.sqrt(np.arange(1, 11))).prod(axis=1)),
}


def lowest(name, shift, adaptive):
    """What the whales reach, and what as many random points do, as medians of five runs."""
    bound, function = FUNCTIONS[name]

    def cost(positions):
        return function(bound * (positions - shift * np.linspace(-1, 1, 10)))

    settings, found = {"population": 30, "adaptive": adaptive}, []
    for random in map(np.random.default_rng, range(5)):
        *_, (leader, _) = optimise(lambda positions: -cost(positions), 10, np.arange(1, 201) / 200, settings, random)
        found.append((cost(leader[None])[0], cost(random.uniform(-1, 1, (6000, 10))).min()))
    return np.median(found, axis=0)


@pytest.mark.parametrize("name", FUNCTIONS)
@pytest.mark.parametrize("adaptive", [False, True])
@pytest.mark.parametrize("shift", [0, 0.5])
def test_whales_beat_random_points_on_centred_and_shifted_functions(name, adaptive, shift):
    whales, random = lowest(name, shift, adaptive)
    assert whales < 0.8 * random


@pytest.mark.parametrize("name", FUNCTIONS)
def test_inertia_flatters_on_centred_functions(name):
    assert lowest(name, 0, adaptive=True)[0] < 1e-6
    assert lowest(name, 0.5, adaptive=True)[0] > 0.1


def test_inertia_holds_then_falls():
    random = np.random.default_rng(0)
    assert [inertia(done, random) for done in (0, 1 / 3, 2 / 3, 1)] == pytest.approx([1, 1, 0.75, 0])
