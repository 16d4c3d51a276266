"""The default method. It takes the route that suits the table, and each route rates subsets by a model of its own."""

from subsetlab.arrays import Bools
from subsetlab.methods.auto.kernel import rating as kernel_rating
from subsetlab.methods.auto.kernel import stages as kernel_stages
from subsetlab.methods.base import Family, Method, OwnRating, Problem, Steps


def search(problem: Problem) -> Steps:
    return kernel_stages.search(problem)


def rate(problem: Problem, mask: Bools) -> OwnRating:
    return kernel_rating.rate(problem, mask)


METHOD = Method(
    id="auto",
    name="Auto",
    family=Family.AUTO,
    summary="Start here. Finds a small, accurate subset of any table, including columns that only matter together.",
    weights_title="Importance: how much a column is needed",
    search=search,
    rate=rate,
    confirmed_by_folds=True,
    defaults={"screen": 0},
    usual_rows=20_000,
)
