"""One contract for every method, and the memory search's own options."""

from dataclasses import replace
from functools import cache
from itertools import count, islice, product

import numpy as np
import pandas as pd
import pytest

from subsetlab import Dataset, InputError
from subsetlab.data.options import Options
from subsetlab.methods import METHODS
from subsetlab.methods.base import PHASES, Family
from subsetlab.reporting.run.records import result_record
from subsetlab.roles import Role
from subsetlab.runs.plan import make_plan, parameters_of, sections
from subsetlab.runs.run import Run, State
from subsetlab.runs.search import Search
from subsetlab.scoring import SCORERS
from subsetlab.scoring.knn import NeighbourClassifier
from subsetlab.scoring.objective import Objective
from subsetlab.tasks import CancellationToken, Stopped, TaskRunner
from tables import DRIVERS, awkward, finished, near_copies, planted, priced, with_wild_cells

every_method = pytest.mark.parametrize("method", METHODS)
searches = [method.id for method in METHODS.values() if method.family is Family.SEARCH] + ["memory-search"]
every_search_and_quick_scorer = pytest.mark.parametrize(
    ("method", "scorer"), [*product(searches, ["fuzzy", "bayes", "linear"])]
)
PAPERS = [method.id for method in METHODS.values() if method.family is Family.PAPER]


@every_method
def test_finds_the_planted_columns(dataset, method):
    selected = set(finished(dataset, method, folds=0).answer.selected)
    assert selected >= DRIVERS
    assert len(selected) <= 6


@every_search_and_quick_scorer
def test_finds_them_with_other_scorers(dataset, method, scorer):
    selected = set(finished(dataset, method, scorer=scorer, folds=0).answer.selected)
    assert selected >= DRIVERS
    assert len(selected) <= 6


@pytest.mark.parametrize("scorer", SCORERS)
def test_a_search_pairs_with_every_scorer(scorer):
    frame = planted(200, noise=1).drop(columns="shop")
    result = finished(frame, "sequential", scorer=scorer, inner_folds=2, max_features=3, folds=0).answer
    assert set(result.selected) == DRIVERS


@pytest.fixture(scope="module")
def prices():
    return Dataset(priced(300, noise=4), "price")


def searched(dataset, method, preset=None, **settings):
    """The columns that a search alone chooses."""
    brief = {"iterations": 30} if "iterations" in parameters_of(method) else {}
    search = Search(dataset, make_plan(method, preset, brief | settings))
    search.run(TaskRunner())
    return {dataset.features[index] for index in search.selected}


@cache
def wild(make):
    frame = with_wild_cells(make(400, noise=4))
    return Dataset(frame, frame.columns[-1])


@pytest.mark.parametrize("make", [planted, priced])
@pytest.mark.parametrize(
    ("method", "scorer"), [*product(METHODS, ["knn"]), *product(["sequential"], ["fuzzy", "bayes", "linear"])]
)
def test_wild_cells_cost_no_column(method, scorer, make):
    assert searched(wild(make), method, scorer=scorer, **({"trees": 30} if method == "boruta" else {})) >= DRIVERS


@every_method
def test_predicts_a_number_and_says_if_it_steers_by_bands(prices, method):
    settings = {"trees": 30} if method == "boruta" else {}
    result, again = (finished(prices, method, threads=n, folds=f, **settings).answer for n, f in [(1, 2), (2, 0)])
    assert set(result.selected) >= DRIVERS
    assert len(result.selected) <= 5
    assert min(result.search_score, result.held_out.scores["r2"].subset) > 0.5
    np.testing.assert_array_equal(result.history.mean_fitness, again.history.mean_fitness)
    needs_classes = method in ("whale-rough-set", "ndi-forest", "info-gain", "fcbf", "fast")
    assert sum("5 quantile bands of 'price'" in notice for notice in result.notices) == needs_classes


@pytest.mark.parametrize("scorer", ["fuzzy", "linear"])
@pytest.mark.parametrize("method", [*searches, "ant-colony"])
def test_finds_the_drivers_of_a_number_with_other_scorers(prices, method, scorer):
    assert (selected := searched(prices, method, scorer=scorer)) >= DRIVERS
    assert len(selected) <= 5


@pytest.mark.parametrize("method", [method.id for method in METHODS.values() if "published" in method.presets])
def test_a_published_preset_takes_a_number(prices, method):
    assert searched(prices, method, "published") & DRIVERS


@pytest.mark.parametrize("scorer", ["bayes", "rough-set"])
def test_a_scorer_that_needs_classes_says_so_on_a_number(prices, scorer):
    result = finished(prices, "fisher", scorer=scorer, folds=0).answer
    assert any(notice.startswith(f"The scorer '{scorer}' needs classes") for notice in result.notices)


