"""From a subset of columns to a score."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from subsetlab.models import MODELS
from subsetlab.models.blend.model import QuickBoostedTrees
from subsetlab.models.scikit import ScikitForest, ScikitTree
from subsetlab.parameters import Choice, Number, Switch
from subsetlab.scoring.additive import bayes_scorer, fuzzy_scorer
from subsetlab.scoring.base import Scorer, Task
from subsetlab.scoring.knn import neighbour_scorer
from subsetlab.scoring.linear import linear_scorer
from subsetlab.scoring.refitted import refitted_scorer
from subsetlab.scoring.rough_set import USUAL_RADIUS, rough_set_scorer
from subsetlab.targets.metrics import METRICS


@dataclass(frozen=True)
class ScorerKind:
    name: str
    build: Callable[[Task], Scorer]
    #: How many rows a search uses unless told otherwise.
    usual_rows: int
    #: On a number, it then reads the quantile bands as classes, and the result says so.
    needs_classes: bool = False


SCORERS = {
    "fuzzy": ScorerKind("Fuzzy rules", fuzzy_scorer, 20_000),
    "knn": ScorerKind("Nearest neighbours", neighbour_scorer, 2_000),
    "linear": ScorerKind("Linear model", linear_scorer, 20_000),
    "bayes": ScorerKind("Naive Bayes", bayes_scorer, 20_000, needs_classes=True),
    "rough-set": ScorerKind("Rough-set fitness", rough_set_scorer, 1_000, needs_classes=True),
    "forest": ScorerKind("Random forest (slow)", partial(refitted_scorer, MODELS["forest"]), 1_000),
    "boosting": ScorerKind("Boosted trees (slow)", partial(refitted_scorer, QuickBoostedTrees), 1_000),
    "svm": ScorerKind("scikit-learn SVM (slow)", partial(refitted_scorer, MODELS["svm"]), 1_000),
    "tree": ScorerKind("scikit-learn tree (slow)", partial(refitted_scorer, ScikitTree), 1_000),
    "sklearn-forest": ScorerKind("scikit-learn forest (slowest)", partial(refitted_scorer, ScikitForest), 1_000),
}

#: The settings that only a scorer reads.
SCORER_SETTINGS = ("scorer", "neighbours", "radius", "certainty", "shortfall", "inner_folds", "remember")

PARAMETERS = (
    Choice(
        "scorer", "Score with", "knn",
        "What rates each subset. Nearest neighbours sees columns that only matter together; fuzzy rules, the "
        "linear model and naive Bayes do not, but are quicker. With a filter, the scorer only draws the curve, or "
        "picks a size or radius. The method auto has a model of its own, and uses no scorer.",
        {key: kind.name for key, kind in SCORERS.items()},
    ),
    Number("neighbours", "Neighbours", 5, "How many nearest rows predict a row.", 1, 50, only_with=("scorer", "knn")),
    Number(
        "radius", "Radius", None,
        "Rows this close are neighbours, on columns scaled from 0 to 1. Automatic tries a range in whale-rough-set "
        f"and ndi-forest, and is {USUAL_RADIUS} in other methods.",
        0.001, 0.99, whole=False, unset="auto", step=0.05, only_with=("scorer", "rough-set"),
    ),
    Number(
        "certainty", "Certainty", 0.8,
        "A row is certain when this share of its neighbours has its class (α in the whale paper).",
        0.51, 1, whole=False, step=0.05, advanced=True, only_with=("scorer", "rough-set"),
    ),
    Choice(
        "shortfall", "Missing information", "gap",
        "How the rough-set fitness measures what a subset lacks: by its entropy above that of all columns, or by the "
        "most that one more column removes, which takes as many times longer as there are columns.",
        {"gap": "Gap to all columns", "exact": "Best next column"}, advanced=True, only_with=("scorer", "rough-set"),
    ),
    Choice(
        "metric", "Aim for", "auto",
        "Balanced accuracy counts every class equally. Automatic uses it when the largest class has at least twice "
        "the rows of the smallest. For a number it uses R², or rank correlation where some values are wild.",
        {"auto": "Automatic"} | {key: metric.title for key, metric in METRICS.items() if metric.can_be_aimed_for},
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
        "Larger tables are searched on a stratified sample of this size; 0 uses every row. Automatic is from "
        "1,000 to 20,000, as the method and the scorer can afford.",
        0, 10_000_000, unset="auto", advanced=True, step=1000,
    ),
    Switch(
        "remember", "Remember scores", True, "Score each subset once only. Changes the time, never the result.",
        advanced=True,
    ),
)  # fmt: skip
