"""A random forest that keeps its trees."""

import numpy as np

from subsetlab.arrays import Bytes, Doubles, Ints, Singles
from subsetlab.data.sample import category_offsets
from subsetlab.kernels.forest import COLUMN, CUT, LEADER, LEFT, ROWS, SHARE
from subsetlab.models.blend.tree_sum import TreeSum
from subsetlab.models.trees import Forest
from subsetlab.tasks import TaskRunner


def fit_forest(
    bins: Bytes, features: Ints, responses: Doubles, numeric: bool, groups: Ints | None, trees: int,
    generator: np.random.Generator, runner: TaskRunner,
) -> tuple[TreeSum, Doubles]:  # fmt: skip
    """`bins` are those of the `features`. `responses` is [output, row]: a number, or class indicators.

    Also returns their out-of-bag predictions.
    """
    several = len(responses) > 1
    labels = responses.argmax(axis=0) if several else (responses[0] > 0).astype(np.int64)
    weights, numbers = np.ones(max(len(responses), 2)), responses[0] if numeric else None
    forest = Forest(np.ascontiguousarray(bins), bins[:, :0].copy(), np.zeros(len(bins), bool), labels, weights, numbers)
    grown = forest.pruned(generator, runner, trees, groups, record=True)
    totals = grown.oob_votes.sum(axis=1)
    shares = (grown.oob_votes / np.maximum(totals, 1e-100)[:, None]).T[0 if several else 1 :]
    low, span = (responses.min(), np.ptp(responses)) if numeric else (0.0, 1.0)
    left_out = np.where(totals > 0, low + span * shares, responses.mean(axis=1, keepdims=True))
    records, starts = _pruned(grown.trees, grown.leaf_size)
    nodes = np.column_stack(
        [
            np.append(features, -1)[records[:, COLUMN].astype(np.int64)],
            0 * records[:, CUT],
            records[:, CUT],
            records[:, LEFT],
        ]
    )
    values = np.where(records[:, COLUMN] < 0, records[:, SHARE] * span / trees, 0).astype(np.float32)
    outputs = records[:, LEADER].astype(np.int32)
    return TreeSum(np.full(len(responses), low), nodes.astype(np.int32), values, outputs, starts), left_out


def _pruned(trees: list[Singles], leaf_size: int) -> tuple[Singles, Ints]:
    """The nodes that are left when those of at most `leaf_size` rows are leaves, and where each tree's start."""
    records, starts = np.concatenate(trees), category_offsets(np.array([len(tree) for tree in trees]))
    roots = np.repeat(starts[:-1], np.diff(starts))
    split, lefts = (records[:, COLUMN] >= 0) & (records[:, ROWS] > leaf_size), records[:, LEFT].astype(np.int64) + roots
    kept = np.zeros(len(records), bool)
    kept[starts[:-1]] = kept[lefts[split]] = kept[lefts[split] + 1] = True
    before = category_offsets(kept)
    records[split, LEFT] = before[lefts[split]] - before[roots[split]]
    records[~split, COLUMN], records[~split, CUT], records[~split, LEFT] = -1, 0, 0
    return records[kept], before[starts]
