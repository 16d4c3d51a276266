"""How a column goes with the target, and which others could stand in for it. Nothing here is held out."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from subsetlab.arrays import Ints
from subsetlab.data.dataset import Dataset
from subsetlab.data.sample import Sample
from subsetlab.data.scaling import Scaling
from subsetlab.data.similarity import Similarity, as_ranks
from subsetlab.evaluation.target_means import TargetMeans, target_means
from subsetlab.targets.sampling import stratified_sample
from subsetlab.tasks import TaskRunner

#: How similar a stand-in must be, as a rank correlation or its like for categories.
LEAST_SIMILARITY = 0.9
MAX_PROFILED = 200
_MAX_STAND_INS = 5
_SIMILARITY_ROWS, _DISTRIBUTION_ROWS = 2000, 50_000
_BLOCK_CELLS = 400_000
_MAX_BARS = 20


class StandIn(NamedTuple):
    column: str
    similarity: float


def find_stand_ins(
    dataset: Dataset, names: Sequence[str], runner: TaskRunner, among: Collection[str] | None = None
) -> dict[str, tuple[StandIn, ...]]:
    """For each of the chosen columns, the closest of the others, or of those `among` them."""
    sample, chosen, profiled = _some_rows(dataset, _SIMILARITY_ROWS), set(names), names[:MAX_PROFILED]
    allowed = set(dataset.features if among is None else among) - chosen
    others = np.array([index for index, name in enumerate(dataset.features) if name in allowed], np.int64)
    own = np.flatnonzero(np.isin(dataset.features, profiled))

    def compare(block: Ints) -> list[tuple[int, int, float]]:
        both = sample.select_columns(np.concatenate([own, block]))
        together = Similarity(as_ranks(Scaling(both).apply(both)))
        similarities = together.of(np.arange(len(own)), one_way=True)[:, len(own) :]
        return [(own[a], block[b], similarities[a, b]) for a, b in np.argwhere(similarities >= LEAST_SIMILARITY)]

    found: dict[str, list[StandIn]] = {name: [] for name in profiled}
    for copy, original in dataset.resolution.duplicates.items():
        if among is None or copy in among:
            found.get(original, []).append(StandIn(copy, 1.0))
    for pairs in runner.map(compare, np.array_split(others, len(others) * len(sample.rows) // _BLOCK_CELLS + 1)):
        for column, other, similarity in pairs:
            found[dataset.features[column]].append(StandIn(dataset.features[other], round(float(similarity), 3)))
    return {
        name: tuple(sorted(each, key=lambda other: -other.similarity)[:_MAX_STAND_INS]) for name, each in found.items()
    }


def _some_rows(dataset: Dataset, most: int) -> Sample:
    return dataset.sample.take(
        stratified_sample(dataset.sample.labels, most, np.random.default_rng(0), protect_rare=True)
    )


@dataclass(frozen=True)
class Distribution:
    """Bars are either named, or lie between `edges`. Values beyond the edges count in the outer bars."""

    names: tuple[str, ...]
    edges: tuple[float, ...]
    #: [class][bar], as shares of the class's rows. Blanks make up the rest.
    shares: tuple[tuple[float, ...], ...]


def distribution(dataset: Dataset, name: str) -> Distribution:
    sample, index = _some_rows(dataset, _DISTRIBUTION_ROWS), dataset.table.find(name)
    values = dataset.table.values[index, sample.rows]
    labels, values = sample.labels[~np.isnan(values)], values[~np.isnan(values)]
    distinct, bars, counts = np.unique(values, return_inverse=True, return_counts=True)
    names: list[str] = []
    edges = np.zeros(0)
    if index in dataset.table.categories or index in sample.coded or len(distinct) <= _MAX_BARS // 2:
        shown = np.sort(np.argsort(-counts, kind="stable")[: _MAX_BARS // 2])
        names = [dataset.table.spell(index, value) or "blank" for value in distinct[shown]]
        names += ["others"] * (len(shown) < len(distinct))
        bars = np.where(np.isin(bars, shown), np.searchsorted(shown, bars), len(shown))
    else:
        low, high = np.quantile(values, [0.005, 0.995])
        low, high = (low, high) if low < high else (distinct[0], distinct[-1])
        count = min(_MAX_BARS, int(np.sqrt(len(values))) + 2)
        if not (distinct % 1).any():  # bars that hold equally many whole numbers
            step = np.ceil((high - low + 1) / count)
            edges = np.floor(low) - 0.5 + step * np.arange(np.ceil((high - np.floor(low) + 1) / step) + 1)
        else:
            edges = np.linspace(low, high, count + 1)
        bars = np.searchsorted(edges[1:-1], values, side="right")
    width = len(names) or max(len(edges) - 1, 0)
    tally = np.bincount(labels * width + bars, minlength=sample.class_count * width).reshape(sample.class_count, width)
    shares = tally / np.maximum(np.bincount(sample.labels, minlength=sample.class_count), 1)[:, None]
    return Distribution(tuple(names), tuple(edges.tolist()), tuple(map(tuple, shares.round(4).tolist())))


def profile(dataset: Dataset, name: str) -> Distribution | TargetMeans:
    """What suits the target."""
    return target_means(dataset, name) if dataset.sample.predicts_number else distribution(dataset, name)
