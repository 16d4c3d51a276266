"""Ranking by information gain."""

import numpy as np

from subsetlab.evaluation.importance import fisher_scores
from subsetlab.methods.base import Problem, Steps
from subsetlab.methods.filters.base import CURVE, filter_method
from subsetlab.methods.filters.information import Information
from subsetlab.methods.ranking import SIZE, as_weights, keep_best


def search(problem: Problem) -> Steps:
    gains = Information(problem.data, problem.runner).gains
    # Every column that discretisation leaves whole has no gain at all, so ties are common.
    order = np.lexsort((-fisher_scores(problem.data), -gains))
    yield from keep_best(problem, order, as_weights(gains))


METHOD = filter_method(
    id="info-gain",
    name="Information gain",
    summary="Ranks each column by what it tells about the target. Pick it for categories, counts or skewed numbers.",
    weights_title="Information gain: as a share of the highest",
    search=search,
    parameters=(SIZE, CURVE),
    needs_classes=True,
)
