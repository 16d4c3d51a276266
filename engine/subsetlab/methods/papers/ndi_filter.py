"""The filter of ndi-forest: clusters of columns on a spanning tree, each thinned by a redundancy window."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from subsetlab.arrays import Doubles, Ints
from subsetlab.methods.base import Problem
from subsetlab.methods.report import Clustering
from subsetlab.methods.spanning_tree import components, spanning_tree
from subsetlab.scoring.discrimination import Discrimination

_MAX_SHUFFLED = 100


@dataclass(frozen=True)
class Filtered:
    #: The most relevant first.
    kept: Ints
    #: I(D; a) for each column.
    relevance: Doubles
    tree: Clustering


def filter_columns(problem: Problem, radius: float) -> Filtered:
    measure, kept = Discrimination(problem.data, radius, problem.runner), problem.objective.required.copy()
    links = spanning_tree(measure.width, partial(measure.mutual, measure.shared_pairs()), problem.runner.token)
    strengths = np.array([strength for _, _, strength in links])
    level = _largest_gap(strengths) if problem.settings["cut"] == "gap" else _permutation_level(problem, radius)
    clusters, relevance = components(measure.width, [link for link in links if link[2] > level]), measure.relevance()
    for cluster in map(np.array, clusters):
        problem.runner.token.checkpoint()
        ranked = cluster[np.argsort(-relevance[cluster], kind="stable")]
        kept[redundancy_window(measure, ranked, problem.settings["tolerance"])] = True
    order = np.argsort(-relevance, kind="stable")
    return Filtered(order[kept[order]], relevance, Clustering("Cluster tree", clusters, tuple(links)))


def redundancy_window(measure: Discrimination, ranked: Ints, tolerance: float) -> list[int]:
    """From the first column on, test as many columns at once as are already admitted, against those."""
    admitted, relation, index = [int(ranked[0])], measure.relations[ranked[0]].copy(), 1
    entropy = measure.entropy(relation)
    while index < len(ranked) and entropy > tolerance:
        window = ranked[index : index + len(admitted)]
        index += len(window)
        if significant := window[entropy - measure.entropy_with(relation, window) > tolerance].tolist():
            admitted += significant
            relation &= np.bitwise_and.reduce(measure.relations[significant])
            entropy = measure.entropy(relation)
    return admitted


def _largest_gap(strengths: Doubles) -> float:
    ordered = np.sort(strengths)
    return float(ordered[np.diff(ordered).argmax()]) if len(ordered) > 1 else -np.inf


def _permutation_level(problem: Problem, radius: float) -> float:
    """The strongest link among columns whose rows have each been shuffled."""
    some = problem.data.select_columns(problem.generator.permutation(problem.objective.width)[:_MAX_SHUFFLED])
    shuffled = replace(some, values=problem.generator.permuted(some.values, axis=1))
    measure = Discrimination(shuffled, radius, problem.runner)
    shared = measure.shared_pairs()
    return max(measure.mutual(shared, column)[:column].max(initial=0) for column in range(measure.width))
