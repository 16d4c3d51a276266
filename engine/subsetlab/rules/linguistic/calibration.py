"""Rules fit noisy training rows too well, and the ridge makes clear cases timid: one factor mends both."""

import math

import numpy as np

from subsetlab.data.dataset import Dataset
from subsetlab.data.sample import Sample
from subsetlab.rules.linguistic.model import LinguisticRules
from subsetlab.rules.model import softmax

#: The points that a rule wins on pure noise, for each unit of the log of the conditions that it was picked from.
_LUCK = 2.8
_CONDITIONS_A_COLUMN = 10
_MOST_ROWS = 2000
MOST_TRUST = 3


def trust(rules: LinguisticRules, dataset: Dataset, training: Sample, unexplained: float) -> float:
    """The factor that minimises the training log loss once the points won by chance are taken back.

    `unexplained` is the share of the first loss that is left: where it is small, chance has little to offer.
    Every column of the table counts, since those of `training` may have been picked on the same rows.
    """
    stride = math.ceil(len(training.rows) / _MOST_ROWS)
    indices = np.argsort(training.labels, kind="stable")[::stride]
    labels, points = training.labels[indices], rules.points(rules.firing(dataset.table, training.rows[indices]))
    leads, corrections = points[labels, np.arange(len(labels))] - points, np.array(rules.corrections)[:, None]
    luck = _LUCK * unexplained**1.5 * len(rules.rules) * math.log(_CONDITIONS_A_COLUMN * len(dataset.features))
    low, high = 0, 100 * MOST_TRUST
    while high - low > 1:
        middle = (low + high) // 2
        too_timid = stride * (softmax(middle / 100 * points + corrections) * leads).sum() > luck
        low, high = (middle, high) if too_timid else (low, middle)
    return high / 100
