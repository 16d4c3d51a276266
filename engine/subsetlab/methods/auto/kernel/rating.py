"""A subset's score and fitness by the kernel model."""

from dataclasses import replace

import numpy as np

from subsetlab.arrays import Bools, Ints, Singles
from subsetlab.data.sample import Prepared
from subsetlab.methods.auto.kernel import constants
from subsetlab.methods.auto.kernel.elimination import eliminate
from subsetlab.methods.auto.kernel.kernel_regression import KernelRegression
from subsetlab.methods.auto.kernel.kernel_score import KernelScore
from subsetlab.methods.auto.kernel.nca import NcaScore
from subsetlab.methods.auto.kernel.preparation import class_weights, winsorised
from subsetlab.methods.base import OwnRating, Problem


class Rater:
    """Rates every subset of one search on the same sample of `rows`."""

    def __init__(self, problem: Problem) -> None:
        self._problem, target = problem, problem.data.target
        self.rows = target.sample(constants.MAX_SCORED_ROWS, problem.generator)
        self._references = target.take(self.rows).sample(constants.MAX_REFERENCE_ROWS, problem.generator)
        self._winsorised: dict[int, Singles] = {}

    def prepared(self, columns: Ints) -> Prepared:
        """These columns, winsorised. The stages share most of theirs, so each is worked out once."""
        data = self._problem.data
        if new := [column for column in columns.tolist() if column not in self._winsorised]:
            self._winsorised.update(zip(new, winsorised(data.select_columns(np.array(new))).values, strict=True))
        return replace(data.select_columns(columns), values=np.array([self._winsorised[each] for each in columns]))

    def holding(self, data: Prepared) -> KernelScore:
        """A kernel score that holds every column of `data`, which is from `prepared`."""
        data, runner = data.take(self.rows), self._problem.runner
        score: KernelScore
        if data.predicts_number:
            score = KernelRegression(data, self._references, runner)
        else:
            score = NcaScore(data, self._references, class_weights(data), runner)
        for column in range(len(data.levels)):
            score.add(column)
        return score

    def rate(self, data: Prepared) -> OwnRating:
        return self.rate_held(self.holding(data), len(data.levels))

    def rate_held(self, score: KernelScore, size: int) -> OwnRating:
        """At the best of a grid of kernel widths. With few rows, the grid has only wide kernels.

        A wide kernel never gives a probability near 1, so it still rewards a column that agrees with the others. That
        generalises better where a few columns separate the training rows by chance.
        """
        largest = np.clip(score.reference_count / constants.SCORE_GAMMA_ROWS, *constants.SCORE_GAMMA_RANGE)
        gammas = largest / np.sqrt(size) / 2.0 ** np.arange(constants.SCORE_GAMMA_STEPS)
        gain, gamma = max(zip(score.scores(gammas).tolist(), gammas.tolist(), strict=True))
        return OwnRating(score.performance(gamma, gain), self._penalised(gain, size))

    def _penalised(self, gain: float, size: int) -> float:
        """The cost is a share of the gain, so that one constant suits both weak signals and strong ones."""
        penalty = self._problem.settings["size_penalty"]
        optional = size - int(self._problem.objective.required.sum())
        default = constants.SIZE_PENALTY * optional + constants.LOG_SIZE_PENALTY * np.log(size)
        cost = default if penalty is None else penalty * optional
        return float(gain * np.exp(-cost) if gain > 0 else gain * (1 + cost))


def sees_a_signal(problem: Problem) -> bool:
    """Whether backward elimination from all of a narrow table's columns, on a sample, reaches a clear gain."""
    width = problem.objective.width
    if width > constants.NARROW_WIDTH:
        return False
    data = problem.data.subsample(constants.PROBE_ROWS, problem.generator)
    rater, counts = Rater(replace(problem, data=data)), np.unique(data.labels, return_counts=True)[1]
    least = constants.CLEAR_GAIN * (1 / counts).sum() / len(counts) ** 2  # a few rows of a rare class fit by chance
    score = rater.holding(rater.prepared(np.arange(width)))
    sizes = map(len, eliminate(score, problem.objective.required))
    return any(rater.rate_held(score, size).fitness > least for size in sizes)


def rate(problem: Problem, mask: Bools) -> OwnRating:
    rater = Rater(problem)
    return rater.rate(rater.prepared(np.flatnonzero(mask)))
