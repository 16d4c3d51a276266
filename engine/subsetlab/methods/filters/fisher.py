"""Ranking by Fisher score."""

from collections.abc import Iterator

from subsetlab.methods.base import FILTER_DEFAULTS, Family, Method, Problem, Step
from subsetlab.methods.ranking import SIZE, keep_best_by
from subsetlab.scoring.screening import fisher_scores


def search(problem: Problem) -> Iterator[Step]:
    yield from keep_best_by(problem, fisher_scores(problem.data))


METHOD = Method(
    id="fisher",
    name="Fisher score",
    family=Family.FILTER,
    summary="Ranks each column by how far apart the class averages lie. The quickest look at a very wide table.",
    weights_title="Fisher score: as a share of the highest",
    search=search,
    parameters=(SIZE,),
    defaults=FILTER_DEFAULTS,
    usual_rows=20_000,
)
