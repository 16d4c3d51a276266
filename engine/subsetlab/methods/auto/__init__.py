"""The default method: a shortlist by forest importance, then backward elimination on a kernel score."""

from subsetlab.methods.auto.stages import search
from subsetlab.methods.base import Family, Method

METHOD = Method(
    id="auto",
    name="Auto",
    family=Family.AUTO,
    summary="Start here. Finds a small, accurate subset of any table, including columns that only matter together.",
    weights_title="Importance: how much a column is needed",
    search=search,
    defaults={"screen": 0},
    usual_rows=20_000,
)