@pytest.mark.parametrize("ranker", ["forest", "fisher"])
def test_screening_keeps_the_drivers_of_a_number(ranker):
    assert searched(Dataset(priced(300, noise=40), "price"), "fisher", screen=3, size=3, ranker=ranker) == DRIVERS


@pytest.mark.parametrize(
    ("method", "scorer"),
    [*product(METHODS, ["knn"]), *product(["fisher"], sorted(SCORERS.keys() - {"knn", "sklearn-forest"}))],
)
def test_survives_constants_blanks_and_a_number_that_is_nearly_always_zero(method, scorer):
    frame = awkward(40).assign(**{"class": [5.5] + [0] * 39})
    dataset = Dataset(frame, "class", {"constant": Role.KEEP}, Options(task="number"))
    assert "constant" in searched(dataset, method, scorer=scorer, clusters=2, inner_folds=2, max_features=3)


@pytest.mark.parametrize("method", PAPERS)
@pytest.mark.parametrize("seed", range(3))
def test_covers_groups_of_near_copies(method, seed):
    run = Run(Dataset(near_copies(seed=seed), "class"), make_plan(method, overrides={"max_features": 10, "folds": 0}))
    assert len({name[:6] for name in run.execute().selected if name.startswith("group")}) >= 4


@every_method
def test_stops_at_any_checkpoint(dataset, method, monkeypatch):
    """A stop ends the work at the next checkpoint, and the best subset so far, if any, is the answer."""
    checkpoint, calls = CancellationToken.checkpoint, []
    for patience in (3, 30):
        run = Run(dataset, make_plan(method), threads=1)
        calls.clear()

        def counting(token, run=run, patience=patience):
            calls.extend([token] * (token is run.token))
            if len(calls) == patience:
                run.token.stop()
            checkpoint(token)

        monkeypatch.setattr(CancellationToken, "checkpoint", counting)
        result = run.execute()
        assert (run.state, len(calls)) == (State.STOPPED, patience)
        assert result is None or (result.selected and result.held_out is None)


def best_at(history, step, method):
    """Pruning, a reduct and a final choice replace the best subset by a test of their own. So does a new scorer."""
    settling = np.isin(history.phases, ["prune", "reduct", "choose"])
    if method == "ndi-forest":
        settling[history.phases.index("shrink")] = True
    first = max(np.flatnonzero(settling[: step + 1]), default=0)
    return max(range(first, step + 1), key=lambda each: (history.best_fitness[each], -history.sizes[each]))


