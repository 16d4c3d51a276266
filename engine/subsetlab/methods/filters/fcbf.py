"""The fast correlation-based filter (Yu and Liu, 2003)."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from subsetlab.arrays import Bools, Ints
from subsetlab.methods.base import FILTER_DEFAULTS, Family, Method, Problem, Step
from subsetlab.methods.filters.information import USUAL_ROWS, Information
from subsetlab.methods.filters.outcome import CURVE, THRESHOLD, best_first, conclude, within_limits
from subsetlab.methods.ranking import as_weights, size_ladder


def predominant(information: Information, required: Bools, threshold: float | None) -> Iterator[tuple[int, float]]:
    """By falling relevance, the columns that are closer to the class than to any required or earlier one.

    Each comes with the share of the columns that are settled.
    """

    def not_covered(columns: Ints, by: int) -> Ints:
        return columns[information.uncertainty(by, columns) < information.relevance[columns]]

    left = best_first(information.relevance * (information.relevant(threshold) & ~required))
    candidates = len(left)
    for column in np.flatnonzero(required).tolist():
        left = not_covered(left, column)
    while len(left):
        yield int(left[0]), 1 - len(left) / candidates
        left = not_covered(left[1:], int(left[0]))


def search(problem: Problem) -> Iterator[Step]:
    information, objective = Information(problem.data, problem.runner), problem.objective
    weights, room = as_weights(information.relevance), objective.limit - int(objective.required.sum())
    watched = set(size_ladder(1, room) if problem.settings["curve"] else ())
    chosen: list[int] = []
    # One column more than there is room for shows that the limit left some out.
    found = islice(predominant(information, objective.required, problem.settings["threshold"]), room + 1)
    for column, done in problem.budget.in_time(found):
        if len(chosen) in watched:
            yield from problem.watch("grow", within_limits(problem, chosen), weights, done)
        chosen.append(column)
    yield conclude(problem, chosen, weights)


METHOD = Method(
    id="fcbf",
    name="Fast correlation (FCBF)",
    family=Family.FILTER,
    summary="Drops every column that a better one already covers. Pick it to thin out thousands of columns quickly.",
    weights_title="Relevance: symmetric uncertainty as a share of the highest",
    search=search,
    parameters=(THRESHOLD, CURVE),
    defaults=FILTER_DEFAULTS,
    usual_rows=USUAL_ROWS,
)
