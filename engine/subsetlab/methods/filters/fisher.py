"""Ranking by Fisher score."""

from collections.abc import Iterator

import numpy as np

from subsetlab.evaluation.importance import fisher_scores
from subsetlab.methods.base import FILTER_DEFAULTS, Family, Method, Problem, Step
from subsetlab.methods.filters.outcome import CURVE, keep_ranked
from subsetlab.methods.ranking import SIZE, as_weights


def search(problem: Problem) -> Iterator[Step]:
    scores = fisher_scores(problem.data)
    yield from keep_ranked(problem, np.argsort(-scores, kind="stable"), as_weights(scores))


METHOD = Method(
    id="fisher",
    name="Fisher score",
    family=Family.FILTER,
    summary="Ranks each column by how far apart the class averages lie. The quickest look at a very wide table.",
    weights_title="Fisher score: as a share of the highest",
    search=search,
    parameters=(SIZE, CURVE),
    defaults=FILTER_DEFAULTS,
    usual_rows=20_000,
)
