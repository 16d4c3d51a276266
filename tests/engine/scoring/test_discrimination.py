"""The neighbourhood discrimination index, and the stages of ndi-forest."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from subsetlab import InputError
from subsetlab.methods.papers.ndi_filter import redundancy_window
from subsetlab.methods.papers.ndi_forest import balanced_columns
from subsetlab.scoring.discrimination import Discrimination
from subsetlab.tasks import TaskRunner
from tables import as_prepared, awkward_rows, finished, near_copies

tables = st.builds(awkward_rows, st.integers(12, 300), st.integers(2, 5), st.integers(0, 999))
radii = st.sampled_from([0.05, 0.25, 0.5, 0.95])


def relation(data, columns, radius):
    values = data.in_unit_range().astype(float)[columns]
    return np.abs(values[:, :, None] - values[:, None]).max(axis=0, initial=0) <= radius + 1e-6


def same_class(data):
    return data.labels[:, None] == data.labels


def conditional(first, second):
    return np.log(second.sum() / (first & second).sum())


def mutual(first, second):
    return np.log(first.size * (first & second).sum() / (float(first.sum()) * second.sum()))


@given(tables, radii)
def test_the_indices_equal_their_twins(data, radius):
    index, singles = (
        Discrimination(data, radius, TaskRunner()),
        [relation(data, [column], radius) for column in range(6)],
    )
    shared = index.shared_pairs()
    for column in range(6):
        assert index.mutual(shared, column) == pytest.approx([mutual(singles[column], each) for each in singles])
    assert index.relevance() == pytest.approx([mutual(same_class(data), each) for each in singles])
    pair = index.relations[0] & index.relations[2]
    assert index.entropy(pair) == pytest.approx(conditional(same_class(data), relation(data, [0, 2], radius)))
    expected = [conditional(same_class(data), relation(data, [0, 2, column], radius)) for column in range(6)]
    assert index.entropy_with(pair, np.arange(6)) == pytest.approx(expected)


@given(tables, radii)
def test_bounds_and_identities(data, radius):
    index = Discrimination(data, radius, TaskRunner())
    shared = index.shared_pairs()
    matrix = np.array([index.mutual(shared, column) for column in range(6)])
    own = matrix.diagonal()  # I(a; a) is H(a)
    np.testing.assert_allclose(matrix, matrix.T)
    assert 0 <= own.min() <= own.max() <= np.log(len(data.labels)) + 1e-9
    assert (matrix <= np.minimum.outer(own, own) + 1e-9).all()
    assert index.entropy_with(index.everything, np.arange(6)).min() >= 0
    first, second = (relation(data, [column], radius) for column in (0, 1))
    assert matrix[0, 1] == pytest.approx(own[0] - conditional(first, second))


def test_many_columns_and_long_relations_are_counted_whole():
    data = as_prepared(np.random.default_rng(0).random((23, 700)), np.arange(700) % 2)
    related = np.array([relation(data, [column], 0.2).ravel() for column in range(23)], float)
    counted = 2 * Discrimination(data, 0.2, TaskRunner()).shared_pairs() + 700
    np.testing.assert_array_equal(np.triu(counted), np.triu(related @ related.T))


def test_mutual_index_and_significance_can_be_negative():
    """The paper says that they cannot. Here the neighbours on the first column always differ in class."""
    data = as_prepared([[0, 0.3, 0.6, 1], [0, 1, 0, 1]], [0, 1, 0, 1])
    index = Discrimination(data, 0.45, TaskRunner())
    assert index.mutual(index.shared_pairs(), 0)[1] < 0
    assert index.entropy(index.everything) - index.entropy_with(index.everything, np.array([0]))[0] < 0


@given(tables, radii, st.permutations(range(6)))
def test_the_redundancy_window_equals_its_twin(data, radius, ranked):
    admitted, waiting = ranked[:1], ranked[1:]
    while waiting:
        window, waiting, frozen = waiting[: len(admitted)], waiting[len(admitted) :], list(admitted)
        before = conditional(same_class(data), relation(data, frozen, radius))
        for column in window:
            if before - conditional(same_class(data), relation(data, [*frozen, column], radius)) > 1e-3:
                admitted.append(column)
    assert redundancy_window(Discrimination(data, radius, TaskRunner()), np.array(ranked), 1e-3) == admitted


@pytest.mark.parametrize("cut", ["gap", "chance"])
def test_near_copies_share_a_cluster(cut):
    history = finished(near_copies(), "ndi-forest", radius=0.1, cut=cut, folds=0).history
    tree, elimination = history.charts
    clusters = [{history.columns[index] for index in group} for group in tree.groups]
    for group in range(5):
        copies = {f"group{group}_{copy}" for copy in range(4)}
        assert any(copies <= cluster and len(cluster) < 8 for cluster in clusters)
    assert len(tree.links) == len(history.columns) - 1
    assert elimination.chosen == history.sizes[-1]


def test_each_tree_gets_both_halves_in_proportion():
    relevance = np.random.default_rng(0).permutation(20)
    allowed = balanced_columns(relevance, 50, np.random.default_rng(0))
    assert set(allowed[:, relevance >= 10].sum(axis=1)) == set(allowed[:, relevance < 10].sum(axis=1)) == {7}
    assert allowed.any(axis=0).all()


def test_a_table_too_large_for_memory_is_refused():
    with pytest.raises(InputError, match=r"20,000 columns.*'screen'"):
        Discrimination(as_prepared(np.zeros((20_000, 4)), [0, 1, 0, 1]), 0.1, TaskRunner())
