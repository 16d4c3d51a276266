"""Splitting each class into fuzzy clusters, one for each rule."""

from typing import NamedTuple

import numpy as np

from subsetlab.arrays import Doubles, Ints
from subsetlab.data.sample import Prepared, category_offsets
from subsetlab.kernels.cmeans import cmeans_round
from subsetlab.tasks import CancellationToken

_TOLERANCE = 1e-4
_MAX_ROUNDS = 300


class Clusters(NamedTuple):
    """Cluster k holds rows[starts[k]:starts[k + 1]], each with its membership. A class's clusters are adjacent."""

    starts: Ints
    rows: Ints
    memberships: Doubles

    @classmethod
    def of_classes(cls, data: Prepared, rows: Ints) -> "Clusters":
        """One crisp cluster for each class."""
        labels = data.labels[rows]
        starts = category_offsets(np.bincount(labels, minlength=data.class_count))
        return cls(starts, rows[np.argsort(labels, kind="stable")], np.ones(len(rows)))


def find_clusters(
    data: Prepared, rows: Ints, per_class: Ints, generator: np.random.Generator, token: CancellationToken
) -> Clusters:
    """Fuzzy c-means within each class. A class with too few distinct rows leaves its spare clusters empty."""
    if per_class.max() == 1:
        return Clusters.of_classes(data, rows)
    members: list[Ints] = []
    memberships: list[Doubles] = []
    for label, wanted in enumerate(per_class.tolist()):
        own = rows[data.labels[rows] == label]
        found = list(cmeans(_as_points(data.take(own)), wanted, generator, token)) if len(own) else []
        members += [own] * len(found) + [own[:0]] * (wanted - len(found))
        memberships += found
    starts = category_offsets(np.array([len(own) for own in members]))
    return Clusters(starts, np.concatenate(members), np.concatenate(memberships))


def cmeans(points: Doubles, count: int, generator: np.random.Generator, token: CancellationToken) -> Doubles:
    """The [cluster, point] memberships of [dimension, point] points, started from distinct points."""
    projections = (generator.normal(size=(len(points), 1)) * points).sum(axis=0)  # distinct for distinct points
    distinct = np.unique(projections, return_index=True)[1]
    seeds = generator.permutation(np.sort(distinct))[:count]
    centres = np.ascontiguousarray(points[:, seeds].T)
    memberships = np.empty((len(seeds), points.shape[1]))
    for _ in range(_MAX_ROUNDS):
        token.checkpoint()
        if cmeans_round(points, centres, memberships) <= _TOLERANCE:
            break
    return memberships


def _as_points(data: Prepared) -> Doubles:
    """Coordinates in which two different categories are at distance 1. A blank sits at the class's mean."""
    data = data.with_rare_categories_pooled()
    blocks = [data.values[data.levels == 0].astype(float)]
    for column in np.flatnonzero(data.levels):
        codes = data.values[column]
        indicators = (codes == np.arange(data.levels[column])[:, None]) * np.sqrt(0.5)
        blocks.append(np.where(np.isnan(codes), np.nan, indicators))
    points = np.concatenate(blocks)
    blank = np.isnan(points)
    means = np.nansum(points, axis=1) / np.maximum((~blank).sum(axis=1), 1)
    return np.ascontiguousarray(np.where(blank, means[:, None], points))
