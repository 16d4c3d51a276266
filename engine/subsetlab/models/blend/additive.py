"""A generalised additive model: a piecewise linear curve for each number, and an effect for each category.

Slopes, bends and category effects have ridge penalties of their own, set by maximising the marginal likelihood with
MacKay's updates. A curve therefore stays a straight line unless the rows show more.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import lapack

from subsetlab.arrays import Doubles, Ints, Singles
from subsetlab.models.blend import constants
from subsetlab.models.blend.basis import Basis, Effect
from subsetlab.models.blend.losses import LOGISTIC, SQUARED, STEP_LENGTHS, link, mean_of, row_losses, variance_of
from subsetlab.tasks import CancellationToken

# The prior variances to start from, by kind of basis function.
_FIRST_VARIANCES = (1, 0.1, 1)
# The least penalty, as a share of a function's own weight. It is above the rounding of single precision.
_LEAST_PENALTY = 1e-5


@dataclass(frozen=True, eq=False)
class Additive:
    base: Doubles
    effects: tuple[Effect, ...]

    def scores(self, values: Singles) -> Doubles:
        """[output, row]"""
        return sum((each.read(values) for each in self.effects), np.repeat(self.base[:, None], values.shape[1], axis=1))


def fit_additive(
    bases: Sequence[Basis],
    loss: int,
    targets: Doubles,
    folds: Ints,
    token: CancellationToken,
    steps: int,
) -> tuple[Additive, Doubles]:
    """Also returns the [output, row] scores without each row's fold, from one Newton step off the whole fit.

    `targets` is [output, row], with several outputs only under the squared loss.
    """
    design = np.vstack([np.ones(len(folds), np.float32), *(each.design for each in bases)])
    groups = np.concatenate([np.zeros(0, np.int64), *(3 * index + each.kinds for index, each in enumerate(bases))])
    weights = np.zeros((len(targets), len(design)))
    weights[:, 0] = [link(loss, float(each.mean())) for each in targets]
    scores = np.repeat(weights[:, :1], len(folds), axis=1)
    deviance = 2 * float(row_losses(loss, scores, targets).sum())
    noise = 1.0 if loss == LOGISTIC else deviance / targets.size + 1e-30
    variances = noise / max(len(bases), 1) * np.tile(_FIRST_VARIANCES, len(bases))

    for step in range(steps):
        token.checkpoint()
        means = mean_of(loss, scores)
        if step == 0 or loss != SQUARED:
            rooted = design * np.sqrt(variance_of(loss, means[0]), dtype=np.float32)
            gram = (rooted @ rooted.T).astype(float)
        penalties = np.append(1e-9, noise / variances[groups] + _LEAST_PENALTY * gram.diagonal()[1:] + 1e-9)
        inverse = _inverse(gram + np.diag(penalties))
        change = ((targets - means).astype(np.float32) @ design.T - penalties * weights) @ inverse
        before, moved = deviance + (penalties * weights**2).sum(), change.astype(np.float32) @ design
        for length in STEP_LENGTHS:
            tried = 2 * float(row_losses(loss, scores + length * moved, targets).sum())
            if tried + (penalties * (weights + length * change) ** 2).sum() <= before:
                weights, scores, deviance = weights + length * change, scores + length * moved, tried
                break
        freedom = (1 - penalties * inverse.diagonal())[1:].clip(1e-9)
        variances = _prior_variances(groups, len(bases), freedom, (weights[:, 1:] ** 2).mean(axis=0))
        if loss != LOGISTIC:
            noise = deviance / targets.size / max(1 - freedom.sum() / len(folds), 0.05) + 1e-30

    left_out, hessian = np.empty_like(scores), gram + np.diag(penalties)
    residuals = (targets - mean_of(loss, scores)).astype(np.float32)
    gradient = residuals @ design.T - penalties * weights
    for fold in np.unique(folds):
        token.checkpoint()
        part, roots, own = (each.compress(folds == fold, axis=1) for each in (design, rooted, residuals))
        change = np.linalg.solve(hessian - roots @ roots.T, (gradient - own @ part.T).T)
        left_out[:, folds == fold] = scores[:, folds == fold] + change.T.astype(np.float32) @ part
    own_weights = np.split(weights.T, np.cumsum([1, *(len(each.kinds) for each in bases)]))[1:]
    effects = (
        replace(each.effect, values=each.effect.values @ own) for each, own in zip(bases, own_weights, strict=False)
    )
    return Additive(weights[:, 0], tuple(effects)), left_out


def _inverse(matrix: Doubles) -> Doubles:
    """Through the Cholesky factor, which takes a third of the time. Rounding can leave a matrix without one."""
    factor, failed = lapack.dpotrf(matrix)
    if failed:
        return np.linalg.inv(matrix).astype(float)
    upper = lapack.dpotri(factor, overwrite_c=True)[0]
    return upper + upper.T - np.diag(upper.diagonal())


def _prior_variances(groups: Ints, columns: int, freedom: Doubles, squares: Doubles) -> Doubles:
    """That of each kind of function in each column, drawn towards that of its kind in all columns."""
    degrees, sums = (np.bincount(groups, each, 3 * columns).reshape(-1, 3) for each in (freedom, squares))
    common = (sums.sum(axis=0) + 1e-30) / (degrees.sum(axis=0) + 1e-9)
    return ((sums + constants.POOLING * common) / (degrees + constants.POOLING)).ravel()
