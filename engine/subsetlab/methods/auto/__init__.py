"""The default method. It takes the route that suits the table, and each route rates subsets by a model of its own."""

from dataclasses import replace

from subsetlab.arrays import Bools
from subsetlab.data.sample import Sample
from subsetlab.methods.auto.boosting import stages as boosting_stages
from subsetlab.methods.auto.boosting.constants import MAX_CELLS, MAX_ROWS
from subsetlab.methods.auto.boosting.stages import Valued
from subsetlab.methods.auto.kernel import rating as kernel_rating
from subsetlab.methods.auto.kernel import stages as kernel_stages
from subsetlab.methods.base import Family, Method, OwnRating, Problem, Steps
from subsetlab.methods.filters.base import CURVE

_KERNEL_ROWS = 20_000


def _rows_for(table_rows: int, sample: Sample) -> int:
    width = len(sample.columns)
    return (
        min(MAX_ROWS, max(MAX_CELLS // width, _KERNEL_ROWS))
        if boosting_stages.suits(table_rows, width, sample)
        else _KERNEL_ROWS
    )


def _route(problem: Problem) -> tuple[Problem, Valued | None]:
    """The problem as its route gets it, and the columns as boosting values them if that is the route.

    Trees cannot start on columns that matter only all together, as in a parity. Among few columns the kernel can.
    """
    if not boosting_stages.suits(problem.table_rows, problem.objective.width, problem.data):
        return problem, None
    valued = boosting_stages.valued(problem)
    if valued.valuation.beyond_chance or not kernel_rating.sees_a_signal(problem):
        return problem, valued
    problem.budget.begin_stage()
    return replace(problem, data=problem.data.subsample(_KERNEL_ROWS, problem.generator)), None


def search(problem: Problem) -> Steps:
    problem, valued = _route(problem)
    yield from boosting_stages.search(problem, valued) if valued else kernel_stages.search(problem)


def rate(problem: Problem, mask: Bools) -> OwnRating:
    problem, valued = _route(problem)
    return valued.rate(mask, problem.objective.required) if valued else kernel_rating.rate(problem, mask)


METHOD = Method(
    id="auto",
    name="Auto",
    family=Family.AUTO,
    summary="Start here. Finds a small, accurate subset of any table, including columns that only matter together.",
    weights_title="Importance: how much a column is needed",
    search=search,
    parameters=(CURVE,),
    rate=rate,
    confirmed_by_folds=True,
    defaults={"screen": 0},
    rows_for=_rows_for,
)
