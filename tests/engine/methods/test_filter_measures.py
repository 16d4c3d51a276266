"""The filters' measures and choices, each against a slow twin written from its formula."""

from collections import Counter
from dataclasses import replace
from itertools import combinations, pairwise
from math import log2, sqrt

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2, f_oneway
from sklearn.feature_selection import f_regression
from sklearn.linear_model import Lasso, LogisticRegression

from subsetlab.evaluation.f_test import FTest
from subsetlab.methods.filters import cfs, fast, fcbf, lasso, mrmr, relieff
from subsetlab.methods.filters.base import best_first
from subsetlab.methods.filters.dependence import measure_dependence
from subsetlab.methods.filters.information import Information
from subsetlab.targets.quantity import Quantity
from subsetlab.tasks import CancellationToken, TaskRunner
from tables import as_number, as_prepared

WIDTH = 9


@st.composite
def tables(draw, fewest=2, most=120):
    """Smooth, tied, nominal and constant columns that share a hidden cause, with blanks and perhaps an absent class."""
    random = np.random.default_rng(draw(st.integers(0, 9999)))
    count, classes = draw(st.integers(fewest, most)), draw(st.integers(2, 4))
    labels = random.integers(0, classes, count)
    values = labels * random.uniform(0, 3, (WIDTH, 1)) + random.normal(size=(WIDTH, count)) + random.normal(size=count)
    values[:5] -= 2
    values[1], values[4] = values[1].round(), 0
    levels = np.array([0, 0, 0, 0, 0, 3, 0, 40, 0])
    values[5], values[7] = values[5].round() % 3, (4 * values[7]).round() % 40
    values[[0, 5]] = np.where(random.random((2, count)) < 0.15, np.nan, values[[0, 5]])
    return as_prepared(values, labels, levels, classes)


requirements = st.sets(st.integers(0, WIDTH - 1), max_size=2).map(lambda kept: np.isin(np.arange(WIDTH), list(kept)))


def entropy(*columns):
    return -sum(n / len(columns[0]) * log2(n / len(columns[0])) for n in Counter(zip(*columns, strict=True)).values())


def mutual(a, b):
    return entropy(a) + entropy(b) - entropy(a, b)


def uncertainty(a, b):
    return 2 * mutual(a, b) / (entropy(a) + entropy(b) or 1)


def fayyad_irani_cuts(values, labels):
    def remaining(cut):
        return round(sum(side.mean() * entropy(labels[side]) for side in (values < cut, values >= cut)), 10)

    if len(set(values)) < 2:
        return []
    cut = min(sorted(set(values))[1:], key=remaining)
    sides = values < cut, values >= cut
    whole, left, right = (len(set(part)) * entropy(part) for part in (labels, labels[sides[0]], labels[sides[1]]))
    delta = log2(3 ** len(set(labels)) - 2) - (whole - left - right)
    if entropy(labels) - remaining(cut) <= (log2(len(values) - 1) + delta) / len(values):
        return []
    return sorted([cut, *(inner for side in sides for inner in fayyad_irani_cuts(values[side], labels[side]))])


@given(tables())
def test_discretisation_is_fayyad_and_iranis(data):
    for values, levels, codes in zip(data.values, data.levels, Information(data, TaskRunner()).codes, strict=False):
        filled = ~np.isnan(values)
        cuts = [] if levels else fayyad_irani_cuts(values[filled], data.labels[filled])
        expected = values if levels else np.searchsorted(cuts, values, side="right")
        np.testing.assert_array_equal(codes, np.where(filled, expected, levels or len(cuts) + 1))


@given(tables(), st.integers(0, WIDTH - 1))
def test_information_measures_follow_their_formulas(data, column):
    found, every = Information(data, TaskRunner()), np.arange(WIDTH)
    codes = found.codes[:WIDTH]
    assert found.gains == pytest.approx([mutual(each, data.labels) for each in codes], abs=1e-9)
    assert found.relevance == pytest.approx([uncertainty(each, data.labels) for each in codes], abs=1e-9)
    assert found.mutual(column, every) == pytest.approx([mutual(codes[column], each) for each in codes], abs=1e-9)
    uncertainties = found.uncertainty(column, every)
    assert uncertainties == pytest.approx([uncertainty(codes[column], each) for each in codes], abs=1e-9)
    assert 0 <= uncertainties.min() <= uncertainties.max() <= 1 + 1e-9


