"""The losses that the members of a blend minimise. Each has its canonical link."""

import numpy as np
from scipy.special import expit

from subsetlab.arrays import Doubles
from subsetlab.kernels.boosting import LOGISTIC, POISSON, SQUARED

__all__ = ["LOGISTIC", "POISSON", "SQUARED", "STEP_LENGTHS", "link", "mean_of", "row_losses", "variance_of"]
#: A Newton step is shortened by these factors in turn, until the loss falls.
STEP_LENGTHS = (1, 0.5, 0.25, 0.1, 0.02)
_LARGEST_SCORE = 20.0


def link(loss: int, mean: float) -> float:
    if loss == SQUARED:
        return mean
    mean = min(max(mean, 1e-6), 1 - 1e-6 if loss == LOGISTIC else np.inf)
    return float(np.log(mean / (1 - mean) if loss == LOGISTIC else mean))


def mean_of(loss: int, scores: Doubles) -> Doubles:
    return scores if loss == SQUARED else expit(scores) if loss == LOGISTIC else np.exp(scores.clip(max=_LARGEST_SCORE))


def variance_of(loss: int, means: Doubles) -> Doubles:
    return np.ones_like(means) if loss == SQUARED else means * (1 - means) if loss == LOGISTIC else means


def row_losses(loss: int, scores: Doubles, targets: Doubles) -> Doubles:
    """Half the deviance of each row."""
    if loss == SQUARED:
        return (scores - targets) ** 2 / 2
    if loss == LOGISTIC:
        return np.log1p(np.exp(-np.abs(scores))) + np.maximum(scores, 0) - targets * scores
    return mean_of(loss, scores) - targets * (1 + scores - np.log(np.maximum(targets, 1e-30)))
