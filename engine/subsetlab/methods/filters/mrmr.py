"""Minimum redundancy, maximum relevance (Peng, Long and Ding, 2005). For a number, both are correlations."""

import numpy as np

from subsetlab.arrays import Bools, Ints
from subsetlab.evaluation.importance import fisher_scores
from subsetlab.methods.base import Problem, Steps
from subsetlab.methods.filters.base import CURVE, filter_method
from subsetlab.methods.filters.dependence import Dependence, measure_dependence
from subsetlab.methods.ranking import SIZE, as_weights, keep_best, largest_size
from subsetlab.parameters import Choice


def pick(dependence: Dependence, required: Bools, size: int, quotient: bool) -> Ints:
    """Up to `size` columns in the order of choice, the required ones first.

    Columns with no relevance are never picked: having no redundancy either, they would displace useful ones.
    """
    picked, left = np.flatnonzero(required).tolist(), np.flatnonzero((dependence.relevance > 0) & ~required)
    redundancy, counted = np.zeros(len(left)), 0
    while len(picked) < size and len(left):
        for column in picked[counted:]:
            redundancy += dependence.redundancy(column, left)
        counted = len(picked)
        gains, mean = dependence.relevance[left], redundancy / max(counted, 1)
        column = int(left[(gains / (mean + 1e-9) if quotient else gains - mean).argmax()])
        picked.append(column)
        left, redundancy = left[left != column], redundancy[left != column]
    return np.array(picked, np.int64)


def search(problem: Problem) -> Steps:
    dependence, size = measure_dependence(problem.data, problem.runner, normalised=False), largest_size(problem)
    order = pick(dependence, problem.objective.required, size, problem.settings["criterion"] == "quotient")
    if len(order) < size:
        rest = np.argsort(-fisher_scores(problem.data), kind="stable")
        order = np.concatenate([order, rest[~np.isin(rest, order)]])
    yield from keep_best(problem, order, as_weights(dependence.relevance))


METHOD = filter_method(
    id="mrmr",
    name="mRMR",
    summary="Ranks columns that tell much about the target and little about each other. Pick it when many overlap.",
    weights_title="Relevance: information gain, or correlation with a number, as a share of the highest",
    search=search,
    parameters=(
        SIZE,
        Choice(
            "criterion", "Criterion", "difference",
            "Whether a column's redundancy is taken from its relevance, or divides it. Dividing weighs overlap more.",
            {"difference": "Difference (MID)", "quotient": "Quotient (MIQ)"}, advanced=True,
        ),
        CURVE,
    ),
)  # fmt: skip