@given(tables(40))
def test_the_automatic_threshold_is_a_g_test(data):
    information = Information(data, TaskRunner())
    for codes, levels, relevant in zip(information.codes, data.levels, information.relevant(None), strict=False):
        freedom = (max(int(codes.max()) + 1, levels) - 1) * (data.class_count - 1)
        statistic = 2 * len(codes) * np.log(2) * mutual(codes, data.labels)
        assert relevant == (statistic > chi2.isf(0.01, freedom))


def relief_differences(data):
    """[column, row, row]"""
    differences = []
    for column, levels in zip(data.values.astype(float), data.levels, strict=True):
        span = np.ptp(column[~np.isnan(column)]) if not np.isnan(column).all() else 0
        column = np.nan_to_num(column, nan=-1 if levels else 0)
        gaps = np.abs(column[:, None] - column)
        differences.append(gaps > 0 if levels else np.minimum(gaps / (span or np.inf), 1))
    return np.array(differences)


@given(tables(30, 60).map(as_number), st.sampled_from([1, 3, 10, 40]))
def test_rrelieff_follows_its_formula(data, neighbours):
    differences, rows, targets = relief_differences(data), data.row_count, data.quantity.standardised
    nearest = np.argsort(differences.sum(axis=0) - np.eye(rows))[:, 1 : neighbours + 1]
    in_target = np.abs(targets[:, None] - targets[nearest]) / np.ptp(targets)
    in_columns = differences[:, np.arange(rows)[:, None], nearest]
    n_dc, n_da, n_both = (
        in_target.mean(axis=1).sum(),
        *(each.mean(axis=2).sum(axis=1) for each in (in_columns, in_columns * in_target)),
    )
    expected = n_both / n_dc - (n_da - n_both) / ((rows - n_dc) or 1)
    *_, (weights, done) = relieff.relief_weights(data, neighbours, TaskRunner())
    assert (weights, done) == (pytest.approx(expected, abs=1e-5), 1)


@given(tables(50).map(as_number))
def test_the_f_test_equals_scikit_learns_and_scipys(data):
    test, values, targets = FTest.of(data), data.filled().astype(float), data.quantity.standardised
    numeric, nominal = [0, 1, 2, 3, 6, 8], [5, 7]
    statistics, p_values = f_regression(values[numeric].T, targets)
    assert (test.comparable[numeric], test.p_values[numeric]) == (pytest.approx(statistics), pytest.approx(p_values))
    for column in nominal:
        groups = [targets[values[column] == code] for code in set(values[column])]
        assert (test.statistics[column], test.p_values[column]) == pytest.approx(tuple(f_oneway(*groups)))
    assert test.comparable[4] == 0

    dependence = measure_dependence(data, TaskRunner(), normalised=True)
    correlations = np.abs(np.corrcoef([*values[numeric], targets]))
    assert dependence.relevance[numeric] == pytest.approx(correlations[-1, :-1] * (p_values < 0.01))
    assert dependence.redundancy(0, np.array(numeric)) == pytest.approx(correlations[0, :-1], abs=1e-5)


def test_many_categories_of_noise_rank_below_a_weak_driver():
    random = np.random.default_rng(0)
    driver, codes = random.normal(size=1000), np.arange(1000) % 300
    data = as_prepared([driver, codes], codes % 2, np.array([0, 300]))
    test = FTest.of(replace(data, target=Quantity.of(0.2 * driver + random.normal(size=1000))))
    assert test.explained[0] < test.explained[1]
    assert test.comparable[0] > test.comparable[1]


@given(tables(most=60), st.integers(1, 12))
def test_relieff_follows_its_formula(data, neighbours):
    differences, expected, labels = relief_differences(data), np.zeros(WIDTH), data.labels
    for row, own in enumerate(labels):
        by_distance = [other for other in np.argsort(differences[:, row].sum(axis=0)) if other != row]
        for label in set(labels[by_distance]):
            nearest = [other for other in by_distance if labels[other] == label][:neighbours]
            share = -1 if label == own else (labels == label).sum() / (labels != own).sum()
            expected += share * differences[:, row, nearest].mean(axis=1) / len(labels)
    *_, (weights, done) = relieff.relief_weights(data, neighbours, TaskRunner())
    assert (weights, done) == (pytest.approx(expected, abs=1e-5), 1)


