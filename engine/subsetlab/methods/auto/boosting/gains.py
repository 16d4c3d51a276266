"""Boosting in which a new column must repay a price (Xu and others, 2014), so that of similar columns one is used.

Each column is credited with what its splits gain on left-out rows. Unlike the gain on training rows, that owes nothing
to its number of values.
"""

from typing import NamedTuple

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.data.sample import Prepared
from subsetlab.kernels.boosting import GAIN, SQUARES, WEIGHT, Binned, Growth
from subsetlab.methods.auto.boosting import constants
from subsetlab.methods.base import Problem
from subsetlab.models.blend.boosters import Boosters
from subsetlab.models.blend.encoding import encode
from subsetlab.models.blend.losses import LOGISTIC, SQUARED, link, mean_of
from subsetlab.models.blend.responses import responses_of
from subsetlab.models.blend.tree_sum import TreeSum
from subsetlab.targets.sampling import shuffle_within_strata


class Fit(NamedTuple):
    #: With one output for each response.
    trees: TreeSum
    #: [response, row]: the means that are predicted by the booster that left the row out.
    left_out: Doubles
    #: By column, the fall in deviance on the left-out rows.
    gains: Doubles
    #: By column, for a number: the variance of the left-out residuals where and when the trees split on it.
    variances: Doubles


