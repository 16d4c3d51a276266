"""The fast correlation-based filter (Yu and Liu, 2003)."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from subsetlab.arrays import Bools, Ints
from subsetlab.methods.base import Problem, Steps
from subsetlab.methods.filters.base import CURVE, THRESHOLD, best_first, conclude, filter_method
from subsetlab.methods.filters.information import Information
from subsetlab.methods.ranking import as_weights, size_grid, within_limits


def predominant(information: Information, required: Bools, threshold: float | None) -> Iterator[tuple[int, float]]:
    """By descending relevance, the columns that are closer to the class than to any required or earlier one.

    Each comes with the share of the columns that are decided.
    """

    def not_redundant(columns: Ints, by: int) -> Ints:
        return columns[information.uncertainty(by, columns) < information.relevance[columns]]

    remaining = best_first(information.relevance * (information.relevant(threshold) & ~required))
    candidates = len(remaining)
    for column in np.flatnonzero(required).tolist():
        remaining = not_redundant(remaining, column)
    while len(remaining):
        yield int(remaining[0]), 1 - len(remaining) / candidates
        remaining = not_redundant(remaining[1:], int(remaining[0]))


def search(problem: Problem) -> Steps:
    information, objective = Information(problem.data, problem.runner), problem.objective
    weights, room = as_weights(information.relevance), objective.limit - int(objective.required.sum())
    watched = set(size_grid(1, room) if problem.settings["curve"] else ())
    chosen: list[int] = []
    # One column more than there is room for shows that the limit left some out.
    found = islice(predominant(information, objective.required, problem.settings["threshold"]), room + 1)
    for column, done in problem.budget.in_time(found):
        if len(chosen) in watched:
            yield from problem.plot_step("grow", within_limits(problem, chosen), weights, done)
        chosen.append(column)
    yield conclude(problem, chosen, weights)


METHOD = filter_method(
    id="fcbf",
    name="Fast correlation (FCBF)",
    summary="Drops every column that a better one already covers. Pick it to thin out thousands of columns quickly.",
    weights_title="Relevance: symmetric uncertainty as a share of the highest",
    search=search,
    parameters=(THRESHOLD, CURVE),
    needs_classes=True,
)
