"""Ranking columns on training rows, by forest importance or Fisher score."""

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.data.sample import Prepared, Rows
from subsetlab.data.target_encoding import target_encoded
from subsetlab.evaluation.f_test import FTest
from subsetlab.models.trees import TREES, Forest
from subsetlab.rules.clusters.cmeans import Clusters
from subsetlab.rules.clusters.terms import GroupStatistics
from subsetlab.tasks import TaskRunner

# Deeper splits mostly fit noise, which favours columns with many values, and take most of the time.
_RANKING_DEPTH = 7


def screen(
    data: Prepared,
    required: Bools,
    size: int,
    ranker: str,
    generator: np.random.Generator,
    runner: TaskRunner,
    trees: int = TREES,
    depth: int | None = None,
) -> Ints:
    """The indices of the required columns and the `size` best of the others, in table order."""
    kept = np.arange(len(required))
    goal = size + int(required.sum())
    while len(kept) > goal:
        if ranker == "fisher":
            merit, count = fisher_scores(data), goal
        else:
            # In rounds: among thousands of columns a forest tries each too rarely to rank the best ones well.
            left = data.select_columns(kept)
            merit = Forest.of(left, runner).grow(generator, runner, trees, depth).importance
            count = max(goal, len(kept) // 4)
            merit = merit + 1e-9 * _ranks(fisher_scores(left))  # settles the columns that no tree used
        kept = np.sort(kept[np.argsort(-np.where(required[kept], np.inf, merit), kind="stable")[:count]])
    return kept


def _ranks(values: Doubles) -> Doubles:
    return np.argsort(np.argsort(values, kind="stable")) / len(values)


def fisher_name(rows: Rows) -> str:
    return "F statistic" if rows.predicts_number else "Fisher score"


def fisher_scores(data: Prepared) -> Doubles:
    """Variance between classes over variance within them. A nominal column sums both over its categories.

    For a number, it is the F statistic.
    """
    data = target_encoded(data)[0]
    if data.predicts_number:
        return FTest.of(data).comparable
    found = GroupStatistics.of(data, Clusters.of_classes(data, np.arange(data.row_count)))
    totals = np.maximum(found.sizes.sum(axis=1), 1)
    means = (found.sizes * found.centres).sum(axis=1) / totals
    between = (found.sizes * (found.centres - means[:, None]) ** 2).sum(axis=1)
    within = (found.sizes * found.deviations**2).sum(axis=1)

    owners, nominal = np.repeat(np.arange(len(totals)), data.levels), data.levels > 0
    by_class = np.bincount(owners, (found.counts**2 / np.maximum(found.sizes[owners], 1)).sum(axis=1), len(totals))
    overall = np.bincount(owners, found.counts.sum(axis=1) ** 2, len(totals)) / totals
    between[nominal], within[nominal] = (by_class - overall)[nominal], (totals - by_class)[nominal]
    return between / np.maximum(within, 1e-12)


def rank_columns(
    data: Prepared, selected: Ints, count: int, trees: int, generator: np.random.Generator, runner: TaskRunner
) -> Ints:
    """The selected columns by their importance together, then the most promising others, to `count` or more in all."""

    def by_importance(columns: Ints) -> Ints:
        importance = (
            Forest.of(data.select_columns(columns), runner).grow(generator, runner, trees, _RANKING_DEPTH).importance
        )
        return columns[np.argsort(-importance, kind="stable")]

    taken = np.isin(np.arange(len(data.levels)), selected)
    if count <= len(selected):
        return by_importance(selected)
    promising = screen(data, taken, 2 * (count - len(selected)), "forest", generator, runner, trees, _RANKING_DEPTH)
    wider = by_importance(promising)
    return np.concatenate([by_importance(selected), wider[~taken[wider]]])
