"""Stacking (Wolpert, 1992; Breiman, 1996): non-negative weights for the members, from their left-out predictions.

For classes the weights apply to logits and are fitted on the log loss with an intercept for each class. So the same
fit calibrates the probabilities, as Platt scaling does.
"""

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.models.blend import constants
from subsetlab.models.blend.losses import STEP_LENGTHS

_MAX_STEPS = 25
_FACTORS, _MAX_TEMPERED = np.linspace(1, 0.05, 20), 40_000


def stack(parts: Doubles, targets: Doubles | Ints) -> tuple[Doubles, Doubles]:
    """The members' weights and the intercepts. `parts` is [member, class, row]; a number has one "class"."""
    kept, weights = np.ones(len(parts), bool), np.zeros(len(parts))
    centres = parts.mean(axis=2)
    while True:
        own = parts[kept] - centres[kept, :, None]
        weights[kept], intercepts = _least_squares(own[:, 0], targets) if parts.shape[1] == 1 else _logit(own, targets)
        weakest = np.where(kept, weights, np.inf).argmin()
        if not kept.any() or weights[weakest] > constants.LEAST_WEIGHT * np.maximum(weights, 0).sum():
            return weights, intercepts - weights @ centres
        kept[weakest], weights[weakest] = False, 0


def prior_correction(labels: Ints, rows: int) -> Doubles:
    """Moves intercepts that were fitted on the first `rows` from those rows' class shares to those of all."""
    counts = np.bincount(labels)
    return np.log((counts * rows / len(labels) + 0.5) / (np.bincount(labels[:rows], minlength=len(counts)) + 0.5))


def _log_softmax(logits: Doubles) -> Doubles:
    """Of [class, row] logits. SciPy's takes longer to check small arrays than to work on them."""
    logits = logits - logits.max(axis=0)
    return logits - np.log(np.exp(logits).sum(axis=0))


def _prior(count: int, equality: float) -> tuple[Doubles, Doubles]:
    """The weights' prior mean and precision. With few rows, an even blend beats a fitted one."""
    share = 1 / max(count, 1)
    return np.full(count, share), equality * (np.eye(count) - share) + constants.TOTAL_PRECISION


def _least_squares(parts: Doubles, targets: Doubles | Ints) -> tuple[Doubles, Doubles]:
    (mean, precision), centred = _prior(len(parts), constants.NUMBER_EQUALITY_PRECISION), targets - targets.mean()
    errors = (centred - mean @ parts) ** 2
    # Where a few rows make most of the error, the rows say less than their number suggests.
    noise = (errors**2).sum() / max(3 * errors.sum(), 1e-300)
    noise = max(noise, errors.mean(), 1e-12)
    weights = np.linalg.solve(parts @ parts.T + noise * precision, parts @ centred + noise * precision @ mean)
    return weights, np.array([targets.mean()])


def _logit(parts: Doubles, labels: Doubles | Ints) -> tuple[Doubles, Doubles]:
    """Newton's method. A weak prior keeps the intercept of a class without rows finite."""
    (count, classes, rows), (mean, precision) = parts.shape, _prior(len(parts), constants.EQUALITY_PRECISION)
    actual: Bools = labels == np.arange(classes)[:, None]
    centre = np.concatenate([mean, np.log(actual.sum(axis=1) + 0.5)])
    prior = 0.02 * np.eye(count + classes)
    prior[:count, :count] = precision
    flat = parts.reshape(count, rows * classes)

    def evaluate(point: Doubles) -> tuple[float, Doubles]:
        logs = _log_softmax((point[:count] @ flat).reshape(classes, rows) + point[count:, None])
        return float((point - centre) @ prior @ (point - centre) / 2 - (logs * actual).sum()), np.exp(logs)

    point, (loss, shares) = centre, evaluate(centre)
    for _ in range(_MAX_STEPS):
        residuals, weighted = actual - shares, parts * shares
        means = weighted.sum(axis=1)
        across = weighted.sum(axis=2) - means @ shares.T
        hessian = np.block([
            [weighted.reshape(flat.shape) @ flat.T - means @ means.T, across],
            [across.T, np.diag(shares.sum(axis=1)) - shares @ shares.T],
        ])  # fmt: skip
        gradient = np.concatenate([flat @ residuals.ravel(), residuals.sum(axis=1)]) - prior @ (point - centre)
        step = np.linalg.solve(hessian + prior, gradient)
        if step @ gradient < 0.01:
            break
        for length in STEP_LENGTHS:
            if (tried := evaluate(point + length * step))[0] < loss:
                point, (loss, shares) = point + length * step, tried
                break
        else:
            break
    return point[:count], point[count:]


def fit_temperature(probabilities: Doubles, neutral: Doubles, labels: Ints) -> float:
    """The factor, of at most 1, on the logits' distance from `neutral` that gives the lowest log loss."""
    step = 1 + probabilities.size // _MAX_TEMPERED
    offsets, labels = (np.log(probabilities[::step].clip(1e-6)) - neutral).T.copy(), labels[::step]
    logs = (_log_softmax(neutral[:, None] + factor * offsets) for factor in _FACTORS)
    losses = np.array([-each[labels, np.arange(len(labels))].sum() for each in logs])
    return float(_FACTORS[(losses + constants.EQUALITY_PRECISION * (_FACTORS - 1) ** 2 / 2).argmin()])
