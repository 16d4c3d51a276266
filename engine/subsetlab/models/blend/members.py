"""Fitting each kind of member on the same inner folds."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from subsetlab.arrays import Doubles, Ints
from subsetlab.data.sample import Prepared
from subsetlab.models.blend import constants
from subsetlab.models.blend.additive import fit_additive
from subsetlab.models.blend.basis import Basis, encoding_basis, indicator_basis, number_basis
from subsetlab.models.blend.boosted import features_a_tree, fit_boosted
from subsetlab.models.blend.encoding import category_codes, encode
from subsetlab.models.blend.fitted import Member, Transform, transformed
from subsetlab.models.blend.losses import LOGISTIC, POISSON, SQUARED
from subsetlab.models.blend.responses import Response
from subsetlab.models.blend.stored_forest import fit_forest
from subsetlab.models.blend.tree_sum import TreeSum
from subsetlab.models.trees import QUICK_TREES, TREES
from subsetlab.targets.folds import assign_folds
from subsetlab.targets.sampling import shuffle_within_strata
from subsetlab.tasks import TaskRunner

# On more rows than this, a forest for one output gets fewer trees.
_FEW_ROWS = 1000


class Candidate(NamedTuple):
    member: Member
    #: [output, row]: the scores of the first rows, each without its own inner fold.
    left_out: Doubles

    def part(self, rows: int) -> Doubles:
        return self.member.loadings.T @ transformed(self.left_out[:, :rows], self.member.transform)


def in_fold_order(data: Prepared, generator: np.random.Generator) -> tuple[Prepared, Ints]:
    """The rows sorted by inner fold, and each one's fold. A large table has many, so its first are a fair sample."""
    counts = np.bincount(data.labels)
    size = max(constants.FOLD_ROWS, constants.FOLD_RARE_ROWS * data.row_count // counts[counts > 0].min())
    groups = data.groups if data.groups is not None and np.ptp(data.groups) else None
    folds = assign_folds(data.labels, groups, max(constants.MAX_FOLDS, data.row_count // size), generator)
    if np.ptp(folds) == 0:
        folds = np.arange(len(folds)) % constants.MAX_FOLDS
    order = shuffle_within_strata(folds, generator)
    return replace(data, groups=groups).take(order), np.cumsum(np.diff(folds[order], prepend=folds.min()) > 0)


class MemberFits:
    """Fits members on any of the columns. What those fits have in common is made once."""

    def __init__(self, data: Prepared, folds: Ints, encoded_for: Doubles, sample_rows: int, runner: TaskRunner) -> None:
        """`data` is in fold order. Categories are encoded by the [response, row] values of `encoded_for`."""
        self._data, self._folds, self._runner, self._encoded_for = data, folds, runner, encoded_for
        self._rows = min(sample_rows, data.row_count)
        # With many folds the encoding would be nearly leave-one-out, from which trees can read a row's own target.
        self.encoded = encode(data, encoded_for, folds % constants.MAX_FOLDS, runner)
        self._bases: dict[tuple[int, int], Basis | None] = {}

    def boosting(self, response: Response, columns: Ints, generator: np.random.Generator, quick: bool) -> Candidate:
        features = self.encoded.features_of(columns)
        cells = response.values.size * max(features_a_tree(len(features)), 20)
        bags = int(np.clip(constants.BAGGED_CELLS // cells, 1, 2 if quick else constants.MAX_FOLDS))
        ends = np.searchsorted(self._folds, np.arange(min(bags, self._folds[-1] + 1) + 1))
        rate = constants.QUICK_LEARNING_RATE if quick or len(response.values) > 1 else constants.LEARNING_RATE
        binned = self.encoded.binned
        fits = [
            fit_boosted(binned, features, response.loss, each, ends, rate, generator, self._runner)
            for each in response.values
        ]
        trees = TreeSum.side_by_side([each.trees for each in fits])
        member = Member("boosting", trees, _transform(response.loss), response.loadings, 0)
        return Candidate(member, np.array([each.left_out for each in fits]))

    def linear(self, response: Response, columns: Ints, quick: bool) -> Iterator[Candidate]:
        """Effects on a price may be amounts or factors, so it gets a model of each."""
        values, folds, columns = response.values[:, : self._rows], self._folds[: self._rows], self._promising(columns)
        folds = folds % constants.MAX_FOLDS if folds[-1] else np.arange(len(folds)) % constants.MAX_FOLDS
        room = min(constants.MAX_BASIS, max(self._rows, 60)) // len(columns)
        bases = [basis for column in columns.tolist() if (basis := self._basis(column, room))]
        steps = constants.QUICK_NEWTON_STEPS if quick else constants.NEWTON_STEPS
        if len(values) > 1:
            model, left_out = fit_additive(bases, SQUARED, values, folds, self._runner.token, steps)
            yield Candidate(Member("linear", model, "none", _discriminant(values, left_out), 0), left_out)
            return
        for loss in (POISSON, SQUARED) if response.loss == POISSON else (response.loss,):
            model, left_out = fit_additive(bases, loss, values, folds, self._runner.token, steps)
            yield Candidate(Member("linear", model, _transform(loss), response.loadings, 0), left_out)

    def forest(self, response: Response, columns: Ints, generator: np.random.Generator, alone: bool) -> Candidate:
        rows, groups, numeric = self._rows, self._data.groups, response.loss != LOGISTIC
        features, many = self.encoded.features_of(columns), alone or rows <= _FEW_ROWS or len(response.values) > 1
        trees, left_out = fit_forest(
            self.encoded.binned.by_column[features, :rows], features, response.values[:, :rows], numeric,
            None if groups is None else groups[:rows], TREES if many else QUICK_TREES, generator, self._runner,
        )  # fmt: skip
        return Candidate(Member("forest", trees, "none" if numeric else "logit", response.loadings, 0), left_out)

    def _basis(self, column: int, room: int) -> Basis | None:
        """`room` is about the number of functions that a column may have."""
        values, levels = self._data.values[column, : self._rows], int(self._data.levels[column])
        if levels:
            encodings = self.encoded.target_encodings(column, self._rows)
            if encodings and levels > min(constants.MAX_INDICATORS, 8 * room):
                return encoding_basis(column, encodings)
            return indicator_basis(column, category_codes(values, levels), levels)
        key = column, max(min(room - 1, int(self._rows ** (1 / 3)), constants.MAX_KNOTS), 2)
        if key not in self._bases:
            self._bases[key] = number_basis(column, values, key[1])
        return self._bases[key]

    def _promising(self, columns: Ints) -> Ints:
        """Of too many, those with a feature that is most correlated with the target."""
        if len(columns) <= constants.MAX_ADDITIVE_COLUMNS:
            return columns
        rows = min(self._rows, constants.SAMPLE_ROWS)
        values, responses = np.nan_to_num([each[:rows] for each in self.encoded.values]), self._encoded_for[:, :rows]
        products = values @ (responses - responses.mean(axis=1, keepdims=True)).T.astype(np.float32)
        merits = np.zeros(len(self._data.levels))
        np.maximum.at(merits, self.encoded.columns, (products**2).sum(axis=1) / (values.var(axis=1) + 1e-30))
        return columns[np.argsort(-merits[columns], kind="stable")[: constants.MAX_ADDITIVE_COLUMNS]]


def _transform(loss: int) -> Transform:
    return "exp" if loss == POISSON else "none"


def _discriminant(indicators: Doubles, fitted: Doubles) -> Doubles:
    """From a regression of class indicators to logits: penalised discriminant analysis (Hastie and others, 1995)."""
    residuals = indicators - fitted
    spread = residuals @ residuals.T / residuals.shape[1]
    return np.linalg.inv(spread + (0.05 * indicators.var(axis=1).mean() + 1e-9) * np.eye(len(spread)))