@given(tables(40), requirements, st.booleans())
def test_each_mrmr_pick_is_the_best_by_its_criterion(data, required, quotient):
    information = Information(data, TaskRunner())
    dependence = measure_dependence(data, TaskRunner(), normalised=False)
    codes, picked = information.codes, mrmr.pick(dependence, required, WIDTH, quotient).tolist()
    assert sorted(picked) == np.flatnonzero(required | (information.gains > 0)).tolist()
    for done in range(required.sum(), len(picked)):
        gains = np.array([mutual(codes[column], data.labels) for column in picked[done:]])
        overlaps = np.array([sum(mutual(codes[a], codes[b]) for b in picked[:done]) for a in picked[done:]])
        merits = gains / (overlaps / max(done, 1) + 1e-9) if quotient else gains - overlaps / max(done, 1)
        assert merits[0] == pytest.approx(merits.max())


@given(tables(40), requirements, st.integers(1, 6))
def test_cfs_is_a_best_first_search_on_halls_merit(data, required, patience):
    information = Information(data, TaskRunner())
    pairs = {pair: uncertainty(*information.codes[list(pair)]) for pair in combinations(range(WIDTH), 2)}

    def merit(subset):
        k = len(subset)
        with_class = np.mean(information.relevance[list(subset)]) if k else 0
        between = np.mean([pairs[pair] for pair in combinations(sorted(subset), 2)]) if k > 1 else 0
        return k * with_class / sqrt(k + k * (k - 1) * between or 1)

    best = current = frozenset(np.flatnonzero(required))
    waiting, expanded, stale = set(), set(), 0
    while stale < patience:
        expanded.add(current)
        waiting = (waiting | {current | {column} for column in best_first(information.relevance)}) - expanded
        if not waiting:
            break
        current = max(waiting, key=merit)
        best, stale = (current, 0) if merit(current) > merit(best) + 1e-9 else (best, stale + 1)
    dependence = measure_dependence(data, TaskRunner(), normalised=True)
    assert merit(cfs.best_subset(dependence, required, patience)) == pytest.approx(merit(best))


@given(tables(40), requirements, st.sampled_from([0, 0.2]))
def test_fcbf_keeps_the_columns_that_no_kept_one_covers(data, required, threshold):
    information, kept = Information(data, TaskRunner()), np.flatnonzero(required).tolist()
    codes, relevance = information.codes, information.relevance
    for column in np.argsort(-relevance, kind="stable"):
        covered = any(uncertainty(codes[column], codes[other]) >= relevance[column] - 1e-9 for other in kept)
        if relevance[column] > threshold and not covered and not required[column]:
            kept.append(column)
    assert [column for column, _ in fcbf.predominant(information, required, threshold)] == kept[required.sum() :]


@given(tables(40))
def test_fast_cuts_the_links_that_are_weaker_than_both_ends(data):
    information = Information(data, TaskRunner())
    relevance, columns = information.relevance, best_first(information.relevance)
    clustering = fast.cluster(information, columns, CancellationToken())
    group_of = {column: group for group in clustering.groups for column in group}
    assert sorted(group_of) == sorted(columns)
    assert len(clustering.links) == max(len(columns) - 1, 0)
    for a, b, strength in clustering.links:
        assert strength == pytest.approx(uncertainty(information.codes[a], information.codes[b]), abs=1e-9)
        assert (group_of[a] != group_of[b]) == (strength < relevance[a] and strength < relevance[b])
    assert all(relevance[a] >= relevance[b] for group in clustering.groups for a, b in pairwise(group))


@pytest.mark.parametrize("balanced", [False, True])
def test_the_lasso_on_a_working_set_equals_the_lasso_on_everything(balanced):
    random = np.random.default_rng(0)
    points = random.normal(size=(150, 300))
    wanted = points[:, :4] @ [2, -1.5, 1, 0.5] + random.normal(size=150) > 1.5
    model, weights = lasso.L1Logistic(points, wanted, balanced), "balanced" if balanced else None
    for penalty in (20, 8):
        model.fit(penalty, CancellationToken())
        whole = LogisticRegression(C=1 / penalty, l1_ratio=1, solver="saga", class_weight=weights, max_iter=5000)
        assert model.coefficients == pytest.approx(whole.fit(points, wanted).coef_[0], abs=0.02)
        assert model.coefficients.any()


def test_the_linear_lasso_on_a_working_set_equals_the_lasso_on_everything():
    random = np.random.default_rng(0)
    points = random.normal(size=(150, 300))
    targets = 7 + points[:, :4] @ [2, -1.5, 1, 0.5] + random.normal(size=150)
    model = lasso.L1Linear(points - points.mean(axis=0), targets)
    for penalty in (100, 15):
        model.fit(penalty, CancellationToken())
        assert model.coefficients == pytest.approx(Lasso(penalty / 150).fit(points, targets).coef_, abs=2e-3)
        assert model.coefficients.any()