@every_method
def test_a_stop_returns_the_best_subset_so_far(method):
    plan = make_plan(method, overrides={"folds": 0} | ({"screen": 13} if method == "exhaustive" else {}))
    for seed in range(20):  # until a step shows a worse subset than an earlier one, which a search's steps never do
        dataset = Dataset(near_copies(120, noise=5 * seed, seed=seed), "class")
        whole = Run(dataset, plan, threads=1).execute().history
        bests = [best_at(whole, step, method) for step in range(len(whole))]
        past_the_best = [step for step, best in enumerate(bests) if whole.subset(best) != whole.subset(step)]
        if past_the_best or "search" in whole.phases or plan.method.rate:
            break
    else:
        pytest.fail("no table tells the best subset from the last")
    for step in {0, len(whole) // 2, len(whole) - 1, *past_the_best[:1], *past_the_best[-1:]}:

        def stopping(problem, steps=step + 1):
            yield from islice(plan.method.search(problem), steps)
            raise Stopped

        result = Run(dataset, replace(plan, method=replace(plan.method, search=stopping)), threads=1).execute()
        assert (result.selected, result.search_score) == (
            tuple(whole.subset(bests[step])),
            whole.scores[bests[step]],
        )
        assert tuple(result.history.subset(-1)) == result.selected


@cache
def unlimited(dataset, method):
    return finished(dataset, method, folds=0).answer


def last_stage(history):
    """Pruning and polishing leave no step where they find nothing to change."""
    return [phase for phase in history.phases if phase not in ("polish", "prune")][-1]


def scored_subsets(monkeypatch):
    """A list that grows by every subset that reaches the scorer."""
    scored, count_hits = [], NeighbourClassifier._count_correct
    monkeypatch.setattr(
        NeighbourClassifier, "_count_correct", lambda *given: (scored.extend(given[1]), count_hits(*given))
    )
    return scored


@every_method
@pytest.mark.parametrize("budget", [1, 2, 10, 130])
def test_a_budget_is_kept_and_the_last_stage_is_reached(dataset, method, budget, monkeypatch):
    whole, scored = unlimited(dataset, method), scored_subsets(monkeypatch)
    result = finished(dataset, method, max_evaluations=budget, remember=False, folds=0).answer
    history = result.history
    assert len(scored) <= result.evaluations <= budget
    assert last_stage(history) == last_stage(whole.history)
    assert (tuple(history.subset(-1)), history.scores[-1]) == (result.selected, result.search_score)
    if not any("budget" in notice for notice in result.notices):
        assert result.selected == whole.selected
    # Pruning may go below the fittest subset, and the scorer only watches the methods that find their own size.
    compared = np.isin(history.phases, ["search", "polish", "shrink" if method == "ndi-forest" else "grow"])
    if compared.any() and "prune" not in history.phases and method not in ("cfs", "fcbf", "fast"):
        assert history.best_fitness[-1] == history.best_fitness[compared].max()


@every_method
def test_a_spent_budget_of_time_still_reaches_the_last_stage(dataset, method, monkeypatch):
    whole = unlimited(dataset, method)
    ticks = count()
    monkeypatch.setattr(CancellationToken, "clock", lambda _: next(ticks))
    result = finished(dataset, method, max_seconds=0.5, folds=0).answer
    assert last_stage(result.history) == last_stage(whole.history)
    assert set(result.selected) & DRIVERS
    assert len(result.history) <= 5


def test_sweeps_keep_their_range_when_time_is_short(dataset, monkeypatch):
    whole, ticks = unlimited(dataset, "ndi-forest").history.charts, count()
    monkeypatch.setattr(CancellationToken, "clock", lambda _: next(ticks))
    short = finished(dataset, "ndi-forest", max_seconds=12, folds=0).answer.history.charts
    assert len(short[0].values) < len(whole[0].values)
    assert (short[0].values[0], short[0].values[-1]) == (whole[0].values[0], whole[0].values[-1])
    assert short[-1].values[0] == 1


@pytest.mark.parametrize("budget", [1, 2, 5, 12, 40])
@pytest.mark.parametrize(
    ("method", "settings"),
    [
        ("sequential", {"direction": "backward", "floating": True}),
        ("memory-search", {"start": "chaotic"}),
        ("fisher", {"size": 2}),
        *((method, {}) for method in METHODS),
    ],
)
def test_a_budget_is_kept_under_a_size_limit(dataset, method, settings, budget, monkeypatch):
    scored, limits = scored_subsets(monkeypatch), {"max_evaluations": budget, "max_features": 2}
    result = finished(dataset, method, remember=False, folds=0, **limits, **settings).answer
    assert 1 <= len(result.selected) <= 2
    # ndi-forest also counts the subsets that its forest rates, which never reach the scorer.
    assert (
        len(scored) + result.history.phases.count("shrink") * (method == "ndi-forest") <= result.evaluations <= budget
    )


def test_a_search_under_a_budget_still_polishes_and_prunes():
    result = finished(planted(noise=30), "random", max_evaluations=500, folds=0).answer
    assert {"polish", "prune"} <= set(result.history.phases)
    assert result.history.phases.count("search") == 20


@every_method
def test_every_step_obeys_the_constraints(method):
    dataset = Dataset(planted(), "class", {"noise_0": Role.KEEP, "height": Role.IGNORE})
    result = finished(dataset, method, max_features=2, screen=5, folds=3).answer
    steps = [result.history.subset(step) for step in range(len(result.history))]
    for subset in [result.selected, *steps, *(fold.selected for fold in result.held_out.folds)]:
        assert "noise_0" in subset
        assert "height" not in subset
        assert len(subset) <= 2


@every_method
def test_works_when_every_column_must_be_kept(method):
    dataset = Dataset(planted()[["height", "class"]], "class", {"height": Role.KEEP})
    assert finished(dataset, method).answer.selected == ("height",)


@every_method
def test_repeats_from_its_seed_whatever_the_threads_or_memory(method):
    dataset = Dataset(planted(900, noise=3), "class")
    first, second = (
        finished(dataset, method, threads=threads, seed=7, folds=2, remember=threads == 1) for threads in (1, 2)
    )
    assert result_record(first) == result_record(second)
    np.testing.assert_array_equal(first.history.weights, second.history.weights)


@pytest.mark.parametrize(
    ("method", "scorer"),
    [*product(METHODS, ["knn"]), *product(["fisher"], sorted(SCORERS.keys() - {"knn", "sklearn-forest"}))],
)
def test_survives_constants_copies_blanks_and_a_class_of_two(method, scorer):
    frame = awkward()
    frame = frame.assign(copy=frame["smooth"], rare=np.nan)
    frame.loc[:1, ["rare", "class"]] = [[1.0, "pair"], [2.0, "pair"]]
    result = finished(
        Dataset(frame, "class", {"constant": Role.KEEP}),
        method,
        scorer=scorer,
        clusters=3,
        folds=2,
        rule_model="clusters",
    ).answer
    assert 0 < result.held_out.scores["accuracy"].subset < 1
    assert {rule.label for rule in result.rules.rules} == {"c0", "c1", "c2", "pair"}


@every_method
def test_the_history_tells_the_story_of_the_result(dataset, method):
    result = finished(dataset, method, folds=0).answer
    history = result.history
    assert set(history.phases) <= PHASES.keys()
    assert (np.diff(history.best_fitness[np.isin(history.phases, ["search", "polish"])]) >= 0).all()
    assert (history.mean_fitness <= history.best_fitness + 1e-12).all()
    if METHODS[method].rate:
        assert (np.diff(history.best_fitness) >= 0).all()
        assert history.best_fitness[-1] == history.mean_fitness.max()
    else:
        assert history.best_fitness == pytest.approx(history.scores - result.penalty * history.sizes)
    assert 0 <= history.weights.min() <= history.weights.max() <= 1
    assert (tuple(history.subset(-1)), history.scores[-1]) == (result.selected, result.search_score)


@every_method
def test_defaults_and_presets_are_valid_settings(method):
    parameters = parameters_of(method)
    assert len(parameters) == sum(map(len, sections(method).values())), "two settings share a key"
    for preset in (None, *METHODS[method].presets):
        for key, value in make_plan(method, preset).settings.items():
            assert parameters[key].parse(parameters[key].spell(value)) == value


@pytest.mark.parametrize(
    "option",
    [
        {"start": "sobol"},
        {"start": "chaotic"},
        {"spread_fall": 0.9},
        {"slope_fall": 0.9},
        {"avoid_repeats": True},
        {"memory_from": 20},
        {"memory_cap": 0.85},
        {"spread": 1},
    ],
)
def test_each_memory_search_option_changes_the_path_and_still_succeeds(dataset, option):
    plain, changed = (finished(dataset, folds=0, **settings).answer for settings in ({}, option))
    assert not np.array_equal(plain.history.mean_fitness, changed.history.mean_fitness)
    assert set(changed.selected) >= DRIVERS


def test_avoiding_repeats_visits_more_subsets(dataset, monkeypatch):
    seen, rate = set(), Objective.__call__
    monkeypatch.setattr(
        Objective, "__call__", lambda self, masks: (seen.update(map(bytes, masks)), rate(self, masks))[1]
    )
    finished(dataset, preset="published", folds=0)
    plain = len(seen)
    seen.clear()
    finished(dataset, preset="published", folds=0, avoid_repeats=True)
    assert plain < 700 < len(seen) <= 800


def test_the_published_preset_is_the_papers_search(dataset):
    result = finished(dataset, preset="published", iterations=300, folds=0).answer
    assert (result.evaluations, result.penalty, set(result.history.phases)) == (6000, 0, {"search"})
    assert result.search_score == finished(dataset, "exhaustive", "published", folds=0).answer.search_score
    rules = result.rules.rules
    assert result.search_score == pytest.approx(sum(rule.covers * rule.right for rule in rules))


def test_pruning_removes_lucky_columns_and_spares_the_drivers():
    tables = [Dataset(planted(noise=30, seed=seed), "class") for seed in range(6)]
    kept, pruned = (
        [set(finished(each, folds=0, prune=prune).answer.selected) for each in tables] for prune in (False, True)
    )
    assert all(subset >= DRIVERS for subset in pruned)
    assert sum(len(subset - DRIVERS) for subset in pruned) < sum(len(subset - DRIVERS) for subset in kept) / 2


def test_two_clusters_a_class_solve_an_exclusive_or():
    points = np.random.default_rng(0).choice([-1, 1], (400, 2)) + np.random.default_rng(1).normal(0, 0.2, (400, 2))
    frame = pd.DataFrame(points, columns=["a", "b"]).assign(**{"class": points.prod(axis=1) > 0})
    assert finished(frame, rule_model="clusters").answer.held_out.scores["accuracy"].rules < 0.7
    assert finished(frame, rule_model="clusters", clusters=2).answer.held_out.scores["accuracy"].rules > 0.98


def test_exhaustive_search_refuses_many_columns():
    with pytest.raises(InputError, match="at most 20 columns"):
        finished(planted(noise=30), "exhaustive")


def test_a_budget_with_room_to_spare_does_not_shorten_a_sweep_under_a_size_limit():
    dataset = Dataset(planted(noise=12), "class")
    whole, limited = (
        finished(dataset, "ndi-forest", max_features=2, folds=0, max_evaluations=budget).answer
        for budget in (None, 125)
    )
    assert (limited.history.charts, limited.notices) == (whole.history.charts, whole.notices)


@pytest.mark.parametrize("budget", [30, 60, 80])
def test_a_budget_changes_no_score_of_a_sweep_under_a_size_limit(dataset, budget):
    whole, short = (
        finished(dataset, "ndi-forest", max_features=1, folds=0, max_evaluations=each).answer.history.charts[0]
        for each in (None, budget)
    )
    assert set(zip(short.values, short.scores, strict=True)) <= set(zip(whole.values, whole.scores, strict=True))
