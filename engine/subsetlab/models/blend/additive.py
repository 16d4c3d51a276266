"""A generalised additive model: a piecewise linear curve for each number, and an effect for each category.

Slopes, bends and category effects have ridge penalties of their own, set by maximising the marginal likelihood with
MacKay's updates. A curve therefore stays a straight line unless the rows show more.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from subsetlab.arrays import Doubles, Ints, Singles
from subsetlab.data.sample import Prepared
from subsetlab.models.blend import constants
from subsetlab.models.blend.encoding import Encoded, category_codes
from subsetlab.models.blend.losses import LOGISTIC, SQUARED, STEP_LENGTHS, link, mean_of, row_losses, variance_of
from subsetlab.tasks import TaskRunner

_SLOPE, _BEND, _CATEGORY = range(3)


@dataclass(frozen=True, eq=False)
class Effect:
    column: int
    #: Of a number, rising. The curve is straight between them, and level beyond. Empty for a category.
    knots: Doubles
    #: [knot or category, output], and last the effect of a blank.
    values: Doubles

    def read(self, values: Singles) -> Doubles:
        """[row, output]"""
        own, count = values[self.column], len(self.values) - 1
        if not len(self.knots):
            return self.values[category_codes(own, count)]
        position = np.where(np.isnan(own), count, np.interp(own, self.knots, np.arange(count)))
        below = position.astype(np.int64)
        steps = np.diff(self.values, axis=0, append=self.values[-1:])
        return self.values[below] + (position - below)[:, None] * steps[below]


@dataclass(frozen=True, eq=False)
class Additive:
    base: Doubles
    effects: tuple[Effect, ...]

    def scores(self, values: Singles) -> Doubles:
        """[output, row]"""
        return sum((effect.read(values) for effect in self.effects), np.tile(self.base, (values.shape[1], 1))).T


class _Basis(NamedTuple):
    """One column's basis functions, as an effect with one output for each."""

    effect: Effect
    #: [row, function]
    design: Doubles
    #: Each function's kind of penalty.
    kinds: Ints


def _number_basis(column: int, values: Singles, knot_count: int) -> _Basis | None:
    """A line, a ramp between each two knots, and an indicator of blanks."""
    known = np.sort(values[column][~np.isnan(values[column])]).astype(float)
    if len(known) == 0:
        return None
    trim = len(known) // 200
    knots = np.unique(known[np.linspace(trim, len(known) - 1 - trim, knot_count).round().astype(int)])
    knots = np.unique(known[[0, -1]]) if len(knots) == 1 else knots
    ramps = np.tri(len(knots), k=-1)[:, : len(knots) - 1 if len(knots) > 2 else 0]
    table = np.column_stack([knots, ramps])
    effect = Effect(column, knots, np.vstack([table, np.zeros(table.shape[1])]))
    design, blank = effect.read(values), np.isnan(values[column])
    filled = design[~blank] if blank.any() else design
    centre, scale = filled.mean(axis=0), np.ones(table.shape[1])
    scale[0] = filled[:, 0].std() if len(knots) > 1 else 1
    table, design = np.vstack([(table - centre) / scale, 0 * centre]), (design - centre) / scale
    kinds = np.repeat([_SLOPE, _BEND], [1, ramps.shape[1]])
    if blank.any():
        design[blank] = 0
        table, design = np.column_stack([table, np.arange(len(table)) == len(knots)]), np.column_stack([design, blank])
        kinds = np.append(kinds, _CATEGORY)
    return _Basis(Effect(column, knots, table), design, kinds)


def _category_basis(column: int, data: Prepared, encoded: Encoded, most: int) -> _Basis:
    """An indicator of each category, or where there are too many, lines in their target encodings."""
    levels = int(data.levels[column])
    codes = category_codes(data.values[column], levels)
    present = np.flatnonzero(np.bincount(codes))
    if len(present) <= most or not (encodings := encoded.target_encodings(column, data.row_count)):
        table = 1.0 * (np.arange(levels + 1)[:, None] == present)
        table -= np.bincount(codes)[present] / len(codes)
        return _Basis(Effect(column, np.zeros(0), table), table[codes], np.full(len(present), _CATEGORY))
    design = np.column_stack([values for _, values in encodings]).astype(float)
    table, scale = np.column_stack([lookup for lookup, _ in encodings]), design.std(axis=0) + 1e-9
    return _Basis(Effect(column, np.zeros(0), table / scale), design / scale, np.full(len(scale), _SLOPE))


