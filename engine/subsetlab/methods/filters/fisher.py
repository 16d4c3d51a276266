"""Ranking by Fisher score, or for a number by the F-test."""

import numpy as np

from subsetlab.evaluation.importance import fisher_scores
from subsetlab.methods.base import Problem, Steps
from subsetlab.methods.filters.base import CURVE, filter_method
from subsetlab.methods.ranking import SIZE, as_weights, keep_best


def search(problem: Problem) -> Steps:
    scores = fisher_scores(problem.data)
    yield from keep_best(problem, np.argsort(-scores, kind="stable"), as_weights(scores))


METHOD = filter_method(
    id="fisher",
    name="Fisher score",
    summary="Ranks each column by how far apart the classes lie, or by an F-test. The quickest look at a wide table.",
    weights_title="Fisher score, or F statistic for a number: as a share of the highest",
    search=search,
    parameters=(SIZE, CURVE),
)
