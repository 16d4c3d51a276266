"""Temperature scaling (Guo et al., 2017), fitted on the training rows with a penalty for optimism.

Rules overfit noisy rows, which makes probabilities over-confident. The ridge penalty shrinks scores, which makes them
under-confident where classes are well apart. One factor on the scores corrects either.
"""

import math

import numpy as np

from subsetlab.data.dataset import Dataset
from subsetlab.data.sample import Sample
from subsetlab.kernels.rule_constants import CONDITIONS_PER_COLUMN, OPTIMISM, OPTIMISM_POWER
from subsetlab.rules.classes import softmax
from subsetlab.rules.linguistic.model import LinguisticRules

_MAX_ROWS = 2000
MAX_INVERSE_TEMPERATURE = 3


def fit_inverse_temperature(rules: LinguisticRules, dataset: Dataset, training: Sample, loss_ratio: float) -> float:
    """The factor, in hundredths, that minimises the training log loss plus factor × optimism. Bisection on the slope.

    `loss_ratio` is the share of the null model's loss that is left: where it is small, there is little noise to fit.
    Every column of the table counts, since those of `training` may have been selected on the same rows.
    """
    stride = math.ceil(len(training.rows) / _MAX_ROWS)
    indices = np.argsort(training.labels, kind="stable")[::stride]
    labels, points = training.labels[indices], rules.points(rules.firing(dataset.table, training.rows[indices]))
    margins, corrections = points[labels, np.arange(len(labels))] - points, np.array(rules.corrections)[:, None]
    candidates = CONDITIONS_PER_COLUMN * len(dataset.features)
    optimism = OPTIMISM * loss_ratio**OPTIMISM_POWER * len(rules.rules) * math.log(candidates)
    low, high = 0, 100 * MAX_INVERSE_TEMPERATURE
    while high - low > 1:
        middle = (low + high) // 2
        under_confident = stride * (softmax(middle / 100 * points + corrections) * margins).sum() > optimism
        low, high = (middle, high) if under_confident else (low, middle)
    return high / 100
