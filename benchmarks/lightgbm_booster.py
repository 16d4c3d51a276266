"""LightGBM in the place of the boosting kernel, with like settings, bags and early stopping."""

import re
import time
from typing import Any

import lightgbm
import numpy as np

from subsetlab.arrays import Doubles, Ints, Singles
from subsetlab.data.sample import category_offsets
from subsetlab.kernels.boosting import Binned, Growth
from subsetlab.kernels.routing import COLUMN, LEFT, Nodes
from subsetlab.models.blend import constants
from subsetlab.models.blend.boosted import Boosted, features_a_tree, has_levelled_off, leaves_a_tree
from subsetlab.models.blend.boosters import Boosters
from subsetlab.models.blend.losses import LOGISTIC, POISSON, SQUARED, link, mean_of, row_losses, variance_of
from subsetlab.models.blend.tree_sum import TreeSum
from subsetlab.tasks import TaskRunner

_OBJECTIVES = {SQUARED: "l2", LOGISTIC: "binary", POISSON: "poisson"}
# Gradient-based one-side sampling is LightGBM's nearest to the kernel's. It keeps this share of the largest gradients.
_TOP_SHARE = 0.15
# Bits of a split's `decision_type` in LightGBM's text format.
_CATEGORICAL, _BLANKS_LEFT, _HAS_BLANKS = 1, 2, 8


class LightGbmBooster:
    """Has the signature of `fit_boosted`."""

    def __init__(self) -> None:
        #: The CPU time of turning LightGBM's trees into ours, which is not to be counted against it.
        self.converting_seconds = 0.0

    def __call__(
        self, data: Binned, features: Ints, loss: int, targets: Doubles, ends: Ints, rate: float,
        generator: np.random.Generator, runner: TaskRunner,
    ) -> Boosted:  # fmt: skip
        base = link(loss, float(targets.mean()))
        settings = _settings(loss, targets, base, len(features), rate) | {"seed": int(generator.integers(2**31))}
        boosters = _bags(data, features, targets, ends, base, settings)

        def left_out_loss(scores: Doubles) -> float:
            return float(row_losses(loss, scores, targets[: ends[-1]]).mean())

        best, rounds = np.full(ends[-1], base), 0
        lows = [left_out_loss(best)]
        while len(lows) <= constants.MAX_ROUNDS // constants.ROUNDS_A_CHECK and not has_levelled_off(lows):
            scores = np.concatenate([_grow(booster, loss) for booster in boosters])
            if (value := left_out_loss(scores)) < lows[-1]:
                best, rounds = scores, len(lows) * constants.ROUNDS_A_CHECK
            lows.append(min(value, lows[-1]))

        start = time.process_time()
        trees = _tree_sum(boosters if rounds else [], rounds, features, base)
        self.converting_seconds += time.process_time() - start
        return Boosted(trees, best)


class TimedTwins(Boosters):
    """For `auto`, which needs gains that LightGBM does not give. LightGBM grows as many trees beside the kernel, with
    like settings, and the kernel's seconds are taken off."""

    kernel_seconds = 0.0

    def __init__(
        self, data: Binned, features: Ints, loss: int, targets: Doubles, ends: Ints, growth: Growth, leaves: int,
        *others: Any,
    ) -> None:  # fmt: skip
        super().__init__(data, features, loss, targets, ends, growth, leaves, *others)
        settings = _settings(loss, targets, self.base, len(features), growth.learning_rate)
        settings |= {"num_leaves": leaves, "feature_fraction": 1, "min_data_in_leaf": int(growth.least_rows)}
        share = growth.row_share
        settings |= (
            {"top_rate": share / 2, "other_rate": share / 2} if share < 1 else {"data_sample_strategy": "bagging"}
        )
        self._twins = _bags(data, features, targets, ends, self.base, settings)

    def grow(self, rounds: int, runner: TaskRunner) -> None:
        start = time.process_time()
        super().grow(rounds, runner)
        TimedTwins.kernel_seconds += time.process_time() - start
        for twin in self._twins * rounds:
            twin.update()


