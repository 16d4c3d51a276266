"""Minimum redundancy, maximum relevance (Peng, Long and Ding, 2005)."""

from collections.abc import Iterator

import numpy as np

from subsetlab.arrays import Bools, Ints
from subsetlab.evaluation.importance import fisher_scores
from subsetlab.methods.base import FILTER_DEFAULTS, Family, Method, Problem, Step
from subsetlab.methods.filters.information import USUAL_ROWS, Information
from subsetlab.methods.filters.outcome import CURVE, keep_ranked
from subsetlab.methods.ranking import SIZE, as_weights, largest_size
from subsetlab.parameters import Choice


def pick(information: Information, required: Bools, size: int, quotient: bool) -> Ints:
    """Up to `size` columns in the order of choice, the required ones first.

    Columns with no gain are never picked: having no redundancy either, they would displace useful ones.
    """
    picked, left = np.flatnonzero(required).tolist(), np.flatnonzero((information.gains > 0) & ~required)
    redundancy, counted = np.zeros(len(left)), 0
    while len(picked) < size and len(left):
        for column in picked[counted:]:
            redundancy += information.mutual(column, left)
        counted = len(picked)
        gains, mean = information.gains[left], redundancy / max(counted, 1)
        column = int(left[(gains / (mean + 1e-9) if quotient else gains - mean).argmax()])
        picked.append(column)
        left, redundancy = left[left != column], redundancy[left != column]
    return np.array(picked, np.int64)


def search(problem: Problem) -> Iterator[Step]:
    information, size = Information(problem.data, problem.runner), largest_size(problem)
    order = pick(information, problem.objective.required, size, problem.settings["criterion"] == "quotient")
    if len(order) < size:
        rest = np.argsort(-fisher_scores(problem.data), kind="stable")
        order = np.concatenate([order, rest[~np.isin(rest, order)]])
    yield from keep_ranked(problem, order, as_weights(information.gains))


METHOD = Method(
    id="mrmr",
    name="mRMR",
    family=Family.FILTER,
    summary="Ranks columns that tell much about the class and little about each other. Pick it when many overlap.",
    weights_title="Relevance: information gain as a share of the highest",
    search=search,
    parameters=(
        SIZE,
        Choice(
            "criterion", "Criterion", "difference",
            "Whether a column's redundancy is taken from its relevance, or divides it. Dividing punishes overlap more.",
            {"difference": "Difference (MID)", "quotient": "Quotient (MIQ)"}, advanced=True,
        ),
        CURVE,
    ),
    defaults=FILTER_DEFAULTS,
    usual_rows=USUAL_ROWS,
)  # fmt: skip
