"""Correlation-based feature selection (Hall, 1999)."""

from functools import cache
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

import numpy as np

from subsetlab.arrays import Bools, Doubles
from subsetlab.methods.base import Problem, Steps
from subsetlab.methods.filters.base import CURVE, filter_method, grow_to
from subsetlab.methods.filters.dependence import Dependence, measure_dependence
from subsetlab.methods.ranking import as_weights
from subsetlab.parameters import Number


class _Subset(NamedTuple):
    #: Indices among the candidates, in the order of adding.
    members: tuple[int, ...]
    #: Dependence, summed over the members with the target, and over their pairs.
    relevance: float
    redundancy: float
    #: The same between each candidate and the members.
    correlations: Doubles


def best_subset(dependence: Dependence, required: Bools, patience: int) -> list[int]:
    """Best-first search from the required columns, until `patience` expansions in a row find no higher merit.

    Only the pairs that the search meets are measured, and the queue holds only each subset's best untried extension.
    """
    columns = np.flatnonzero((dependence.relevance > 0) | required)
    relevance, counter = dependence.relevance[columns], count()
    queue: list[tuple[float, int, int, _Subset, Doubles]] = []

    @cache
    def correlations_of(index: int) -> Doubles:
        return dependence.redundancy(int(columns[index]), columns)

    def extend(subset: _Subset, index: int) -> _Subset:
        sums = subset.relevance + relevance[index], subset.redundancy + subset.correlations[index]
        return _Subset((*subset.members, index), *sums, subset.correlations + correlations_of(index))

    def push_next(subset: _Subset, merits: Doubles) -> None:
        if len(merits) and merits[index := int(merits.argmax())] > 0:
            heappush(queue, (-float(merits[index]), next(counter), index, subset, merits))
            merits[index] = 0

    def expand(subset: _Subset) -> None:
        variance = 2 * subset.correlations + (len(subset.members) + 1 + 2 * subset.redundancy)
        merits = (subset.relevance + relevance) / np.sqrt(variance)
        merits.put(subset.members, 0)
        push_next(subset, merits)

    best = _Subset((), 0.0, 0.0, np.zeros(len(columns)))
    for index in np.flatnonzero(required[columns]).tolist():
        best = extend(best, index)
    highest, stale = best.relevance / np.sqrt(max(len(best.members) + 2 * best.redundancy, 1)), 0
    visited: set[frozenset[int]] = set()
    expand(best)
    while queue and stale < patience:
        negated, _, index, parent, merits = heappop(queue)
        push_next(parent, merits)
        if (members := frozenset((*parent.members, index))) in visited:
            continue
        visited.add(members)
        subset, stale = extend(parent, index), stale + 1
        if -negated > highest + 1e-9:
            best, highest, stale = subset, -negated, 0
        expand(subset)
    return [int(columns[index]) for index in best.members]


def search(problem: Problem) -> Steps:
    dependence = measure_dependence(problem.data, problem.runner, normalised=True)
    chosen = best_subset(dependence, problem.objective.required, problem.settings["patience"])
    yield from grow_to(problem, chosen, as_weights(dependence.relevance))


METHOD = filter_method(
    id="cfs",
    name="Correlation-based (CFS)",
    summary="Finds columns that go with the target but not with each other. Pick it for a subset with nothing to tune.",
    weights_title="Relevance: symmetric uncertainty, or correlation with a number, as a share of the highest",
    search=search,
    parameters=(
        Number(
            "patience", "Patience", 5, "End after this many subsets in a row are no better.", 1, 100,
            advanced=True,
        ),
        CURVE,
    ),
)  # fmt: skip
