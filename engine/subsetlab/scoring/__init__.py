"""From a subset of columns to a score."""

from collections.abc import Callable
from dataclasses import dataclass

from subsetlab.parameters import Choice, Number, Switch
from subsetlab.scoring.additive import bayes_scorer, fuzzy_scorer
from subsetlab.scoring.base import Scorer, Task
from subsetlab.scoring.knn import NeighbourScorer


@dataclass(frozen=True)
class ScorerKind:
    name: str
    build: Callable[[Task], Scorer]
    #: How many rows a search uses unless told otherwise.
    usual_rows: int


SCORERS = {
    "fuzzy": ScorerKind("Fuzzy rules", fuzzy_scorer, 20_000),
    "knn": ScorerKind("Nearest neighbours", NeighbourScorer, 2_000),
    "bayes": ScorerKind("Naive Bayes", bayes_scorer, 20_000),
}

PARAMETERS = (
    Choice(
        "scorer", "Score with", "fuzzy",
        "The classifier that rates each subset during the search. Nearest neighbours is slower, but sees columns "
        "that only matter together.",
        {key: kind.name for key, kind in SCORERS.items()},
    ),
    Number("neighbours", "Neighbours", 5, "How many nearest rows vote.", 1, 50, only_with=("scorer", "knn")),
    Choice(
        "metric", "Aim for", "auto",
        "Balanced accuracy counts every class equally. Automatic uses it when the largest class has at least twice "
        "the rows of the smallest.",
        {"auto": "Automatic", "accuracy": "Accuracy", "balanced": "Balanced accuracy"},
    ),
    Number(
        "size_penalty", "Cost of a column", None,
        "The score that a column must add to be worth keeping; 0.01 is one point. Automatic asks more of a column "
        "when there are few rows, where chance alone adds more.",
        0, 1, whole=False, unset="auto", step=0.001,
    ),
    Number(
        "inner_folds", "Scoring folds", 5,
        "Cross-validation folds inside the search. With 1, subsets are scored on their training rows (for nearest "
        "neighbours, leaving each row out).",
        1, 20, advanced=True,
    ),
    Number(
        "search_rows", "Rows to search on", None,
        "Larger tables are searched on a stratified sample of this size; 0 uses every row. Automatic is 20,000, or "
        "2,000 for nearest neighbours.",
        0, 10_000_000, unset="auto", advanced=True, step=1000,
    ),
    Switch(
        "remember", "Remember scores", True, "Score each subset once only. Changes the time, never the result.",
        advanced=True,
    ),
)  # fmt: skip
