"""Bagged boosting: each booster leaves out one inner fold. Their pooled loss on those folds stops them all."""

from typing import NamedTuple

import numpy as np

from subsetlab.arrays import Doubles, Ints
from subsetlab.kernels.boosting import Binned, Growth
from subsetlab.models.blend import constants
from subsetlab.models.blend.boosters import Boosters
from subsetlab.models.blend.tree_sum import TreeSum
from subsetlab.tasks import TaskRunner


class Boosted(NamedTuple):
    trees: TreeSum
    #: The scores of the rows that were left out, each from the booster that left it out.
    left_out: Doubles


def features_a_tree(width: int) -> int:
    return max(
        min(width, 4), min(int(np.ceil(constants.FEATURE_SHARE * width)), int(constants.FEATURES + np.sqrt(width)))
    )


def leaves_a_tree(rows: int) -> int:
    fewest, most = constants.LEAF_RANGE
    return min(max(rows // constants.ROWS_PER_LEAF, fewest), most)


def has_levelled_off(lows: list[float]) -> bool:
    """`lows` has the loss without trees, and then the lowest loss so far at each check."""
    wait = constants.PATIENCE + len(lows) // 10
    least_fall = constants.TOLERANCE * wait * abs(lows[-1] * lows[0]) ** 0.5
    return len(lows) > wait and lows[-1 - wait] - lows[-1] <= least_fall


def fit_boosted(
    data: Binned, features: Ints, loss: int, targets: Doubles, ends: Ints, rate: float,
    generator: np.random.Generator, runner: TaskRunner,
) -> Boosted:  # fmt: skip
    """A booster leaves out the rows between two neighbouring `ends`, which start at 0."""
    rows, step = len(targets), constants.ROUNDS_A_CHECK
    ridge = min(constants.RIDGE, rows / 20)
    growth = Growth(
        rate, constants.ROW_SHARE, features_a_tree(len(features)), ridge, constants.LEAST_ROWS, constants.LEAST_GAIN
    )
    boosters = Boosters(data, features, loss, targets, ends, growth, leaves_a_tree(rows), generator)
    (lowest, left_out), kept = boosters.left_out(), 0
    lows = [lowest]
    while len(lows) <= constants.MAX_ROUNDS // step and not has_levelled_off(lows):
        boosters.grow(step, runner)
        value, pooled = boosters.left_out()
        if value < lowest:
            lowest, left_out, kept = value, pooled, boosters.rounds
        lows.append(lowest)
    return Boosted(boosters.trees(kept), left_out)
