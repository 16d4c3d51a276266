"""The relevance and redundancy that mRMR and CFS weigh: information for classes, and correlation for a number."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from subsetlab.arrays import Doubles, Ints
from subsetlab.data.sample import Prepared
from subsetlab.data.similarity import Similarity
from subsetlab.evaluation.f_test import FTest
from subsetlab.methods.filters.information import SIGNIFICANCE, Information
from subsetlab.tasks import TaskRunner


class Dependence(NamedTuple):
    #: Each column's with the target.
    relevance: Doubles
    #: One column's with some others.
    redundancy: Callable[[int, Ints], Doubles]


def measure_dependence(data: Prepared, runner: TaskRunner, normalised: bool) -> Dependence:
    """For classes it is mutual information or, if `normalised`, symmetric uncertainty."""
    if data.predicts_number:
        return _correlations(data, runner)
    information = Information(data, runner)
    if normalised:
        return Dependence(information.relevance, information.uncertainty)
    return Dependence(information.gains, information.mutual)


def _correlations(data: Prepared, runner: TaskRunner) -> Dependence:
    """A column that fails the F-test has no relevance, like one that discretisation leaves whole."""
    test, similarity = FTest.of(data), Similarity(data)

    def redundancy(column: int, others: Ints) -> Doubles:
        runner.token.checkpoint()
        return similarity.of(np.array([column]))[0, others].astype(float)

    return Dependence(test.correlations * (test.p_values < SIGNIFICANCE), redundancy)
