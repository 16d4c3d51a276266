"""Votes weighted by nearness, for subsets that differ from the current one by one column.

Squared distances add up column by column, so they are kept, as [tile of queries, voter, lane], and a change costs one
pass. A column adds its squared difference, but no more than its `reach`.
"""

from typing import Any

import numpy as np

from subsetlab.arrays import Ints, Singles
from subsetlab.kernels.compiler import helper, kernel
from subsetlab.kernels.vectors import LANES, load, load_one, spread, store, where_less


@helper
def _changed(distance: Any, difference: Any, reach: Any, weight: Any) -> Any:
    square = difference * difference
    return distance + weight * where_less(square, reach, square, reach)


@kernel
def add_column(distances: Singles, queries: Singles, voters: Singles, reach: float, weight: float) -> None:
    """Add one column's values to the distances, or with a negative `weight` take them out."""
    for tile in range(len(distances)):
        query = load(queries, tile * LANES)
        for voter in range(len(voters)):
            at, difference = (tile * len(voters) + voter) * LANES, query - load_one(voters, voter)
            store(distances, at, _changed(load(distances, at), difference, spread(reach), spread(weight)))


@kernel
def count_votes(
    distances: Singles, queries: Singles, voters: Singles, reaches: Singles, class_starts: Ints, first: int, last: int,
    columns: Ints, weight: float, sharpness: Singles, votes: Singles,
) -> None:  # fmt: skip
    """Fill in the [trial, class, query] votes for the tiles from `first` to `last`. Voters are sorted by class.

    Trial t adds columns[t] at this `weight`. A voter that is d farther than the nearest then counts
    (1 - sharpness[t]·d/16)¹⁶, which is close to exp(-sharpness[t]·d) and takes four products.
    """
    count = voters.shape[1]
    changed = np.empty(count * LANES, np.float32)
    least = spread(0.01)  # its sixteenth power is still a normal number; smaller ones are slow
    for tile in range(first, last):
        for trial in range(len(columns)):
            column, nearest = columns[trial], spread(np.inf)
            query, reach = load(queries, column * queries.shape[1] + tile * LANES), load_one(reaches, column)
            for voter in range(count):
                difference = query - load_one(voters, column * count + voter)
                distance = _changed(load(distances, (tile * count + voter) * LANES), difference, reach, spread(weight))
                store(changed, voter * LANES, distance)
                nearest = where_less(distance, nearest, distance, nearest)
            slope = spread(sharpness[trial] / 16)
            for label in range(len(class_starts) - 1):
                total = spread(0)
                for voter in range(class_starts[label], class_starts[label + 1]):
                    vote = spread(1) - slope * (load(changed, voter * LANES) - nearest)
                    vote = where_less(least, vote, vote, least)
                    for _ in range(4):
                        vote = vote * vote
                    total += vote
                store(votes, (trial * votes.shape[1] + label) * votes.shape[2] + (tile - first) * LANES, total)
