"""The linear scorer: ridge regression for a number, and ridge-penalised linear discriminant analysis for classes.

Each fold's Gram matrix is summed once, so fitting a subset does not depend on the number of rows.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from scipy.special import softmax

from subsetlab.arrays import Bools, Doubles, Ints, Singles
from subsetlab.data.sample import Prepared, category_offsets
from subsetlab.errors import InputError
from subsetlab.kernels.ridge import count_correct, solve_ridge, sum_reductions
from subsetlab.rules.clusters.terms import LOG_ZERO
from subsetlab.scoring.base import Classifier, Regressor, Scorer, Task
from subsetlab.tasks import CancellationToken

#: Z-scores are winsorised here, since a line would carry one wild input into a wild prediction.
MAX_Z_SCORE = 5.0
#: The rarest categories beyond these are pooled.
MAX_CATEGORIES = 50
#: The most dimensions in a Gram matrix. A wider table gets one for each subset.
MAX_DIMENSIONS = 1000
# Products summed between two checks for Stop.
_TASK_PRODUCTS = 10**9


class _FoldSums:
    """Rows as points, with a dimension for each number and each category, and their sums by fold.

    `responses` is [response, row]. A blank number sits at the mean, and a blank category is in none.
    """

    def __init__(
        self, data: Prepared, folds: Ints, responses: Doubles, weights: Doubles, token: CancellationToken
    ) -> None:
        self.owners = np.repeat(np.arange(len(data.levels)), np.maximum(data.levels, 1))
        self.points: Singles = np.clip(np.nan_to_num(data.values), -MAX_Z_SCORE, MAX_Z_SCORE)[self.owners]
        for column in np.flatnonzero(data.levels):
            self.points[self.owners == column] = data.values[column] == np.arange(data.levels[column])[:, None]
        self.starts = category_offsets(np.unique(folds, return_counts=True)[1])
        count, width = len(self.starts) - 1, len(self.owners)
        #: For each fold, the weighted sums of products: of the points, and of the responses with the points.
        self.grams, self.products = np.zeros((count, width, width)), np.zeros((count, len(responses), width))
        #: The weighted sums of the responses.
        self.totals = np.add.reduceat(responses * weights, self.starts[:-1], axis=1).T
        step = _TASK_PRODUCTS // (width * (width + len(responses)) + 1000)
        for fold, (first, end) in enumerate(pairwise(self.starts)):
            for start in range(first, end, step):
                token.checkpoint()
                rows = slice(start, min(start + step, end))
                scaled = self.points[:, rows] * (roots := np.sqrt(weights[rows]))
                self.grams[fold] += scaled @ scaled.T
                self.products[fold] += (responses[:, rows] * roots) @ scaled.T

    def training(self) -> list[Doubles]:
        """The Gram matrices, products and totals of each fold's training rows. A single fold is its own."""
        sums = [self.grams, self.products, self.totals]
        return [each.sum(axis=0) - each for each in sums] if len(self.grams) > 1 else sums

    def solve(self, grams: Doubles, sides: Doubles, masks: Bools) -> Doubles:
        coefficients = np.zeros((len(masks), *sides.shape))
        solve_ridge(grams, sides, self.owners, masks, coefficients)
        return coefficients

    def outputs(self, coefficients: Doubles, intercepts: Doubles) -> Doubles:
        """One subset's [output, row] values, each row's from its fold's model."""
        used = np.flatnonzero(coefficients.any(axis=(0, 1)))
        by_fold = np.split(self.points[used], self.starts[1:-1], axis=1)
        models = zip(coefficients[:, :, used], intercepts, by_fold, strict=True)
        return np.hstack([np.einsum("od,dr->or", slopes, points) + base[:, None] for slopes, base, points in models])

    @property
    def solving_cost(self) -> int:
        """In the vector operations that other scorers count."""
        return len(self.grams) * (len(self.owners) + 30) ** 3


