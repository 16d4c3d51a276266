"""Each scorer against its slow twin."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import twins
from subsetlab import Dataset, InputError
from subsetlab.evaluation.splitters.k_fold import KFold
from subsetlab.rules.clusters.cmeans import find_clusters
from subsetlab.scoring import SCORERS
from subsetlab.scoring.base import Task
from subsetlab.tasks import CancellationToken
from tables import awkward_dataset, built_scorer, planted, prepared, weighted


def build(dataset, balanced=False, data=None, **overrides):
    return built_scorer(weighted(data or prepared(dataset), balanced), **{"scorer": "fuzzy", **overrides})


def row_weights(labels, balanced):
    return 1 / (len(set(labels)) * np.bincount(labels)[labels]) if balanced else 1 / len(labels)


shapes = {"rows": st.integers(12, 140), "classes": st.integers(2, 5), "seed": st.integers(0, 999)}
masks = st.lists(st.booleans(), min_size=6, max_size=6).filter(any).map(np.array)


@pytest.mark.parametrize("kind", ["weighted", "unweighted", "bayes"])
@given(**shapes, mask=masks, folds=st.sampled_from([1, 3, 5]), balanced=st.booleans())
def test_additive_scorers_equal_their_twin(kind, rows, classes, seed, mask, folds, balanced):
    settings = {"scorer": "bayes"} if kind == "bayes" else {"rule_weight": kind == "weighted"}
    scorer, data, fold_of = build(awkward_dataset(rows, classes, seed), balanced, inner_folds=folds, **settings)
    options = {"smoothing": 1, "priors": not balanced} if kind == "bayes" else {"weighted": kind == "weighted"}
    probabilities = twins.class_probabilities(data, fold_of, np.flatnonzero(mask), **options)

    negative_brier = twins.one_minus_brier(data.labels, probabilities) * row_weights(data.labels, balanced)
    assert scorer.score_terms(mask[None])[0] == pytest.approx(negative_brier, abs=1e-4)
    low, high = twins.score_range(data.labels, probabilities, balanced)
    assert low <= scorer(mask[None])[0] <= high


def test_several_clusters_a_class_add_their_firing():
    dataset = awkward_dataset(120, 3, seed=4)
    scorer, data, _ = build(dataset, inner_folds=1, clusters=2, class_clusters="c2=3")
    generator = np.random.default_rng(1)
    Task(prepared(dataset), {"inner_folds": 1}, KFold(), generator, CancellationToken()).folded()
    clusters = find_clusters(data, np.arange(120), np.array([2, 2, 3]), generator, CancellationToken())
    scores = np.zeros((120, 3))
    for rule, label in enumerate([0, 0, 1, 1, 2, 2, 2]):
        span = slice(*clusters.starts[rule : rule + 2])
        for row in range(120):
            firing = twins.log_firing(data, clusters.rows[span], clusters.memberships[span], row, [0, 1, 3])
            scores[row, label] += np.exp(firing)
    mask = np.isin(np.arange(6), [0, 1, 3])
    assert scorer(mask[None])[0] == pytest.approx(twins.score(data.labels, scores.argmax(axis=1), False))


@given(**shapes, mask=masks, folds=st.sampled_from([1, 2, 5]), count=st.integers(1, 12), balanced=st.booleans())
def test_neighbours_equal_their_twin_ties_included(rows, classes, seed, mask, folds, count, balanced):
    dataset = awkward_dataset(rows, classes, seed)
    exact = prepared(dataset)
    exact = replace(exact, values=(exact.values * 4).round() / 4)  # distances are then exact in either precision
    scorer, data, fold_of = build(dataset, balanced, exact, scorer="knn", inner_folds=folds, neighbours=count)
    votes = twins.neighbour_votes(data, fold_of if folds > 1 else np.arange(rows), np.flatnonzero(mask), count)

    assert scorer(mask[None])[0] == pytest.approx(twins.score(data.labels, [*map(twins.commonest, votes)], balanced))
    shares = np.array([np.bincount(each, minlength=classes) / len(each) for each in votes])
    negative_brier = twins.one_minus_brier(data.labels, shares) * row_weights(data.labels, balanced)
    assert scorer.score_terms(mask[None])[0] == pytest.approx(negative_brier, abs=1e-9)


def test_neighbours_equal_scikit_learn():
    scorer, data, folds = build(Dataset(planted().drop(columns=["colour", "shop"]), "class"), scorer="knn")
    expected = cross_val_score(KNeighborsClassifier(5), data.values.T, data.labels, cv=PredefinedSplit(folds))
    assert scorer(np.ones((1, 9), bool))[0] == pytest.approx(expected.mean())


@pytest.mark.parametrize("scorer_id", SCORERS)
def test_a_population_scores_like_its_members(dataset, scorer_id):
    scorer, _, _ = build(dataset, scorer=scorer_id)
    population = np.random.default_rng(0).random((3, len(dataset.features))) < 0.6
    assert scorer(population).tolist() == [scorer(mask[None])[0] for mask in population]


@pytest.mark.parametrize(("scorer_id", "model"), [("svm", SVC()), ("tree", DecisionTreeClassifier())])
def test_refitted_scorers_equal_scikit_learn(scorer_id, model):
    """On one column, since a tree settles ties between columns by chance."""
    scorer, data, folds = build(Dataset(planted()[["height", "class"]], "class"), scorer=scorer_id)
    expected = cross_val_score(model, data.values.T, data.labels, cv=PredefinedSplit(folds)).mean()
    assert scorer(np.ones((1, 1), bool))[0] == pytest.approx(expected)


def test_thousands_of_columns_do_not_underflow():
    random = np.random.default_rng(0)
    labels = np.arange(40) % 2
    frame = pd.DataFrame(random.normal(labels[:, None], 1, (40, 3000))).assign(**{"class": labels})
    scorer, _, _ = build(Dataset(frame, "class"))
    assert scorer(np.ones((1, 3000), bool))[0] == 1


def test_neighbours_refuse_what_would_take_too_long():
    with pytest.raises(InputError, match=r"60,000 rows.*search_rows"):
        build(Dataset(planted(60_000), "class"), scorer="knn")
