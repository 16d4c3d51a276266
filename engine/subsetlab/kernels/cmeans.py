"""Fuzzy c-means (Bezdek, 1981) with fuzzifier 2."""

import numpy as np

from subsetlab.arrays import Doubles
from subsetlab.kernels.compiler import kernel


@kernel
def cmeans_round(points: Doubles, centres: Doubles, memberships: Doubles) -> float:
    """Set the [cluster, point] memberships from the centres, then move the centres. Returns their total movement.

    Points are [dimension, point] and centres [cluster, dimension].
    """
    clusters, count = memberships.shape
    for cluster in range(clusters):
        for point in range(count):
            memberships[cluster, point] = 1e-30  # a point on a centre then belongs to it, with no division by zero
        for dimension in range(points.shape[0]):
            centre = centres[cluster, dimension]
            for point in range(count):
                memberships[cluster, point] += (points[dimension, point] - centre) ** 2
    for point in range(count):
        total = 0.0
        for cluster in range(clusters):
            total += 1.0 / memberships[cluster, point]
        for cluster in range(clusters):
            memberships[cluster, point] = 1.0 / (memberships[cluster, point] * total)

    movement = 0.0
    for cluster in range(clusters):
        squared_shift = 0.0
        for dimension in range(points.shape[0]):
            total_weight, weighted_sum = 0.0, 0.0
            for point in range(count):
                weight = memberships[cluster, point] ** 2
                total_weight += weight
                weighted_sum += weight * points[dimension, point]
            squared_shift += (weighted_sum / total_weight - centres[cluster, dimension]) ** 2
            centres[cluster, dimension] = weighted_sum / total_weight
        movement += np.sqrt(squared_shift)
    return movement
