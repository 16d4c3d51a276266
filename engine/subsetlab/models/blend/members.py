"""Fitting each kind of member on the same inner folds."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from subsetlab.arrays import Doubles, Ints
from subsetlab.data.sample import Prepared
from subsetlab.models.base import ModelOptions
from subsetlab.models.blend import constants
from subsetlab.models.blend.additive import Design
from subsetlab.models.blend.boosted import features_a_tree, fit_boosted
from subsetlab.models.blend.encoding import encode
from subsetlab.models.blend.fitted import Member, transformed
from subsetlab.models.blend.losses import LOGISTIC, POISSON, SQUARED
from subsetlab.models.blend.responses import Response
from subsetlab.models.blend.stored_forest import fit_forest
from subsetlab.models.blend.tree_sum import TreeSum
from subsetlab.models.trees import QUICK_TREES, TREES
from subsetlab.targets.folds import assign_folds

# On more rows than this, the forest of a blend gets fewer trees.
_FEW_ROWS = 1000


class Candidate(NamedTuple):
    member: Member
    #: [output, row]: the scores of the first rows, each without its own inner fold.
    left_out: Doubles

    def part(self, rows: int) -> Doubles:
        return transformed(self.left_out[:, :rows], self.member.transform).T @ self.member.loadings


def in_fold_order(data: Prepared, generator: np.random.Generator) -> tuple[Prepared, Ints]:
    """The rows sorted by inner fold, and each one's fold. A large table has many, so its first are a fair sample."""
    counts = np.bincount(data.labels)
    size = max(constants.FOLD_ROWS, constants.FOLD_RARE_ROWS * data.row_count // counts[counts > 0].min())
    groups = data.groups if data.groups is not None and np.ptp(data.groups) else None
    folds = assign_folds(data.labels, groups, max(constants.MAX_FOLDS, data.row_count // size), generator)
    if np.ptp(folds) == 0:
        folds = np.arange(len(folds)) % constants.MAX_FOLDS
    shuffled = generator.permutation(len(folds))
    order = shuffled[np.argsort(folds[shuffled].astype(np.int16), kind="stable")]
    return replace(data, groups=groups).take(order), np.cumsum(np.diff(folds[order], prepend=folds.min()) > 0)


class MemberFits:
    """`data` is in fold order, and `encoded_for` has the [response, row] values by which categories are encoded."""

    def __init__(
        self, data: Prepared, folds: Ints, encoded_for: Doubles, options: ModelOptions, sample_rows: int, quick: bool
    ) -> None:
        self._data, self._folds, self._options, self._quick = data, folds, options, quick
        self._rows = min(sample_rows, data.row_count)
        # With many folds the encoding would be nearly leave-one-out, from which trees can read a row's own target.
        self.encoded = encode(data, encoded_for, folds % constants.MAX_FOLDS, options.runner)
        self._encoded_for = encoded_for

    def boosting(self, response: Response) -> Iterator[Candidate]:
        binned, (generator, runner) = self.encoded.binned, (self._options.generator, self._options.runner)
        cells = response.values.size * max(features_a_tree(len(binned.sizes)), 20)
        bags = int(np.clip(constants.BAGGED_CELLS // cells, 1, 2 if self._quick else constants.MAX_FOLDS))
        ends = np.searchsorted(self._folds, np.arange(min(bags, self._folds[-1] + 1) + 1))
        rate = constants.QUICK_LEARNING_RATE if self._quick or len(response.values) > 1 else constants.LEARNING_RATE
        fits = [fit_boosted(binned, response.loss, each, ends, rate, generator, runner) for each in response.values]
        trees = TreeSum.side_by_side([each.trees for each in fits])
        member = Member("boosting", trees, "exp" if response.loss == POISSON else "none", response.loadings, 0)
        yield Candidate(member, np.array([each.left_out for each in fits]))

    def linear(self, response: Response) -> Iterator[Candidate]:
        """Effects on a price may be amounts or factors, so it gets a model of each."""
        values, folds, runner = response.values[:, : self._rows], self._folds[: self._rows], self._options.runner
        folds = folds if folds[-1] else np.arange(len(folds)) % constants.MAX_FOLDS
        if len(values) > 1:
            model, left_out = self._design.fit(SQUARED, values, folds, runner)
            yield Candidate(Member("linear", model, "none", _discriminant(values, left_out), 0), left_out)
            return
        for loss in (POISSON, SQUARED) if response.loss == POISSON else (response.loss,):
            model, left_out = self._design.fit(loss, values, folds, runner)
            yield Candidate(
                Member("linear", model, "exp" if loss == POISSON else "none", response.loadings, 0), left_out
            )

    def forest(self, response: Response) -> Iterator[Candidate]:
        rows, groups, numeric = self._rows, self._data.groups, response.loss != LOGISTIC
        many = rows <= _FEW_ROWS or len(response.values) > 1
        trees, left_out = fit_forest(
            np.ascontiguousarray(self.encoded.binned.by_column[:, :rows]), response.values[:, :rows], numeric,
            None if groups is None else groups[:rows], TREES if many else QUICK_TREES, self._options.generator,
            self._options.runner,
        )  # fmt: skip
        yield Candidate(Member("forest", trees, "none" if numeric else "logit", response.loadings, 0), left_out)

    @cached_property
    def _design(self) -> Design:
        data = self._data.take(np.arange(self._rows))
        return Design(data, self.encoded, self._promising_columns())

    def _promising_columns(self) -> Ints:
        width = len(self._data.levels)
        if width <= constants.MAX_ADDITIVE_COLUMNS:
            return np.arange(width)
        values = np.nan_to_num(np.array([each[: self._rows] for each in self.encoded.values]))
        responses = self._encoded_for[:, : self._rows]
        products = values @ (responses - responses.mean(axis=1, keepdims=True)).T.astype(np.float32)
        merits = np.zeros(width)
        columns = [each.column for each in self.encoded.features]
        np.maximum.at(merits, columns, (products**2).sum(axis=1) / (values.var(axis=1) + 1e-30))
        return np.sort(np.argsort(-merits, kind="stable")[: constants.MAX_ADDITIVE_COLUMNS])


def _discriminant(indicators: Doubles, fitted: Doubles) -> Doubles:
    """From a regression of class indicators to logits: penalised discriminant analysis (Hastie and others, 1995)."""
    residuals = indicators - fitted
    spread = residuals @ residuals.T / residuals.shape[1]
    return np.linalg.inv(spread + 0.05 * indicators.var(axis=1).mean() * np.eye(len(spread)))
