"""Forward selection of weak main effects, by a score test on least-squares residuals.

Such a column adds more noise than signal to the distances, so the kernel score drops it.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import chdtrc

from subsetlab.arrays import Doubles, Ints, Singles
from subsetlab.data.sample import Prepared
from subsetlab.methods.auto.kernel import constants
from subsetlab.tasks import CancellationToken


def residual_score_test(
    data: Prepared, kept: Ints, class_weights: Doubles, width: int, penalty: float | None, token: CancellationToken
) -> Iterator[tuple[int, float]]:
    """The other columns that add significantly to those kept, best first. Bonferroni-corrected for `width` columns.

    Each comes with its gain in mean log-likelihood, were the errors normal.
    """
    values, (responses, weights) = data.filled(), _responses(data, class_weights)
    residuals = responses - responses.mean(axis=1, keepdims=True)
    min_gain = (constants.MIN_VARIANCE_EXPLAINED if penalty is None else penalty) * weights @ (residuals**2).sum(axis=1)
    fitted, candidates, new = np.zeros((0, data.row_count)), np.setdiff1d(np.arange(len(values)), kept), kept

    def new_effects(column: int) -> Doubles:
        """Without what is already fitted, which would hide the small part that a correlated column adds."""
        token.checkpoint()
        basis = _basis(values[column], data.levels[column])
        return _orthonormal(basis - basis @ fitted.T @ fitted)

    while len(candidates):
        for column in new:
            basis = new_effects(column)
            fitted = np.concatenate([fitted, basis])
            residuals -= residuals @ basis.T @ basis
        if data.predicts_number and penalty is None:  # a well-explained number leaves small but real effects
            min_gain = constants.MIN_VARIANCE_EXPLAINED * (residuals**2).sum()
        gains, p_values = np.ones((2, len(candidates)))
        for index, column in enumerate(candidates):
            basis = new_effects(column)
            gains[index] = weights @ ((residuals @ basis.T) ** 2).sum(axis=1)
            if gains[index] > min_gain:
                p_values[index] = _p_value(basis, residuals, data.groups)
        significant = p_values < constants.RESIDUAL_ALPHA / width
        if not significant.any():
            return
        ranked = candidates[significant][np.argsort(-gains[significant], kind="stable")]
        explained = gains[significant].max() / (weights @ (residuals**2).sum(axis=1))
        yield int(ranked[0]), -np.log1p(-min(explained, 1 - constants.UNEXPLAINED_FLOOR)) / 2
        new, candidates = ranked[:1], ranked[1:]


def _responses(data: Prepared, class_weights: Doubles) -> tuple[Doubles, Doubles]:
    """What is fitted, as [response, row], and each response's weight: the number, or an indicator of each class."""
    if data.predicts_number:
        return data.quantity.standardised[None], np.ones(1)
    classes = np.unique(data.labels)
    return 1.0 * (data.labels == classes[:, None]), class_weights[classes]


def _basis(values: Singles, levels: int) -> Doubles:
    """An orthonormal basis of a column's effects: its category indicators, or its linear and quadratic terms."""
    if levels:
        codes, counts = np.unique(values, return_counts=True)
        commonest = codes[np.argsort(-counts, kind="stable")[: constants.MAX_RESIDUAL_CATEGORIES]]
        features = 1.0 * (values == commonest[:, None])
    else:
        features = np.array([values, values**2], float)
    return _orthonormal(features - features.mean(axis=1, keepdims=True))


def _orthonormal(basis: Doubles) -> Doubles:
    eigenvalues, eigenvectors = np.linalg.eigh(basis @ basis.T)
    nonzero = eigenvalues > 1e-6
    return (eigenvectors[:, nonzero] / np.sqrt(eigenvalues[nonzero])).T @ basis


def _p_value(basis: Doubles, residuals: Doubles, groups: Ints | None) -> float:
    """The score test with a cluster-robust (sandwich) variance, Bonferroni-corrected over the classes."""
    statistic = 0.0
    for each in residuals:
        terms = basis * each
        if groups is not None:
            terms = np.array([np.bincount(groups, row) for row in terms])
        statistic = max(statistic, (_orthonormal(terms * np.sqrt(len(each))).sum(axis=1) ** 2).sum())
    return float(chdtrc(len(basis), statistic)) * (len(residuals) if len(residuals) > 2 else 1)
