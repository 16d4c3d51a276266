"""The scorers on a number, and the linear scorer on classes, against slow twins and scikit-learn."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

import twins
from subsetlab import Dataset, InputError
from subsetlab.evaluation.splitters.base import train_test_rows
from subsetlab.scoring import SCORERS, linear
from tables import as_number, awkward_rows, built_scorer, prepared, priced, weighted

few = settings(max_examples=15)
shapes = {"rows": st.integers(12, 140), "seed": st.integers(0, 999), "folds": st.sampled_from([1, 2, 5])}
masks = st.lists(st.booleans(), min_size=6, max_size=6).filter(any).map(np.array)


def assert_scores(scorer, data, mask, predicted, tolerance):
    targets = data.quantity.standardised
    assert scorer(mask[None])[0] == pytest.approx(r2_score(targets, predicted), abs=tolerance)
    terms = (1 - (predicted - targets) ** 2 / targets.var()) / len(targets)
    assert scorer.score_terms(mask[None])[0] == pytest.approx(terms, abs=tolerance)


def dimensions(data, mask):
    """[row, dimension], with an indicator for each category."""
    blocks = [
        values == np.arange(levels)[:, None] if levels else np.clip(np.nan_to_num(values), -5, 5)[None]
        for values, levels in zip(data.values[mask], data.levels[mask], strict=True)
    ]
    return np.concatenate(blocks, dtype=float).T


@few
@given(**shapes, mask=masks, count=st.integers(1, 12))
def test_neighbours_average_their_twins_rows_ties_included(rows, seed, folds, mask, count):
    exact = as_number(awkward_rows(rows, 3, seed))
    exact = replace(exact, values=(exact.values * 4).round() / 4)  # distances are then exact in either precision
    scorer, data, fold_of = built_scorer(exact, scorer="knn", inner_folds=folds, neighbours=count)
    nearest = twins.nearest_rows(data, fold_of if folds > 1 else np.arange(rows), np.flatnonzero(mask), count)
    assert_scores(scorer, data, mask, np.array([data.quantity.standardised[each].mean() for each in nearest]), 1e-6)


@pytest.mark.parametrize(("scorer_id", "options"), [("fuzzy", {"weighted": False}), ("bayes", {"smoothing": 1})])
@few
@given(**shapes | {"rows": st.integers(12, 70)}, mask=masks)
def test_rules_give_the_weighted_mean_of_their_bands(scorer_id, options, rows, seed, folds, mask):
    number = as_number(awkward_rows(rows, 3, seed))
    scorer, data, fold_of = built_scorer(number, scorer=scorer_id, inner_folds=folds, rule_weight=False)
    shares, predicted = twins.class_probabilities(data, fold_of, np.flatnonzero(mask), True, **options), np.zeros(rows)
    for training, test in train_test_rows(fold_of):
        for band in set(data.labels[training]):
            predicted[test] += (
                shares[test, band] * data.quantity.standardised[training][data.labels[training] == band].mean()
            )
    assert_scores(scorer, data, mask, predicted, 1e-3)


def test_two_clusters_a_band_find_a_product():
    data = prepared(Dataset(priced()[["height", "weight", "price"]], "price"))
    data = replace(data, target=data.quantity.of(data.values.prod(axis=0).astype(float)))
    one, two = (built_scorer(data, scorer="fuzzy", clusters=count)[0](np.ones((1, 2), bool))[0] for count in (1, 2))
    assert one < 0.1 < 0.5 < two


@few
@given(**shapes, mask=masks)
def test_the_linear_scorer_equals_scikit_learns_ridge(rows, seed, folds, mask):
    scorer, data, fold_of = built_scorer(as_number(awkward_rows(rows, 3, seed)), scorer="linear", inner_folds=folds)
    points, targets = dimensions(data, mask), data.quantity.standardised
    fits = [Ridge(mask.sum()).fit(points[a], targets[a]).predict(points[b]) for a, b in train_test_rows(fold_of)]
    assert_scores(scorer, data, mask, np.concatenate(fits), 1e-8)


@few
@given(**shapes, mask=masks, classes=st.integers(2, 5), balanced=st.booleans())
def test_the_linear_scorer_on_classes_is_a_penalised_discriminant(rows, seed, folds, mask, classes, balanced):
    given_rows = weighted(awkward_rows(rows, classes, seed), balanced)
    scorer, data, fold_of = built_scorer(given_rows, scorer="linear", inner_folds=folds)
    points, labels, logs = dimensions(data, mask), data.labels, np.full((rows, classes), -np.inf)
    weights = rows / classes / np.bincount(labels)[labels] if balanced else np.ones(rows)
    for training, test in train_test_rows(fold_of):
        members = {label: training[labels[training] == label] for label in set(labels[training])}
        means = {label: points[own].mean(axis=0) for label, own in members.items()}
        offsets = points[training] - [means[label] for label in labels[training]]
        scatter = offsets.T * weights[training] @ offsets + mask.sum() * np.eye(points.shape[1])
        precision = np.linalg.inv(scatter / weights[training].sum())
        for label, own in members.items():
            gaps = points[test] - means[label]
            logs[test, label] = np.log(weights[own].sum()) - (gaps @ precision * gaps).sum(axis=1) / 2
    probabilities = softmax(logs, axis=1)
    negative_brier = twins.one_minus_brier(labels, probabilities) * weights / rows
    assert scorer.score_terms(mask[None])[0] == pytest.approx(negative_brier, abs=1e-6)
    low, high = twins.score_range(labels, probabilities, balanced)
    assert low <= scorer(mask[None])[0] <= high


@pytest.mark.parametrize("numeric", [False, True])
def test_the_linear_scorer_takes_a_wide_table_a_subset_at_a_time(numeric, monkeypatch):
    data, population = awkward_rows(90, 3, 0), np.array([[1, 1, 0, 0, 0, 0], [0, 0, 1, 1, 1, 0]], bool)
    data = as_number(data) if numeric else data
    whole = built_scorer(data, scorer="linear")[0]
    monkeypatch.setattr(linear, "MAX_DIMENSIONS", 6)
    narrow = built_scorer(data, scorer="linear")[0]
    assert narrow(population) == pytest.approx(whole(population))
    assert narrow.score_terms(population) == pytest.approx(whole.score_terms(population))
    with pytest.raises(InputError, match="at most 6 numbers and categories"):
        narrow(np.ones((1, 6), bool))


@pytest.mark.parametrize(("scorer_id", "model"), [("svm", SVR()), ("tree", DecisionTreeRegressor())])
def test_refitted_scorers_equal_scikit_learn(scorer_id, model):
    """On one column, since a tree settles ties between columns by chance. Our SVM rescales each fold's targets."""
    scorer, data, folds = built_scorer(prepared(Dataset(priced(200)[["height", "price"]], "price")), scorer=scorer_id)
    predicted = cross_val_predict(model, data.values.T, data.quantity.standardised, cv=PredefinedSplit(folds))
    assert_scores(scorer, data, np.ones(1, bool), predicted, 2e-3 if scorer_id == "svm" else 1e-9)


@pytest.mark.parametrize("scorer_id", sorted(SCORERS.keys() - {"sklearn-forest"}))
def test_a_population_scores_like_its_members_and_noise_is_no_plateau(scorer_id):
    scorer, _, _ = built_scorer(prepared(Dataset(priced(100, 2), "price")), scorer=scorer_id, inner_folds=2)
    population = np.array([[1, 0, 0, 0, 0, 0], [0, 1, 0, 0, 1, 0], [0, 0, 1, 1, 0, 1]], bool)
    scores = scorer(population).tolist()
    assert scores == [scorer(mask[None])[0] for mask in population]
    assert scores[0] != scores[1] or scorer_id == "boosting"  # that finds noise useless, and predicts the mean
    assert max(scores[:2]) < scores[2]
