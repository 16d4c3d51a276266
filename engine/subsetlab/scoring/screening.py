"""Cutting a wide table down to its most promising columns before a search."""

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.data.sample import Prepared
from subsetlab.models.trees import forest_importance
from subsetlab.parameters import Choice, Number
from subsetlab.rules.clusters.cmeans import Clusters
from subsetlab.rules.clusters.terms import GroupStatistics
from subsetlab.tasks import TaskRunner

_WIDE = 100
_USUALLY_KEPT = 50

PARAMETERS = (
    Number(
        "screen", "Screen down to", None,
        f"Search only this many of the best-ranked columns; 0 searches all. Automatic keeps {_USUALLY_KEPT} when "
        f"there are more than {_WIDE}.",
        0, 1_000_000, unset="auto", step=10,
    ),
    Choice(
        "ranker", "Screen by", "forest",
        "How screening ranks columns. The Fisher score looks at one column at a time; a forest also sees columns "
        "that matter together.",
        {"forest": "Forest importance", "fisher": "Fisher score"}, advanced=True,
    ),
)  # fmt: skip


def screen_size(setting: int | None, width: int) -> int:
    """How many of `width` columns the search gets."""
    if setting is None:
        return _USUALLY_KEPT if width > _WIDE else width
    return min(setting or width, width)


def screen(
    data: Prepared,
    required: Bools,
    size: int,
    ranker: str,
    balanced: bool,
    generator: np.random.Generator,
    runner: TaskRunner,
) -> Ints:
    """The places of the required columns and the `size` best of the others, in table order."""
    kept = np.arange(len(required))
    goal = size + int(required.sum())
    while len(kept) > goal:
        if ranker == "fisher":
            merit, count = fisher_scores(data), goal
        else:
            # In rounds: among thousands of columns a forest tries each too rarely to rank the best ones well.
            left = data.select_columns(kept)
            merit = forest_importance(left, balanced, generator, runner)
            count = max(goal, len(kept) // 4)
            merit = merit + 1e-9 * _ranks(fisher_scores(left))  # settles the columns that no tree used
        kept = np.sort(kept[np.argsort(-np.where(required[kept], np.inf, merit), kind="stable")[:count]])
    return kept


def _ranks(values: Doubles) -> Doubles:
    return np.argsort(np.argsort(values, kind="stable")) / len(values)


def fisher_scores(data: Prepared) -> Doubles:
    """Variance between classes over variance within them. A nominal column sums both over its categories."""
    found = GroupStatistics.of(data, Clusters.of_classes(data, np.arange(len(data.labels))))
    totals = np.maximum(found.sizes.sum(axis=1), 1)
    means = (found.sizes * found.centres).sum(axis=1) / totals
    between = (found.sizes * (found.centres - means[:, None]) ** 2).sum(axis=1)
    within = (found.sizes * found.deviations**2).sum(axis=1)

    owners, nominal = np.repeat(np.arange(len(totals)), data.levels), data.levels > 0
    by_class = np.bincount(owners, (found.counts**2 / np.maximum(found.sizes[owners], 1)).sum(axis=1), len(totals))
    overall = np.bincount(owners, found.counts.sum(axis=1) ** 2, len(totals)) / totals
    between[nominal], within[nominal] = (by_class - overall)[nominal], (totals - by_class)[nominal]
    return between / np.maximum(within, 1e-12)