def _bags(
    data: Binned, features: Ints, targets: Doubles, ends: Ints, base: float, settings: dict[str, object]
) -> list[lightgbm.Booster]:
    rows = np.arange(len(targets))
    values, nominal = data.by_row[:, features].astype(np.float32), data.nominal[features]
    values[(values == 0) & ~nominal] = np.nan
    whole = lightgbm.Dataset(
        values, targets, init_score=np.full(len(rows), base), params=settings,
        categorical_feature=np.flatnonzero(nominal).tolist(),
    ).construct()  # fmt: skip
    boosters = []
    for bag in range(len(ends) - 1):
        left_out = (ends[bag] <= rows) & (rows < ends[bag + 1])
        boosters.append(lightgbm.Booster(settings, whole.subset(rows[~left_out].tolist())))
        boosters[-1].add_valid(whole.subset(rows[left_out].tolist()), "left out")
    return boosters


def _settings(loss: int, targets: Doubles, base: float, width: int, rate: float) -> dict[str, object]:
    hessian = float(variance_of(loss, mean_of(loss, np.array([base])))[0])
    return {
        "objective": _OBJECTIVES[loss], "metric": "none", "learning_rate": rate, "poisson_max_delta_step": 1e-6,
        "num_leaves": leaves_a_tree(len(targets)), "feature_fraction": features_a_tree(width) / width,
        "data_sample_strategy": "goss", "top_rate": _TOP_SHARE, "other_rate": constants.ROW_SHARE - _TOP_SHARE,
        "lambda_l2": min(constants.RIDGE, len(targets) / 20) * hessian, "min_data_in_leaf": int(constants.LEAST_ROWS),
        "min_gain_to_split": constants.LEAST_GAIN * float(targets.var()) / hessian / 4, "min_data_in_bin": 1,
        "max_cat_to_onehot": 256, "force_col_wise": True, "num_threads": 1, "verbose": -1,
    }  # fmt: skip


def _grow(booster: lightgbm.Booster, loss: int) -> Doubles:
    """Grows the trees of one check, and returns the left-out rows' scores, which LightGBM keeps up to date."""
    for _ in range(constants.ROUNDS_A_CHECK):
        booster.update()
    seen = []

    def keep(means: Doubles, _: object) -> tuple[str, float, bool]:
        seen.append(means.copy())
        return "", 0.0, False

    booster.eval_valid(keep)
    return seen[0] if loss == SQUARED else np.log(seen[0] / (1 - seen[0]) if loss == LOGISTIC else seen[0])


def _tree_sum(boosters: list[lightgbm.Booster], rounds: int, features: Ints, base: float) -> TreeSum:
    texts = (booster.model_to_string(rounds).partition("end of trees")[0] for booster in boosters)
    trees = [_tree(each, features) for text in texts for each in text.split("\nTree=")[1:]]
    nodes = np.concatenate([np.zeros((0, LEFT + 1), np.int32), *(nodes for nodes, _ in trees)])
    values = np.concatenate([np.zeros(0, np.float32), *(values / len(boosters) for _, values in trees)])
    starts = category_offsets(np.array([len(values) for _, values in trees], np.int64))
    return TreeSum(np.array([base]), nodes, values, np.zeros(len(nodes), np.int32), starts)


def _tree(text: str, features: Ints) -> tuple[Nodes, Singles]:
    fields = {key: [*map(float, each.split())] for key, each in re.findall(r"(\w+)=(.*)", text)}
    size = 2 * len(fields["leaf_value"]) - 1
    nodes, values, places = np.zeros((size, LEFT + 1), np.int32), np.zeros(size, np.float32), {0: 0}
    nodes[:, COLUMN] = -1
    for split, feature in enumerate(fields["split_feature"]):
        kind, shift, cut = int(fields["decision_type"][split]), 0, int(min(fields["threshold"][split], 255))
        if kind & _CATEGORICAL:
            first, end = map(int, fields["cat_boundaries"][cut : cut + 2])
            shift, cut = 32 * (end - first - 1) + int(fields["cat_threshold"][end - 1]).bit_length() - 1, 0
        elif kind & _HAS_BLANKS and not kind & _BLANKS_LEFT:
            shift, cut = 1, cut - 1
        nodes[places[split]] = features[int(feature)], shift, cut, 2 * split + 1
        for place, side in enumerate(("left_child", "right_child"), 2 * split + 1):
            if (child := int(fields[side][split])) < 0:
                values[place] = fields["leaf_value"][~child]
            else:
                places[child] = place
    return nodes, values
