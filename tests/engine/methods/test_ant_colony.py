"""Similarities, communities and the ant colony."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats.contingency import association

from subsetlab import Dataset, FeatureSelector, InputError
from subsetlab.data.checks.resolution import NO_TARGET
from subsetlab.data.similarity import Similarity
from subsetlab.kernels.ants import walk_rings
from subsetlab.methods.papers.ant_colony import normalised
from subsetlab.methods.papers.communities import STRONGEST, Graph, find_communities, softmax_scaled
from subsetlab.reporting.run.records import result_record
from subsetlab.tasks import CancellationToken, TaskRunner
from tables import as_prepared, awkward_rows, finished, near_copies


def slow_similarity(first, second, first_nominal, second_nominal):
    if np.ptp(first) == 0 or np.ptp(second) == 0:
        return 0
    if first_nominal and second_nominal:
        return association(pd.crosstab(first, second).to_numpy(), "cramer")
    if first_nominal or second_nominal:
        kinds, numbers = (first, second) if first_nominal else (second, first)
        return np.sqrt(pd.Series(numbers).groupby(kinds).transform("mean").var() / pd.Series(numbers).var())
    return abs(np.corrcoef(first, second)[0, 1])


@given(st.builds(awkward_rows, st.integers(12, 90), st.integers(2, 5), st.integers(0, 999)))
def test_similarities_equal_their_twin(data):
    values, nominal, some = data.filled().astype(float), data.levels > 0, np.array([4, 0, 1])
    expected = [[slow_similarity(values[a], values[b], nominal[a], nominal[b]) for b in range(6)] for a in some]
    np.testing.assert_allclose(Similarity(data).of(some), expected, atol=1e-3)


def test_the_graph_keeps_the_strongest_links_of_a_wide_table():
    values = np.random.default_rng(0).normal(size=(300, 30))
    graph, matrix = Graph.of(Similarity(as_prepared(values, [0] * 30)), TaskRunner()), np.abs(np.corrcoef(values))
    others = matrix[~np.eye(300, dtype=bool)]
    np.testing.assert_allclose(graph.strengths, -np.sort(-others.reshape(300, -1))[:, :STRONGEST], atol=1e-5)
    assert len(graph.links(0.9)[0]) == pytest.approx((softmax_scaled(others) >= 0.9).sum(), abs=2)


def modularity(labels, links):
    total = 0.0
    for community in set(labels):
        members = {node for node, label in enumerate(labels) if label == community}
        inner, degrees = sum(set(link) <= members for link in links), sum(len(set(link) & members) for link in links)
        weight = 1 + 2 * inner / (len(members) * (len(members) - 1)) if len(members) > 1 else 1
        total += weight * (inner / len(links) - (degrees / (2 * len(links))) ** 2)
    return total


def communities(size, links):
    sources, targets = np.array(sorted([*links, *(link[::-1] for link in links)]), np.int64).reshape(-1, 2).T.copy()
    return find_communities(size, sources, targets, CancellationToken()).tolist()


@given(st.sets(st.sampled_from(list(combinations(range(10), 2))), min_size=1, max_size=25))
def test_no_single_move_improves_the_communities(links):
    labels = communities(10, links)
    reached = modularity(labels, links)
    assert reached >= modularity(list(range(10)), links)
    for node, other in [*links, *(link[::-1] for link in links)]:
        assert (
            modularity([labels[other] if each == node else labels[each] for each in range(10)], links) < reached + 1e-9
        )


def test_bridged_cliques_are_told_apart_and_no_links_is_one_community():
    links = [link for start in range(0, 40, 5) for link in combinations(range(start, start + 5), 2)]
    labels = communities(40, [*links, *((start - 1, start) for start in range(5, 40, 5))])
    assert pd.factorize(np.array(labels))[0].tolist() == [node // 5 for node in range(40)]
    assert communities(4, []) == [0] * 4


@pytest.mark.parametrize("rivals", [1, 3])
@pytest.mark.parametrize("seed", range(5))
def test_a_greedy_ant_walks_like_its_twin(rivals, seed):
    random = np.random.default_rng(seed)
    similarity = Similarity(as_prepared(random.normal(size=(9, 6)), [0] * 6))
    graph, matrix, relevance = (
        Graph.of(similarity, TaskRunner()),
        similarity.of(np.arange(9)),
        random.uniform(0.6, 1, 9),
    )
    ring, before = random.permutation(8), random.uniform(0.1, 1, (9, 2)) * [3, 1]
    earlier = np.full((9, rivals), -1, np.float32)
    earlier[:, 0] = matrix[8]

    def walk(order):
        chosen = [8]
        for column in order:
            heuristic = relevance[column] * (1 - np.sort(matrix[column, chosen])[-rivals:].mean())
            if before[column, 0] * heuristic**2 > before[column, 1] * (1 - heuristic) ** 2:
                chosen.append(column)
        selected = np.isin(np.arange(8), chosen)
        return 0.8 * before[:8] + np.column_stack([selected, ~selected])

    after, state = before.copy(), random.integers(0, 2**64, 1, np.uint64)
    walk_rings(
        ring, np.array([0, 8]), state, relevance, graph.neighbours, graph.strengths, earlier, 1, 1.0, 2.0, 0.2, after
    )
    assert any(np.allclose(after[:8], walk(np.roll(way, start))) for way in (ring, ring[::-1]) for start in range(8))


def test_normalised_pheromone_gives_each_community_its_share():
    assert normalised(np.array([1.0, 3.0, 5.0, 2.0]), np.array([0, 0, 1, 0])) == pytest.approx(
        [1 / 8, 3 / 8, 1 / 4, 1 / 4]
    )


@pytest.mark.parametrize("mutation", ["places", "states", "none"])
def test_communities_and_mutations_are_reported(mutation):
    history = finished(near_copies(), "ant-colony", mutation=mutation, folds=0).history
    groups = [{history.columns[index] for index in group} for group in history.charts[0].groups]
    assert sorted(sum(name.startswith("group") for name in group) for group in groups)[-5:] == [4] * 5
    assert all(len({name[:6] for name in group} - {"noise_"}) <= 1 for group in groups)
    assert (np.nansum(history.traces["Mutations"]) > 0) == (mutation != "none")
    assert (
        0 < np.nanmin(history.traces["Pheromone change rate"]) < np.nanmax(history.traces["Pheromone change rate"]) <= 1
    )


def test_without_a_target_one_column_stands_for_each_group():
    frame = near_copies(noise=0).drop(columns="class")
    run = finished(Dataset(frame, NO_TARGET), "ant-colony")
    record = result_record(run)
    assert sorted(name[:6] for name in record["selected"]) == [f"group{group}" for group in range(5)]
    assert (record["held_out"], record["signal"], record["rules"], record["target"]) == (None,) * 4
    assert 0.9 < record["search_score"] < 1
    assert (
        tuple(FeatureSelector("ant-colony", {"iterations": 40}).fit(frame).get_feature_names_out())
        == run.answer.selected
    )


def test_other_methods_ask_for_a_target():
    with pytest.raises(InputError, match=r"needs a target.*ant-colony"):
        finished(Dataset(near_copies(), NO_TARGET), "genetic")
