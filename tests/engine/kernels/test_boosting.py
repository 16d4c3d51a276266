"""The boosting and routing kernels, against slow twins."""

import numpy as np
import pytest
from scipy.special import expit

from subsetlab.kernels.boosting import LOGISTIC, POISSON, SQUARED, UNUSED, Binned, Growth, boost
from subsetlab.kernels.rng import new_state
from subsetlab.kernels.routing import BLOCK, MAX_SWEPT, add_trees

LEAVES, SIZES, NOMINAL = 7, np.array([20, 256, 6, 9]), np.array([False, False, True, False])


def walk(nodes, row):
    node = 0
    while nodes[node][0] >= 0:
        column, shift, cut, left = map(int, nodes[node])
        node = left + ((int(row[column]) - shift) % 256 > cut)
    return node


def random_tree(splits, random):
    nodes = [[-1, 0, 0, 0]]
    for _ in range(splits):
        leaf = random.choice([index for index, node in enumerate(nodes) if node[0] < 0])
        nodes[leaf] = [random.integers(3), random.choice([0, 1, 200]), random.integers(256), len(nodes)]
        nodes += [[-1, 0, 0, 0], [-1, 0, 0, 0]]
    return nodes


def test_routing_equals_a_walk_down_each_tree():
    random = np.random.default_rng(0)
    trees = [random_tree(splits, random) for splits in (0, 1, 9, MAX_SWEPT // 2, MAX_SWEPT // 2 + 1, 400)]
    nodes, starts = np.concatenate(trees).astype(np.int32), np.cumsum([0, *map(len, trees)])
    values, outputs = random.normal(size=len(nodes)).astype(np.float32), random.integers(0, 2, len(nodes), np.int32)
    bins = random.integers(0, 256, (3, BLOCK + 7), np.uint8)
    sums, expected = np.ones((2, 2, BLOCK + 7))
    add_trees(nodes, values, outputs, starts, bins, sums)
    for index, row in enumerate(bins.T):
        for start, tree in zip(starts, trees, strict=False):
            leaf = start + walk(tree, row)
            expected[outputs[leaf], index] += values[leaf]
    np.testing.assert_allclose(sums, expected)


def table(loss, rows=400):
    """The first column has blanks, which act like its highest values."""
    random = np.random.default_rng(loss)
    bins = np.array([random.integers(column > 0, size, rows) for column, size in enumerate(SIZES)], np.uint8)
    pull = 1.5 * ((bins[0] > 12) | (bins[0] == 0)) + (bins[1] > 100) * (bins[3] - 4.0) / 4 - 1.5 * (bins[2] == 3)
    draws = {
        SQUARED: random.normal(pull),
        LOGISTIC: random.random(rows) < expit(pull),
        POISSON: random.poisson(np.exp(pull)),
    }
    return bins, draws[loss].astype(np.float32)


def boosted(bins, features, loss, targets, left_out, growth, trees, seed=0, ledger=None, unused=None):
    random, scores = np.random.default_rng(seed), np.zeros(len(targets), np.float32)
    nodes, values = np.zeros((trees, 2 * LEAVES - 1, 4), np.int32), np.empty((trees, 2 * LEAVES - 1), np.float32)
    data, dither = Binned(bins, bins.T.copy(), SIZES, NOMINAL), random.random(3 * len(targets), np.float32)
    boost(
        data, np.array(features), loss, targets, *left_out, growth, dither, new_state(random), scores, nodes, values,
        np.zeros((3, len(bins))) if ledger is None else ledger, np.zeros(len(bins), bool) if unused is None else unused,
    )  # fmt: skip
    return scores, nodes, values


def twin_tree(bins, features, gradients, hessians, learned, growth):
    """Each leaf's rows, and its Newton step."""
    ridge, least = np.array([growth.ridge, growth.least_rows]) * hessians[learned].mean()
    least_gain = growth.least_gain * (gradients[learned] ** 2).sum() / hessians[learned].sum()

    def step(rows):
        return gradients[rows & learned].sum() / (hessians[rows & learned].sum() + ridge)

    def best_split(rows):
        splits = []
        for column in features:
            own, cuts = bins[column], range(SIZES[column])
            lefts = [own == cut for cut in cuts] if NOMINAL[column] else [own <= cut for cut in cuts]
            if not NOMINAL[column] and (own == 0).any():
                lefts += [left & (own > 0) for left in lefts]
            for sides in ((rows & left, rows & ~left) for left in lefts):
                if min(hessians[side & learned].sum() for side in sides) >= least:
                    gains = [step(each) * gradients[each & learned].sum() for each in (*sides, rows)]
                    splits.append((gains[0] + gains[1] - gains[2] - least_gain, sides))
        return max(splits, key=lambda split: split[0], default=(0, None)), rows

    leaves = [best_split(np.ones(len(learned), bool))]
    while len(leaves) < LEAVES and max(gain for (gain, _), _ in leaves) > 0:
        (_, sides), _ = leaves.pop(np.argmax([gain for (gain, _), _ in leaves]))
        leaves += map(best_split, sides)
    return [(rows, step(rows)) for _, rows in leaves]


@pytest.mark.parametrize(
    ("loss", "features", "least_gain"),
    [(SQUARED, [0, 1, 2, 3], 1.0), (LOGISTIC, [0, 2, 3], 5.0), (POISSON, [0, 2], 1.0)],
)
def test_boosting_equals_its_twin(loss, features, least_gain):
    (bins, targets), growth = table(loss), Growth(0.3, 1e6, len(features), 3.0, 4.5, least_gain)
    scores, nodes, values = boosted(bins, features, loss, targets, (50, 120), growth, trees=3)
    learned, expected = ~np.isin(np.arange(len(targets)), range(50, 120)), np.zeros(len(targets))
    for tree in nodes:
        means = {SQUARED: expected, LOGISTIC: expit(expected), POISSON: np.exp(expected)}[loss]
        hessians = {SQUARED: np.ones(len(means)), LOGISTIC: means * (1 - means), POISSON: means}[loss]
        leaves = twin_tree(bins, features, targets - means, hessians, learned, growth)
        assert (tree[:, 0] != UNUSED).sum() == 2 * len(leaves) - 1
        for rows, step in leaves:
            expected[rows] += growth.learning_rate * (step if loss == SQUARED else np.clip(step, -3, 3))
    np.testing.assert_allclose(scores[learned], expected[learned], atol=1e-4)
    walked = [sum(leaves[walk(tree, row)] for tree, leaves in zip(nodes, values, strict=True)) for row in bins.T]
    np.testing.assert_allclose(scores, walked, atol=1e-5)


def test_the_targets_of_left_out_rows_change_no_tree():
    (bins, targets), growth = table(SQUARED), Growth(0.3, 0.35, 3, 3.0, 2.0, 1.0)
    changed = np.where(np.arange(len(targets)) < 80, -50 * targets, targets)
    one, other = (boosted(bins, range(4), SQUARED, each, (0, 80), growth, trees=10) for each in (targets, changed))
    for first, second in zip(one, other, strict=True):
        np.testing.assert_array_equal(first, second)


def test_the_ledger_equals_its_twin():
    (bins, targets), ledger, expected = table(SQUARED), *np.zeros((2, 3, len(SIZES)))
    growth = Growth(0.3, 1e6, 4, 3.0, 5.0, 1.0)
    _, [tree], [steps] = boosted(bins, range(4), SQUARED, targets, (0, 100), growth, 1, 0, ledger)
    for row, target in zip(bins.T[:100], targets, strict=False):
        node = 0
        while tree[node][0] >= 0:
            column, shift, cut, left = map(int, tree[node])
            child = left + ((int(row[column]) - shift) % 256 > cut)
            change, gain = steps[child] - steps[node], (target - steps[node]) ** 2 - (target - steps[child]) ** 2
            expected[:, column] += gain, change**2 * (target - change / 0.3) ** 2, change**2
            node = child
    assert np.count_nonzero(expected[0]) > 1
    np.testing.assert_allclose(ledger, expected, rtol=1e-3)


@pytest.mark.parametrize(("price", "used"), [(0.0, {0, 2}), (1e6, {2})])
def test_an_unused_feature_is_split_on_only_if_it_repays_its_price(price, used):
    (bins, targets), unused = table(SQUARED), np.array([True, True, False, True])
    growth = Growth(0.3, 1e6, 2, 3.0, 5.0, 1.0, 0.5, price)
    _, nodes, _ = boosted(bins, [0, 2], SQUARED, targets, (0, 0), growth, 3, unused=unused)
    assert set(nodes[:, :, 0].ravel().tolist()) - {-1, UNUSED} == used == set(np.flatnonzero(~unused).tolist())


def test_sampled_rows_are_weighted_so_that_a_step_is_unbiased():
    bins, targets = table(POISSON, 2000)
    growth = Growth(1.0, 0.2, 1, 1e-6, 2.0, 1e9)
    steps = [boosted(bins, [0], SQUARED, targets, (0, 0), growth, 1, seed)[0][0] for seed in range(200)]
    assert np.std(steps) > 0
    assert np.mean(steps) == pytest.approx(targets.mean(), rel=0.02)