class RidgeRegressor(Regressor):
    def __init__(self, data: Prepared, folds: Ints, token: CancellationToken) -> None:
        super().__init__(data)
        ones = np.ones(data.row_count)
        self._sums = sums = _FoldSums(data, folds, np.array([ones, self._targets]), ones, token)
        self.cost, (_, products, totals) = sums.solving_cost, (training := sums.training())
        self._centres, self._means = products[:, :1] / totals[:, :1, None], totals[:, 1:] / totals[:, :1]
        self._training = self._centred(*training)
        self._test = self._centred(sums.grams, sums.products, sums.totals)
        self._errors_of_means = ((self._targets - np.repeat(self._means, np.diff(sums.starts))) ** 2).sum()

    def _centred(self, grams: Doubles, products: Doubles, totals: Doubles) -> tuple[Doubles, Doubles]:
        """The Gram matrices and the products with the target, about the means of each fold's training rows."""
        centres, means, counts = self._centres, self._means[:, :, None], totals[:, :1, None]
        offsets = products[:, :1] - counts * centres
        centred = grams - centres.mT * products[:, :1] - offsets.mT * centres
        return centred, products[:, 1:] - totals[:, 1:, None] * centres - means * offsets

    def _sum_squared_errors(self, masks: Bools) -> Doubles:
        reductions = np.empty(len(masks))
        sum_reductions(*self._test, self._sums.solve(*self._training, masks), reductions)
        return self._errors_of_means - reductions

    def _predict(self, masks: Bools) -> Doubles:
        coefficients = self._sums.solve(*self._training, masks)
        intercepts = self._means - (coefficients * self._centres).sum(axis=3)
        return np.concatenate(list(map(self._sums.outputs, coefficients, intercepts)))


class LinearDiscriminant(Classifier):
    """Least squares on the classes' indicators would never predict a class that lies between two others."""

    def __init__(self, data: Prepared, folds: Ints, token: CancellationToken) -> None:
        super().__init__(data)
        self._indicators, weights = 1.0 * (data.labels == np.arange(data.class_count)[:, None]), self._weights
        self._sums = sums = _FoldSums(data, folds, self._indicators, weights / weights.mean(), token)
        self.cost = sums.solving_cost + sums.points.size * data.class_count
        grams, products, totals = sums.training()
        present, rows = totals > 1e-9, totals.sum(axis=1)[:, None, None]
        means = products / np.where(present, totals, np.inf)[:, :, None]
        self._scatter = grams - means.mT @ products
        # Measured from the first class, which then needs no coefficients.
        self._sides, self._midpoints = rows * (means - means[:, :1]), (means + means[:, :1]) / 2
        self._log_priors = np.log(totals, out=np.full(totals.shape, LOG_ZERO), where=present)

    def _count_correct(self, masks: Bools, correct: Ints, negative_brier: Doubles) -> None:
        sums = self._sums
        coefficients = sums.solve(self._scatter, self._sides, masks)
        intercepts = np.ascontiguousarray(self._log_priors - (coefficients * self._midpoints).sum(axis=3))
        count_correct(sums.points, sums.starts, coefficients, intercepts, self._labels, self._weights, correct)
        for subset in range(len(negative_brier)):
            probabilities = softmax(sums.outputs(coefficients[subset], intercepts[subset]), axis=0)
            negative_brier[subset] = (probabilities * (2 * self._indicators - probabilities)).sum(axis=0)


class _SubsetBySubset(Scorer):
    """For a table whose whole Gram matrix would be too large."""

    cost = 10**9

    def __init__(self, data: Prepared, build: Callable[[Prepared], Scorer]) -> None:
        self._data, self._build = data, build

    def __call__(self, masks: Bools) -> Doubles:
        return np.concatenate([self._scorer_of(mask)(mask[None, mask]) for mask in masks])

    def score_terms(self, masks: Bools) -> Doubles:
        return np.concatenate([self._scorer_of(mask).score_terms(mask[None, mask]) for mask in masks])

    def _scorer_of(self, mask: Bools) -> Scorer:
        data = self._data.select_columns(np.flatnonzero(mask))
        if (width := _dimensions(data)) > MAX_DIMENSIONS:
            raise InputError(
                f"The linear scorer takes at most {MAX_DIMENSIONS:,} numbers and categories at a time, and a subset "
                f"has {width:,}. Lower the setting 'screen' or 'max_features', or choose another scorer."
            )
        return self._build(data)


def _dimensions(data: Prepared) -> int:
    return int(np.maximum(data.levels, 1).sum())


def linear_scorer(task: Task) -> Scorer:
    data, folds = task.folded()
    data = data.with_rare_categories_pooled(MAX_CATEGORIES)

    def build(part: Prepared) -> Scorer:
        return (RidgeRegressor if part.predicts_number else LinearDiscriminant)(part, folds, task.token)

    return build(data) if _dimensions(data) <= MAX_DIMENSIONS else _SubsetBySubset(data, build)
