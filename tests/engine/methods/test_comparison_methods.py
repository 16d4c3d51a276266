"""What each comparison method does beyond the contract: the searches' moves, and the filters' outcomes."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import binomtest

from subsetlab import Dataset, InputError
from subsetlab.kernels import moves
from subsetlab.methods.filters import boruta, fast, lasso
from subsetlab.methods.searches.cuckoo import levy_steps
from subsetlab.roles import Role
from subsetlab.tasks import CancellationToken
from tables import DRIVERS, finished, planted

POPULATIONS = ["random", "particle-swarm", "cuckoo", "grey-wolf", "genetic"]
RANKINGS = ["fisher", "info-gain", "relieff", "mrmr", "lasso"]


def state():
    return np.array([7], np.uint64)


def answer(data, method, preset=None, **settings):
    return finished(data, method, preset, folds=0, **settings).answer


def labelled(points, labels):
    return pd.DataFrame(points).add_prefix("x").assign(**{"class": labels})


def near_copies(groups=4, rows=400):
    """Column x(3g + i) is a near-copy of cause g, for i up to 2."""
    random = np.random.default_rng(0)
    causes = random.normal(size=(rows, groups))
    return labelled(causes.repeat(3, axis=1) + random.normal(0, 0.02, (rows, 3 * groups)), causes.sum(axis=1) > 0)


def exclusive_or():
    points = np.random.default_rng(0).normal(size=(400, 8))
    return labelled(points, points[:, 2] * points[:, 5] > 0)


def test_random_subsets_are_uniform_and_shares_are_column_means():
    masks, shares = np.zeros((8000, 3), bool), np.empty(3)
    moves.draw_subsets(masks, state())
    moves.column_frequencies(masks, shares)
    assert np.bincount(masks @ [1, 2, 4]) == pytest.approx([1000] * 8, abs=100)
    assert shares.tolist() == masks.mean(axis=0).tolist()


def test_a_particle_remembers_only_improvements():
    own, own_fitness = np.zeros((3, 2), bool), np.full(3, 0.5)
    masks, fitness = np.ones((3, 2), bool), np.array([0.4, 0.5, 0.6])
    moves.move_particles(masks, fitness, np.zeros((3, 2)), own, own_fitness, np.ones(2, bool), 6.0, state())
    assert (own[:, 0].tolist(), own_fitness.tolist()) == ([False, False, True], [0.5, 0.5, 0.6])


def test_cuckoos_keep_fitter_eggs_and_abandon_the_worst_nest():
    masks, eggs, nests = np.zeros((3, 5000), bool), np.full((3, 5000), 1.0), np.full((3, 5000), -2.0)
    nest_fitness = np.array([0.5, 0.7, 0.3])
    moves.lay_eggs(masks, np.array([0.6, 0.6, 0.1]), eggs, nests, nest_fitness, np.array([0.5]), 1, 6.0, state())
    assert nest_fitness.tolist() == [0.6, 0.7, -np.inf]
    assert (set(eggs[0]), set(eggs[1])) == ({1.5}, {-1.5})
    assert np.quantile(eggs[2], [0, 0.25, 1]) == pytest.approx([-6, -3, 6], abs=0.3)
    assert masks.mean(axis=1) == pytest.approx(expit([1.5, -1.5, 0]), abs=0.02)


def test_levy_steps_have_a_tail_of_power_one_and_a_half():
    lengths = np.abs(levy_steps(400_000, np.random.default_rng(0)))
    assert (lengths > 5).sum() / (lengths > 20).sum() == pytest.approx(4**1.5, rel=0.1)


def test_wolves_follow_the_three_fittest_distinct_subsets_by_emarys_formula():
    random = np.random.default_rng(0)
    kinds, before = random.random((4, 12)) < 0.5, np.array([0, 0, 1, 2] + [3] * 20_000)
    masks, leaders, leader_fitness = kinds[before], np.zeros((3, 12), bool), np.full(3, -np.inf)
    moves.move_wolves(masks, np.array([0.8, 0.9, 0.7, 0.1])[before], leaders, leader_fitness, 1.5, state())
    np.testing.assert_array_equal(leaders, kinds[[1, 0, 2]])
    a, c = random.uniform(-1.5, 1.5, (20_000, 3, 12)), random.uniform(0, 2, (20_000, 3, 12))
    positions = (leaders - a * np.abs(c * leaders - kinds[3])).mean(axis=1)
    assert masks[4:].mean(axis=0) == pytest.approx(expit(10 * (positions - 0.5)).mean(axis=0), abs=0.02)


@pytest.mark.parametrize(("tournament_size", "crossover", "mutation"), [(1, 1.0, 0.0), (3, 0.5, 0.0), (2, 0.0, 0.1)])
def test_breeding_selects_crosses_and_mutates_at_the_stated_rates(tournament_size, crossover, mutation):
    fitness = np.arange(8000) % 2 * 1.0
    masks = (fitness > 0)[:, None].repeat(40, axis=1)
    moves.breed(masks, fitness, np.empty_like(masks), tournament_size, crossover, mutation, state())
    fit_parents = 1 - 0.5**tournament_size
    assert masks[0].all()
    assert masks.mean() == pytest.approx(fit_parents * (1 - mutation) + (1 - fit_parents) * mutation, abs=0.02)
    if not mutation:
        mixed = masks.any(axis=1) & ~masks.all(axis=1)
        assert mixed.mean() == pytest.approx(crossover * 2 * fit_parents * (1 - fit_parents), abs=0.02)


@pytest.mark.parametrize("method", POPULATIONS)
@pytest.mark.parametrize("population", [1, 7])
def test_population_searches_spend_equal_evaluations(dataset, method, population):
    assert answer(dataset, method, "published", population=population, iterations=9).evaluations == 9 * population


def test_every_population_search_beats_blind_draws():
    table = Dataset(planted(noise=35), "class")
    settings = {"size_penalty": 0.005, "iterations": 150}
    fitness = {
        method: sum(answer(table, method, "published", seed=n, **settings).history.best_fitness[-1] for n in range(5))
        for method in POPULATIONS
    }
    assert min(fitness, key=fitness.get) == "random"


@pytest.mark.parametrize("floating", [False, True])
def test_backward_selection_keeps_a_pair_that_only_matters_together(floating):
    result = answer(exclusive_or(), "sequential", direction="backward", floating=floating, max_features=2)
    assert result.selected == ("x2", "x5")
    assert result.history.sizes.max() == 2


def test_floating_drops_a_column_that_later_ones_made_needless():
    points = np.random.default_rng(0).normal(size=(600, 5))
    total = points[:, :3].sum(axis=1)
    points[:, 3] = total + 1.3 * points[:, 3]
    settings = {"polish": False, "prune": False, "scorer": "knn", "size_penalty": 0.01}
    plain, floating = (answer(labelled(points, total > 0), "sequential", floating=f, **settings) for f in (False, True))
    assert plain.history.subset(0) == ["x3"]
    assert "x3" in plain.selected
    assert floating.selected == ("x0", "x1", "x2")


@pytest.mark.parametrize("method", ["relieff", "boruta"])
def test_filters_that_see_interactions_solve_an_exclusive_or(method):
    assert answer(exclusive_or(), method, max_features=2).selected == ("x2", "x5")


@pytest.mark.parametrize("method", ["mrmr", "cfs", "fcbf", "fast"])
def test_filters_that_see_redundancy_keep_one_of_each_group(method):
    selected = answer(near_copies(), method, max_features=4).selected
    assert sorted(int(name[1:]) // 3 for name in selected) == [0, 1, 2, 3]


@pytest.mark.parametrize("method", ["fcbf", "fast"])
def test_categories_that_are_noise_are_left_out(method):
    random = np.random.default_rng(0)
    frame = planted(1000).assign(**{f"kind_{n}": random.choice(list("abcdef"), 1000) for n in range(6)})
    assert set(answer(frame, method).selected) == DRIVERS


def test_fast_shows_its_clusters():
    (chart,) = answer(near_copies(), "fast").history.charts
    assert sorted(map(sorted, chart.groups)) == np.arange(12).reshape(4, 3).tolist()


@pytest.mark.parametrize("method", ["cfs", "fcbf", "fast", "boruta"])
def test_a_size_limit_keeps_the_best_ranked_and_says_so(method):
    random = np.random.default_rng(0)
    labels = np.arange(600) % 2
    result = answer(labelled(random.normal(labels[:, None] * [1.2, 1.2, 2, 1.2]), labels), method, max_features=1)
    assert result.selected == ("x2",)
    assert any("size limit left out" in notice for notice in result.notices)


@pytest.mark.parametrize("method", ["cfs", "fcbf", "fast", "boruta"])
def test_a_filter_that_finds_nothing_says_so(method):
    result = answer(labelled(np.random.default_rng(1).normal(size=(200, 6)), np.arange(200) % 2), method)
    assert len(result.selected) == 1
    assert any("No column passed" in notice for notice in result.notices)


@pytest.mark.parametrize("method", [*RANKINGS, "cfs", "fcbf", "fast"])
def test_neither_the_scorer_nor_the_curve_steers_a_filter(dataset, method):
    size = {"size": 3} if method in RANKINGS else {}
    watched, unwatched = answer(dataset, method, **size), answer(dataset, method, scorer="bayes", curve=False, **size)
    assert set(watched.selected) == set(unwatched.selected) >= DRIVERS
    assert len(watched.history) > len(unwatched.history)


@pytest.mark.lowest
def test_the_lasso_sets_a_weaker_copy_to_exactly_zero():
    """A ridge would share the weight between the two."""
    cause, noise, blur = np.random.default_rng(0).normal(size=(3, 400))
    model = lasso.L1Logistic(np.column_stack([cause, 0.8 * cause + 0.1 * blur]), cause + 0.5 * noise > 0, False)
    model.fit(40, CancellationToken())
    assert model.coefficients[0] > 0.5
    assert model.coefficients[1] == 0


def test_the_lasso_passes_over_copies_of_a_required_column():
    selected = answer(Dataset(near_copies(2), "class", {"x0": Role.KEEP}), "lasso", size=2).selected
    assert selected[1] in ("x3", "x4", "x5")


def test_boruta_decides_by_binomial_tests():
    confirmed, rejected = boruta.decide(np.arange(21), 20, 0.05)
    assert confirmed.tolist() == [binomtest(k, 20, alternative="greater").pvalue < 0.05 / 21 for k in range(21)]
    assert rejected.tolist() == [binomtest(k, 20, alternative="less").pvalue < 0.05 / 20 for k in range(21)]


def test_boruta_confirms_every_relevant_column():
    assert len(answer(near_copies(), "boruta").selected) == 12


def test_tables_past_a_limit_are_refused_with_advice(monkeypatch):
    monkeypatch.setattr(fast, "_MAX_WORK", 10_000)
    monkeypatch.setattr(lasso, "_MAX_CELLS", 1000)
    with pytest.raises(InputError, match=r"this table has 12\. Choose 'fcbf'"):
        answer(near_copies(), "fast")
    with pytest.raises(InputError, match="400 rows of 12 numbers"):
        answer(near_copies(), "lasso")
    with pytest.raises(InputError, match="at most 500 columns"):
        answer(near_copies(167, rows=40), "sequential", direction="backward", screen=0)
