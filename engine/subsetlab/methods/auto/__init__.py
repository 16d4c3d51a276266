"""The default method: shortlist columns against shuffled copies, then drop those that the others make needless."""

from subsetlab.methods.auto.stages import search
from subsetlab.methods.base import Family, Method

METHOD = Method(
    id="auto",
    name="Auto",
    family=Family.AUTO,
    summary="Start here. Finds a small, accurate subset of any table, including columns that only matter together.",
    weights_title="Standing: how much a column is needed",
    search=search,
    defaults={"screen": 0, "scorer": "knn"},
    usual_rows=20_000,
)
