"""The fuzzy and naive Bayes scorers."""

from collections.abc import Callable

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.data.sample import Prepared, category_offsets
from subsetlab.errors import InputError
from subsetlab.kernels.firing import BLOCK, count_correct, tabulate
from subsetlab.kernels.vectors import aligned_zeros
from subsetlab.rules.clusters.learner import ClusterLearner
from subsetlab.rules.clusters.terms import Terms, bayes_terms
from subsetlab.scoring.base import Classifier, Task

_LARGEST_TABLE = 2**30


class AdditiveScorer(Classifier):
    """Tabulates each row's terms under the model of the folds that leave it out, then scores by summing."""

    def __init__(self, task: Task, rules_per_class: Ints, fit: Callable[[Prepared, Ints], Terms]) -> None:
        data, folds = task.folded()
        super().__init__(data)
        columns, rows = data.values.shape
        self._class_starts = category_offsets(rules_per_class)
        rules, blocks = int(self._class_starts[-1]), -(-rows // BLOCK)
        self.cost = rows * (columns * (rules - 1) + (200 * rules if rules > data.class_count else 0))
        if 4 * rows * columns * (rules - 1) > _LARGEST_TABLE:
            raise InputError(
                f"Scoring {rows:,} rows and {columns:,} columns with {rules} rules needs more than 1 GB. "
                "Lower the setting 'screen' or 'search_rows'."
            )

        self._table = aligned_zeros((blocks, columns, rules - 1, BLOCK))
        priors = np.zeros((blocks * BLOCK, rules), np.float32)
        for fold in np.unique(folds):
            task.token.checkpoint()
            first, end = np.searchsorted(folds, [fold, fold + 1]).tolist()
            terms = fit(data, np.flatnonzero(folds != fold) if end - first < rows else np.arange(rows))
            priors[first:end] = terms.log_priors
            tabulate(
                data.values, first, end, data.offsets,
                terms.centres, terms.widths, terms.log_weights, terms.category_logs, self._table,
            )  # fmt: skip
        self._priors = np.ascontiguousarray(priors.reshape(blocks, BLOCK, rules).transpose(0, 2, 1))

    def _count_correct(self, masks: Bools, correct: Ints, negative_brier: Doubles) -> None:
        count_correct(
            self._table, self._priors, self._class_starts, self._labels, self._weights, masks, correct, negative_brier
        )


def fuzzy_scorer(task: Task) -> AdditiveScorer:
    learner = ClusterLearner.from_settings(task.settings, task.data.target.stratum_names)
    return AdditiveScorer(
        task, learner.per_class, lambda data, rows: learner.fit_terms(data, rows, task.generator, task.token)
    )


def bayes_scorer(task: Task) -> AdditiveScorer:
    return AdditiveScorer(task, np.ones(task.data.class_count, np.int64), bayes_terms)
