"""Bagged boosting: each booster leaves out one inner fold. Their pooled loss on those folds stops them all."""

from typing import NamedTuple

import numpy as np

from subsetlab.arrays import Doubles, Ints, Singles
from subsetlab.data.sample import category_offsets
from subsetlab.kernels.boosting import UNUSED, Binned, Growth, boost
from subsetlab.kernels.rng import new_state
from subsetlab.kernels.routing import COLUMN, LEFT, Nodes
from subsetlab.models.blend import constants
from subsetlab.models.blend.losses import link, row_losses
from subsetlab.models.blend.tree_sum import TreeSum
from subsetlab.tasks import TaskRunner

# Cells of a table between two checks for Stop.
_TASK_CELLS = 20_000_000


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
    (width, rows), bags, step = data.by_column.shape, len(ends) - 1, constants.ROUNDS_A_CHECK
    capacity = 2 * leaves_a_tree(rows) - 1
    ridge = min(constants.RIDGE, rows / 20)
    growth = Growth(
        rate, constants.ROW_SHARE, features_a_tree(len(features)), ridge, constants.LEAST_ROWS, constants.LEAST_GAIN
    )
    base, singles = link(loss, float(targets.mean())), targets.astype(np.float32)
    scores, gains = np.full((bags, rows), base, np.float32), np.zeros((bags, 2, width))
    dither, states = generator.random(2 * rows + 1000, np.float32), [new_state(generator) for _ in range(bags)]
    unused = np.zeros(width, bool)
    batch = max(1, _TASK_CELLS // (rows * (growth.columns + 20)))

    def grow(bag: int) -> tuple[Nodes, Singles]:
        nodes, values = np.zeros((step, capacity, LEFT + 1), np.int32), np.empty((step, capacity), np.float32)
        for start in range(0, step, batch):
            runner.token.checkpoint()
            boost(
                data, features, loss, singles, int(ends[bag]), int(ends[bag + 1]), growth, dither, states[bag],
                scores[bag], nodes[start : start + batch], values[start : start + batch], gains[bag], unused,
            )  # fmt: skip
        return nodes, values

    def check() -> tuple[float, Singles]:
        pooled = np.concatenate([scores[bag, ends[bag] : ends[bag + 1]] for bag in range(bags)])
        return float(row_losses(loss, pooled.astype(float), targets[: ends[-1]]).mean()), pooled

    grown: list[tuple[Nodes, Singles]] = []
    (lowest, left_out), kept = check(), 0
    lows = [lowest]
    while len(lows) <= constants.MAX_ROUNDS // step and not has_levelled_off(lows):
        grown += runner.map(grow, range(bags))
        value, pooled = check()
        if value < lowest:
            lowest, left_out, kept = value, pooled, len(grown)
        lows.append(lowest)
    nodes, values = (np.concatenate(each)[: kept * step] for each in zip(*grown, strict=True))
    used = nodes[:, :, COLUMN] != UNUSED
    outputs, starts = np.zeros(used.sum(), np.int32), category_offsets(used.sum(axis=1))
    trees = TreeSum(np.array([base]), nodes[used], values[used] / np.float32(bags), outputs, starts)
    return Boosted(trees, left_out.astype(float))
