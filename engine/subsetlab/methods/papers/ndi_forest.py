"""Neighbourhood discrimination index with a random forest (Li, Wu and Guo). docs/ndi-forest.md describes it."""

from functools import cache, partial

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.evaluation.splitters.base import train_test_rows
from subsetlab.methods.base import PLAIN_ACCURACY, Family, Method, Problem, Step, Steps
from subsetlab.methods.papers.ndi_filter import filter_columns
from subsetlab.methods.papers.radius import choose_radius
from subsetlab.methods.ranking import as_weights
from subsetlab.methods.report import Sweep
from subsetlab.models.trees import Forest
from subsetlab.parameters import Choice, Number
from subsetlab.scoring.base import total_squares
from subsetlab.scoring.objective import Candidate
from subsetlab.targets.quantity import Quantity

_RADII = tuple(hundredths / 100 for hundredths in range(5, 65, 5))
_SWEEP_SHARE = 0.2
#: The share of each half of the columns that a tree gets. This is our reading of the paper.
_TREE_SHARE = 0.7


def balanced_columns(relevance: Doubles, trees: int, generator: np.random.Generator) -> Bools:
    """[tree, column]: each tree gets the same share of the more relevant half and of the less relevant half."""
    allowed = np.zeros((trees, len(relevance)), bool)
    for half in np.array_split(np.argsort(-relevance, kind="stable"), 2):
        given = np.arange(len(half)) < np.ceil(_TREE_SHARE * len(half))
        allowed[:, half] = generator.permuted(np.tile(given, (trees, 1)), axis=1)
    return allowed


class FoldForests:
    """Cross-validates the balanced forest on fixed folds."""

    def __init__(self, problem: Problem, columns: Ints) -> None:
        self._problem, data = problem, problem.data.select_columns(columns)
        folds = problem.splitter.inner_folds(data, problem.settings["forest_folds"], problem.generator)
        splits = train_test_rows(folds)
        self._forests = [Forest.of(data.take(train), problem.runner, data.take(test).values) for train, test in splits]
        self._tested = data.target.take(np.concatenate([test for _, test in splits]))

    def score(self, indices: Ints, relevance: Doubles) -> tuple[float, Doubles]:
        """The score of some columns, and their importances."""
        problem = self._problem

        def grow(task: tuple[Forest, np.random.Generator]) -> tuple[Doubles, Doubles]:
            allowed = balanced_columns(relevance, problem.settings["trees"], task[1])
            grown = task[0].select_columns(indices).grow(task[1], problem.runner.serial(), allowed)
            return grown.probabilities, grown.importance

        tasks = zip(self._forests, problem.generator.spawn(len(self._forests)), strict=True)
        outputs, importances = zip(*problem.runner.map(grow, tasks), strict=True)
        return self._score_of(np.concatenate(outputs)), np.mean(importances, axis=0)

    def _score_of(self, outputs: Doubles) -> float:
        """In the scorers' terms: accuracy, balanced accuracy, or R² of the standardised target."""
        target, labels = self._tested, self._tested.strata
        if isinstance(target, Quantity):
            return float(1 - ((outputs - target.standardised) ** 2).sum() / total_squares(target.standardised))
        weights = 1 / np.bincount(labels)[labels] if target.balanced else None
        return float(np.average(outputs.argmax(axis=1) == labels, weights=weights))


def search(problem: Problem) -> Steps:
    objective, settings = problem.objective, problem.settings
    filtered_at = cache(partial(filter_columns, problem))
    radius = yield from choose_radius(problem, _RADII, lambda each: filtered_at(each).kept, _SWEEP_SHARE)
    filtered, done = filtered_at(radius), _SWEEP_SHARE * (settings["radius"] is None)
    problem.report.show(filtered.tree)

    columns, min_size = np.sort(filtered.kept), max(int(objective.required.sum()), 1)
    forests, indices = FoldForests(problem, columns), np.arange(len(columns))
    problem.budget.begin_stage()
    sizes = problem.budget.evenly(_elimination_sizes(len(columns), min_size, settings["drop_share"]))
    sizes[-1], importance = min(sizes[-1], objective.limit), filtered.relevance[columns]
    steps: list[Step] = []
    for size in problem.budget.paced(sizes):
        optional = np.flatnonzero(~objective.required[columns[indices]])
        indices = np.delete(indices, optional[np.argsort(importance[optional], kind="stable")[: len(indices) - size]])
        score, importance = forests.score(indices, filtered.relevance[columns[indices]])
        problem.budget.spent += 1
        if size <= objective.limit:
            weights, mask = np.zeros(objective.width), np.isin(np.arange(objective.width), columns[indices])
            weights[mask] = as_weights(importance)
            current = Candidate(mask, score, score - objective.penalty * size, size)
            progress = 1 - (1 - done) * np.log(size) / np.log(len(columns) + 1)
            # The forest's scores cannot be compared with the scorer's, so the radius sweep's subsets do not compete.
            best = steps[-1].best if steps and steps[-1].best.fitness > current.fitness else current
            steps.append(Step("shrink", current, best, current.fitness, weights, progress))
            values, scores = zip(*((float(step.current.size), step.current.score) for step in steps[::-1]), strict=True)
            problem.report.show(Sweep("Elimination curve", "columns", values, scores, chosen=float(best.size)))
            yield steps[-1]
    yield next(step for step in steps if step.current is best)._replace(phase="choose", progress=1.0)


def _elimination_sizes(largest: int, min_size: int, drop_share: float) -> list[int]:
    sizes = [largest]
    while sizes[-1] > min_size:
        sizes.append(max(sizes[-1] - max(1, int(drop_share * sizes[-1])), min_size))
    return sizes


METHOD = Method(
    id="ndi-forest",
    name="Discrimination index and forest",
    family=Family.PAPER,
    summary="Thins out groups of similar columns, then lets a forest drop the weakest. Good on most mid-sized tables.",
    weights_title="Importance: as a share of the highest",
    search=search,
    parameters=(
        Number("trees", "Trees", 30, "How many trees each fold's forest has.", 1, 1000, step=10),
        Number(
            "forest_folds", "Forest folds", 10, "Cross-validation folds for the forest.", 2, 20, advanced=True
        ),
        Number(
            "drop_share", "Share dropped a round", 0.1, "The share of the columns that each round drops; at least one.",
            0, 0.9, whole=False, step=0.05, advanced=True,
        ),
        Choice(
            "cut", "Cut the tree at", "gap",
            "Cut the links below the largest gap between strengths, or those that shuffled columns match.",
            {"gap": "The largest gap", "chance": "The level of chance"}, advanced=True,
        ),
        Number(
            "tolerance", "Least significance", 0.001,
            "How much a column must lower the uncertainty about the class, within its cluster, to be admitted.",
            0, 1, whole=False, step=0.001, advanced=True,
        ),
    ),
    presets={"published": PLAIN_ACCURACY},
    usual_rows=2000,
    needs_classes=True,
    always_uses=("radius",),
)  # fmt: skip