class Design:
    """The basis functions of some training rows, from which a model of any response can be fitted."""

    def __init__(self, data: Prepared, encoded: Encoded, columns: Ints) -> None:
        """`data` has the first rows of those that were `encoded`."""
        budget = min(constants.MAX_BASIS, max(data.row_count, 60)) / len(columns)
        knots = int(np.clip(min(budget - 1, data.row_count ** (1 / 3)), 2, constants.MAX_KNOTS))
        bases = (
            _category_basis(each, data, encoded, min(constants.MAX_INDICATORS, int(8 * budget)))
            if data.levels[each]
            else _number_basis(each, data.values, knots)
            for each in columns.tolist()
        )
        self._bases = [each for each in bases if each is not None and len(each.kinds)]
        self._matrix = np.hstack(
            [np.ones((data.row_count, 1)), *(each.design for each in self._bases)], dtype=np.float32
        )
        groups = [3 * index + each.kinds for index, each in enumerate(self._bases)]
        self._groups = np.concatenate([np.zeros(0, np.int64), *groups])

    def fit(self, loss: int, responses: Doubles, folds: Ints, runner: TaskRunner) -> tuple[Additive, Doubles]:
        """`responses` is [output, row], with several outputs only under the squared loss. Also returns each row's
        scores without its fold, from one Newton step (approximate cross-validation)."""
        matrix, targets = self._matrix, responses.T
        weights = np.zeros((matrix.shape[1], len(responses)))
        weights[0] = [link(loss, float(each.mean())) for each in responses]
        scores = matrix @ weights
        noise = 1.0 if loss == LOGISTIC else float(2 * row_losses(loss, scores, targets).mean()) + 1e-30
        variances = noise / max(len(self._bases), 1) * np.tile([1, 0.1, 1], len(self._bases))

        def objective(scores: Doubles, weights: Doubles) -> float:
            return float(row_losses(loss, scores, targets).sum() + penalties @ (weights**2).sum(axis=1) / 2)

        for step in range(constants.NEWTON_STEPS):
            runner.token.checkpoint()
            means = mean_of(loss, scores)
            if step == 0 or loss != SQUARED:
                rooted = matrix * np.sqrt(variance_of(loss, means[:, :1]), dtype=np.float32)
                gram = (rooted.T @ rooted).astype(float)
            penalties = np.append(1e-9, noise / variances[self._groups]) + 1e-5 * np.append(0, gram.diagonal()[1:])
            inverse = np.linalg.inv(gram + np.diag(penalties))
            change = inverse @ (matrix.T @ (targets - means).astype(np.float32) - penalties[:, None] * weights)
            before, moved = objective(scores, weights), matrix @ change.astype(np.float32)
            lengths = (
                each for each in STEP_LENGTHS if objective(scores + each * moved, weights + each * change) <= before
            )
            length = 1 if loss == SQUARED else next(lengths, 0)
            weights, scores = weights + length * change, scores + length * moved
            freedom = (1 - penalties * inverse.diagonal())[1:].clip(1e-9)
            variances = self._variances(freedom, (weights[1:] ** 2).mean(axis=1))
            if loss != LOGISTIC:
                share = max(1 - freedom.sum() / len(scores), 0.05)
                noise = float(2 * row_losses(loss, scores, targets).mean()) / share + 1e-30

        held_out, hessian = np.empty_like(scores), gram + np.diag(penalties)
        residuals = (targets - mean_of(loss, scores)).astype(np.float32)
        gradient = matrix.T @ residuals - penalties[:, None] * weights
        for fold in np.unique(folds):
            runner.token.checkpoint()
            own = folds == fold
            part, roots = matrix[own], rooted[own]
            change = np.linalg.solve(hessian - roots.T @ roots, gradient - part.T @ residuals[own])
            held_out[own] = scores[own] + part @ change.astype(np.float32)
        ends = np.cumsum([1, *(len(each.kinds) for each in self._bases)])
        effects = (
            Effect(each.effect.column, each.effect.knots, each.effect.values @ weights[start:end])
            for each, start, end in zip(self._bases, ends, ends[1:], strict=False)
        )
        return Additive(weights[0], tuple(effects)), held_out.T

    def _variances(self, freedom: Doubles, squares: Doubles) -> Doubles:
        """Each group's prior variance, drawn towards that of its kind."""
        freedom, squares = (
            np.bincount(self._groups, each, 3 * len(self._bases)).reshape(-1, 3).astype(float)
            for each in (freedom, squares)
        )
        common = (squares.sum(axis=0) + 1e-30) / (freedom.sum(axis=0) + 1e-9)
        return ((squares + constants.POOLING * common) / (freedom + constants.POOLING)).ravel()
