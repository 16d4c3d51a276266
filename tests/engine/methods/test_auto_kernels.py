"""The measures of `auto`, against slow twins."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, balanced_accuracy_score, r2_score

from subsetlab import Dataset
from subsetlab.evaluation.splitters.k_fold import KFold
from subsetlab.methods.auto.kernel.constants import PRIOR_WEIGHT
from subsetlab.methods.auto.kernel.kernel_regression import KernelRegression
from subsetlab.methods.auto.kernel.kernel_score import CATEGORY_SQUARED_DISTANCE
from subsetlab.methods.auto.kernel.nca import NcaScore
from subsetlab.methods.auto.kernel.shortlist import above_shadows
from subsetlab.methods.auto.pairs import interaction_statistics
from subsetlab.tasks import TaskRunner
from tables import as_number, as_prepared, awkward, prepared


def slow_kernel(data, references, row, column_weights, gamma):
    """The references outside the row's group, and their weights."""
    values, others = data.filled().astype(float), references[data.groups[references] != data.groups[row]]
    differences = values[:, others] - values[:, [row]]
    distances = column_weights @ np.where(
        data.levels[:, None] > 0, CATEGORY_SQUARED_DISTANCE * (differences != 0), differences**2
    )
    return others, np.maximum(1 - gamma * (distances - distances.min()) / 16, 0) ** 16


def slow_probabilities(data, references, class_weights, column_weights, gamma):
    """Each [row, class]'s probability, and the prior."""
    labels = data.labels
    prior = np.bincount(labels, class_weights[labels]) / class_weights[labels].sum()
    class_factors = prior / (np.bincount(labels[references]) / len(references))
    kernels = (slow_kernel(data, references, row, column_weights, gamma) for row in range(len(labels)))
    sums = np.array([np.bincount(labels[others], kernel, len(prior)) for others, kernel in kernels])
    sums = sums * class_factors + PRIOR_WEIGHT * prior
    return sums / sums.sum(axis=1, keepdims=True), prior


def slow_row_scores(data, references, class_weights, column_weights, gamma):
    labels, (probabilities, prior) = (
        data.labels,
        slow_probabilities(data, references, class_weights, column_weights, gamma),
    )
    gains = np.log(probabilities / prior)[np.arange(len(labels)), labels]
    return gains * class_weights[labels] / class_weights[labels].sum()


@pytest.mark.parametrize("balanced", [False, True])
def test_the_kernels_accuracy_equals_its_twin(balanced):
    data = prepared(Dataset(awkward(90, 3), "class"))
    data = data.take(np.flatnonzero((data.labels > 0) | (np.arange(90) < 30)))
    rows, class_weights = np.arange(data.row_count), np.array([2.0, 1, 1])
    data = replace(data, groups=rows, target=replace(data.target, balanced=balanced))
    nca = NcaScore(data, rows, class_weights, TaskRunner())
    for column in range(5):
        nca.add(column)
    predicted = slow_probabilities(data, rows, class_weights, np.ones(5), 0.7)[0].argmax(axis=1)
    expected = (balanced_accuracy_score if balanced else accuracy_score)(data.labels, predicted)
    assert nca.performance(0.7, 0.0) == pytest.approx(expected)


@given(seed=st.integers(0, 999), rows=st.integers(20, 70), classes=st.integers(2, 4), gamma=st.floats(0.05, 4))
def test_the_nca_score_equals_its_twin(seed, rows, classes, gamma):
    random = np.random.default_rng(seed)
    data = replace(prepared(Dataset(awkward(rows, classes, seed), "class")), groups=random.integers(0, rows // 2, rows))
    references, class_weights = np.arange(rows - 5), random.uniform(1, 3, classes)
    nca, held = NcaScore(data, references, class_weights, TaskRunner()), np.array([1.0, 1, 0, 1, 0])
    for column in range(4):
        nca.add(column)
    nca.add(2, -1.0)

    def twin(column_weights):
        return pytest.approx(slow_row_scores(data, references, class_weights, column_weights, gamma).sum(), abs=1e-5)

    assert nca.scores(np.array([gamma]))[0] == twin(held)
    for columns, weight in [([0, 1, 3], -1.0), ([2, 4], 0.1)]:
        for column, score in zip(columns, nca.scores_with_each(np.array(columns), weight, gamma), strict=True):
            assert score == twin(held + weight * np.eye(5)[column])


@given(seed=st.integers(0, 999), rows=st.integers(20, 70), gamma=st.floats(0.05, 4))
def test_kernel_regression_equals_its_twin(seed, rows, gamma):
    groups, references = np.random.default_rng(seed).integers(0, rows // 2, rows), np.arange(rows - 5)
    data = replace(as_number(prepared(Dataset(awkward(rows, 3, seed), "class"))), groups=groups)
    regression, held, targets = KernelRegression(data, references, TaskRunner()), np.ones(5), data.quantity.standardised
    for column in range(5):
        regression.add(column)
    scores = [*regression.scores(np.array([gamma])), *regression.scores_with_each(np.arange(5), -1.0, gamma)]
    for score, column_weights in zip(scores, [held, *(held - np.eye(5))], strict=True):
        kernels = (slow_kernel(data, references, row, column_weights, gamma) for row in range(rows))
        predicted = [np.average(targets[others], weights=kernel) for others, kernel in kernels]
        assert regression.performance(gamma, score) == pytest.approx(r2_score(targets, predicted), abs=1e-4)


@given(seed=st.integers(0, 999), rows=st.integers(8, 300), classes=st.integers(2, 4))
def test_the_pair_scan_equals_its_twin(seed, rows, classes):
    random = np.random.default_rng(seed)
    indicators, labels = random.random((21, rows)) < random.random((21, 1)), random.integers(0, classes, rows)
    sizes = np.unique(labels, return_counts=True)[1]
    covariances = np.array([np.cov(indicators[:, labels == label], bias=True) for label in np.unique(labels)])
    spread = (covariances - np.average(covariances, axis=0, weights=sizes)) ** 2
    expected = np.tril(16 * np.tensordot(sizes, spread, 1), -1)
    partners, statistics = interaction_statistics(indicators, labels, TaskRunner())
    assert statistics == pytest.approx(expected.max(axis=1), abs=2e-3)
    assert statistics == pytest.approx(expected[np.arange(21), partners], abs=2e-3)


def test_shadows_keep_a_columns_values_and_its_groups():
    random, groups = np.random.default_rng(0), np.repeat(np.arange(40) * 3, np.arange(40) % 4 + 1)
    bins = np.tile(groups.astype(np.uint8), (2, 1))
    data = as_prepared(bins, groups % 2)
    plain, grouped = (
        KFold().shadows(bins, replace(data, groups=each), random, TaskRunner()) for each in (None, groups)
    )
    np.testing.assert_array_equal(np.sort(plain), bins)
    for shadow in grouped:
        assert len(set(shadow)) == len(set(zip(groups, shadow, strict=True))) == 40
    assert max((grouped[0] == grouped[1]).mean(), (grouped == bins).mean(), (plain == bins).mean()) < 0.2


@pytest.mark.parametrize(
    ("ranking", "passing"), [("ssrsrr", 1), ("rrsssr", 2), ("rsrrrss", 4), ("rrrssrsrss", 3), ("ssrrrrrrs", 6)]
)
def test_the_shortlist_has_two_columns_for_each_shadow(ranking, passing):
    ranked = np.array([index + 100 * (kind == "s") for index, kind in enumerate(ranking)])
    assert above_shadows(ranked, 100, 500).tolist() == ranked[ranked < 100][:passing].tolist()
