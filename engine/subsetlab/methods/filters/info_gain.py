"""Ranking by information gain."""

from collections.abc import Iterator

import numpy as np

from subsetlab.evaluation.importance import fisher_scores
from subsetlab.methods.base import FILTER_DEFAULTS, Family, Method, Problem, Step
from subsetlab.methods.filters.information import USUAL_ROWS, Information
from subsetlab.methods.filters.outcome import CURVE, keep_ranked
from subsetlab.methods.ranking import SIZE, as_weights


def search(problem: Problem) -> Iterator[Step]:
    gains = Information(problem.data, problem.runner).gains
    # Every column that discretisation leaves whole has no gain at all, so ties are common.
    order = np.lexsort((-fisher_scores(problem.data), -gains))
    yield from keep_ranked(problem, order, as_weights(gains))


METHOD = Method(
    id="info-gain",
    name="Information gain",
    family=Family.FILTER,
    summary="Ranks each column by how much it tells about the class. Pick it for categories, counts or skewed numbers.",
    weights_title="Information gain: as a share of the highest",
    search=search,
    parameters=(SIZE, CURVE),
    defaults=FILTER_DEFAULTS,
    usual_rows=USUAL_ROWS,
)