class BinnedRows:
    """A search's rows in the order of their inner folds, encoded for boosting."""

    def __init__(self, problem: Problem) -> None:
        data, generator, self._problem = problem.data, problem.generator, problem
        count = constants.FOLDS if data.row_count < constants.MANY_ROWS else 2
        folds = problem.splitter.inner_folds(data, count, generator)
        folds = folds if np.ptp(folds) else np.arange(len(folds)) % count
        order = shuffle_within_strata(folds, generator)
        self.data, self._folds = data.take(order), folds[order]
        self.loss = SQUARED if data.predicts_number else LOGISTIC
        #: [response, row]
        self.responses = _trimmed(self.data) if data.predicts_number else responses_of(self.data.target).encoded_for
        self.encoded = encode(self.data, self.responses, self._folds, problem.runner, constants.BINS)
        self._seed = generator.integers(2**63)

    def priced_fit(self, free: Ints) -> Fit:
        """On all columns. The `free` ones have no price."""
        features = np.arange(len(self.encoded.columns))
        return self._fit(self.encoded.binned, np.arange(self.data.row_count), features, free, constants.FOLDS)

    def means(self, fit: Fit, columns: Bools) -> Doubles:
        """[response, row]: what the trees predict when all other columns are held at their middle values."""
        bins, others = self.encoded.binned.by_column.copy(), ~columns[self.encoded.columns]
        sample = np.sort(bins[others, :: 1 + bins.shape[1] // 100], axis=1)
        bins[others] = sample[:, sample.shape[1] // 2, None]
        scores = fit.trees.scores(bins, self._problem.runner)
        for own, targets in zip(scores, self.responses, strict=True):  # that shifts their level
            own += link(self.loss, float(targets.mean())) - link(self.loss, float(mean_of(self.loss, own).mean()))
        return mean_of(self.loss, scores)

    def score(self, columns: Ints) -> float:
        """Of boosting on these columns alone, on left-out rows of a sample: R², accuracy or balanced accuracy."""
        total = self.data.row_count
        count = min(max(total // 4, constants.SCORED_ROWS), constants.MAX_SCORED_ROWS, total)
        rows = np.arange(count) * total // count
        whole, features = self.encoded.binned, self.encoded.features_of(columns)
        bins = np.ascontiguousarray(whole.by_column[features][:, rows])
        binned = Binned(bins, np.ascontiguousarray(bins.T), whole.sizes[features], whole.nominal[features])
        predicted = self._fit(binned, rows, np.arange(len(features)), None, 2).left_out
        actual = self.responses[:, rows[: predicted.shape[1]]]
        if self.loss == SQUARED:
            return float(1 - ((actual - predicted) ** 2).mean() / (actual.var() or 1.0))
        if len(actual) == 1:
            actual, predicted = np.vstack([1 - actual, actual]), np.vstack([1 - predicted, predicted])
        labels, shares = actual.argmax(axis=0), np.maximum(actual.mean(axis=1), 1e-9)
        weights = 1 / shares if self.data.target.balanced else np.ones(len(shares))
        return float(np.average((predicted * weights[:, None]).argmax(axis=0) == labels, weights=weights[labels]))

    def _fit(self, binned: Binned, rows: Ints, features: Ints, free: Ints | None, bags: int) -> Fit:
        """`binned` holds these `rows`. If `free` is None no column has a price, and the gains are by feature."""
        problem, generator = self._problem, np.random.default_rng(self._seed)
        ends = np.append(0, np.flatnonzero(np.diff(self._folds[rows], append=-1)) + 1)[: bags + 1]
        unused = None if free is None else ~np.isin(self.encoded.columns, free)
        leaves = int(np.clip(len(rows) // constants.ROWS_PER_LEAF, *constants.LEAF_RANGE))
        wanted = constants.NUMBER_TREE_ROWS if self.loss == SQUARED else constants.CLASS_TREE_ROWS
        # A share of 3 takes every row, since a row's chance is at least a third of the share.
        share = max(wanted / len(rows), constants.TREE_SHARE) if len(rows) > wanted else 3.0
        fits = []
        for targets in self.responses[:, rows]:
            least = constants.LEAST_EVENTS / max(targets.var(), 1 / len(rows)) if self.loss == LOGISTIC else 0
            growth = Growth(
                constants.LEARNING_RATE, share, len(features), constants.RIDGE, max(least, constants.LEAST_ROWS),
                0.0 if free is None else constants.LEAST_GAIN, constants.DISCOUNT, constants.PRICE,
            )  # fmt: skip
            boosters = Boosters(binned, features, self.loss, targets, ends, growth, leaves, generator, unused)
            fits.append(_best_round(boosters, problem, timed=free is not None))
        trees, left_out, ledgers = zip(*fits, strict=True)
        ledger = np.sum(ledgers, axis=0)
        if free is not None:
            ledger = np.array([np.bincount(self.encoded.columns, each) for each in ledger])
        gains, variances = np.maximum(ledger[GAIN], 0), ledger[SQUARES] / (ledger[WEIGHT] + 1e-30)
        return Fit(TreeSum.side_by_side(trees), mean_of(self.loss, np.array(left_out)), gains, variances)


def _trimmed(data: Prepared) -> Doubles:
    """Z-scores of a number on its own scale, as R² counts it, but with the few most extreme values pulled in."""
    values = data.quantity.winsorised
    median = np.median(values)
    ordered = np.sort(values[values != median])  # or a target of mostly zeros would lose all others
    if len(ordered):
        count = int(constants.TRIMMED_SHARE * len(ordered))
        values = values.clip(min(ordered[count], median), max(ordered[-1 - count], median))
    values = (values - values.mean()) / (np.ptp(values) or 1.0)
    return values[None] / (values.std() or 1.0)


def _best_round(boosters: Boosters, problem: Problem, timed: bool) -> tuple[TreeSum, Doubles, Doubles]:
    """The trees, the left-out scores and the ledger, where the left-out loss was lowest."""
    lowest, misses, checks = np.inf, 0, range(constants.MAX_ROUNDS // constants.ROUNDS_A_CHECK)
    null = boosters.left_out()[0]
    for _ in problem.budget.in_time(checks) if timed else checks:
        boosters.grow(constants.ROUNDS_A_CHECK, problem.runner)
        loss, left_out = boosters.left_out()
        misses = 0 if loss < lowest - constants.TOLERANCE * abs(loss * null) ** 0.5 else misses + 1
        if loss < lowest:
            lowest, rounds, best = loss, boosters.rounds, (left_out, boosters.ledgers.sum(axis=0))
        if misses == constants.PATIENCE:
            break
    return boosters.trees(rounds), *best
