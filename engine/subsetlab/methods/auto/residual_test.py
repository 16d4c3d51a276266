"""Columns whose effect is faint but sure.

Such a column blurs the vote by more than it adds, so it is sought in what a least-squares fit of the others leaves.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import chdtrc

from subsetlab.arrays import Doubles, Ints, Singles
from subsetlab.data.sample import Prepared
from subsetlab.tasks import CancellationToken

#: The chance that any column of noise passes for a faint one.
_FALSE_ALARMS = 0.02
#: The share of the classes' variance that a column must explain.
_LEAST_GAIN = 0.002
#: Categories beyond the commonest are pooled.
_MOST_CATEGORIES = 30


def residual_score_test(
    data: Prepared, kept: Ints, class_weights: Doubles, width: int, cost: float | None, token: CancellationToken
) -> Iterator[int]:
    """The other columns that clearly add to those kept, best first. All were picked from `width` columns."""
    values, residuals = data.filled(), 1.0 * (data.labels == np.unique(data.labels)[:, None])
    residuals -= residuals.mean(axis=1, keepdims=True)
    weights = class_weights[np.unique(data.labels)]
    least = (_LEAST_GAIN if cost is None else cost) * weights @ (residuals**2).sum(axis=1)
    fitted, waiting, new = np.zeros((0, data.row_count)), np.setdiff1d(np.arange(len(values)), kept), kept
    while len(waiting):
        for column in new:
            token.checkpoint()
            directions = _directions(values[column], data.levels[column])
            directions = _orthonormal(directions - directions @ fitted.T @ fitted)
            fitted = np.concatenate([fitted, directions])
            residuals -= residuals @ directions.T @ directions
        gains, chances = np.ones((2, len(waiting)))
        for index, column in enumerate(waiting):
            token.checkpoint()
            directions = _directions(values[column], data.levels[column])
            gains[index] = weights @ ((residuals @ directions.T) ** 2).sum(axis=1)
            if gains[index] > least:
                chances[index] = _chance(directions, residuals, data.groups)
        sure = chances < _FALSE_ALARMS / width
        if not sure.any():
            return
        ranked = waiting[sure][np.argsort(-gains[sure], kind="stable")]
        yield int(ranked[0])
        new, waiting = ranked[:1], ranked[1:]


def _directions(values: Singles, levels: int) -> Doubles:
    """The ways in which a column can act: by each category, or along a line and a bend."""
    if levels:
        codes, counts = np.unique(values, return_counts=True)
        shapes = 1.0 * (values == codes[np.argsort(-counts, kind="stable")[:_MOST_CATEGORIES], None])
    else:
        shapes = np.array([values, values**2], float)
    return _orthonormal(shapes - shapes.mean(axis=1, keepdims=True))


def _orthonormal(directions: Doubles) -> Doubles:
    squares, axes = np.linalg.eigh(directions @ directions.T)
    real = squares > 1e-6
    return (axes[:, real] / np.sqrt(squares[real])).T @ directions


def _chance(directions: Doubles, residuals: Doubles, groups: Ints | None) -> float:
    """The chance of so close a match with some class's residuals. Each row or group brings its own variance."""
    best = 0.0
    for each in residuals:
        terms = directions * each
        if groups is not None:
            terms = np.array([np.bincount(groups, row) for row in terms])
        best = max(best, (_orthonormal(terms * np.sqrt(len(each))).sum(axis=1) ** 2).sum())
    return float(chdtrc(len(directions), best)) * (len(residuals) if len(residuals) > 2 else 1)
