"""The fast correlation-based filter (Yu and Liu, 2003)."""

from collections.abc import Iterator

import numpy as np

from subsetlab.arrays import Bools
from subsetlab.methods.base import FILTER_DEFAULTS, Family, Method, Problem, Step
from subsetlab.methods.filters.information import USUAL_ROWS, Information
from subsetlab.methods.filters.outcome import CURVE, THRESHOLD, best_first, grow_to
from subsetlab.methods.ranking import as_weights


def predominant(information: Information, required: Bools, threshold: float) -> list[int]:
    """By falling relevance, the columns that are closer to the class than to any kept before. Required ones lead."""
    left = best_first(information.relevance * ~required, threshold)
    kept, checked = np.flatnonzero(required).tolist(), 0
    while len(left):
        if checked < len(kept):
            left = left[information.uncertainty(kept[checked], left) < information.relevance[left]]
            checked += 1
        else:
            kept.append(int(left[0]))
            left = left[1:]
    return kept


def search(problem: Problem) -> Iterator[Step]:
    information = Information(problem.data, problem.crew)
    chosen = predominant(information, problem.objective.required, problem.settings["threshold"])
    yield from grow_to(problem, chosen, as_weights(information.relevance))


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
