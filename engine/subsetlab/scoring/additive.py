"""The fuzzy and naive Bayes scorers."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints, Singles
from subsetlab.data.sample import Prepared, category_offsets
from subsetlab.errors import InputError
from subsetlab.evaluation.splitters.base import train_test_rows
from subsetlab.kernels.firing import BLOCK, count_correct, defuzzify, tabulate
from subsetlab.kernels.vectors import aligned_zeros, padded
from subsetlab.rules.clusters.cmeans import Clusters, find_clusters
from subsetlab.rules.clusters.learner import ClusterLearner
from subsetlab.rules.clusters.terms import Terms, bayes_terms, fuzzy_terms
from subsetlab.scoring.base import Classifier, Regressor, Scorer, Task
from subsetlab.tasks import CancellationToken

_LARGEST_TABLE = 2**30


class _TermTable:
    """Each row's terms under the model of the folds that leave it out. A subset is then scored by summing."""

    def __init__(self, data: Prepared, rules: int) -> None:
        self._data, (columns, rows) = data, data.values.shape
        if 4 * rows * columns * (rules - 1) > _LARGEST_TABLE:
            raise InputError(
                f"Scoring {rows:,} rows and {columns:,} columns with {rules} rules needs more than 1 GB. "
                "Lower the setting 'screen' or 'search_rows'."
            )
        self.terms = aligned_zeros((-(-rows // BLOCK), columns, rules - 1, BLOCK))
        self.priors = np.zeros((rules, rows), np.float32)

    def fill(self, rows: slice, terms: Terms) -> None:
        self.priors[:, rows] = terms.log_priors[:, None]
        tabulate(
            self._data.values, rows.start, rows.stop, self._data.offsets,
            terms.centres, terms.widths, terms.log_weights, terms.category_logs, self.terms,
        )  # fmt: skip


def _splits(folds: Ints, token: CancellationToken) -> Iterator[tuple[Ints, slice]]:
    """Each fold's training rows, and its own rows, which are adjacent."""
    for training, test in train_test_rows(folds):
        token.checkpoint()
        yield training, slice(int(test[0]), int(test[-1]) + 1)


def _in_blocks(values: Singles) -> Singles:
    """[rule, row] values as [block, rule, row in block]."""
    return np.ascontiguousarray(padded(values, BLOCK).reshape(len(values), -1, BLOCK).transpose(1, 0, 2))


class AdditiveClassifier(Classifier):
    def __init__(self, task: Task, rules_per_class: Ints, fit: Callable[[Prepared, Ints], Terms]) -> None:
        data, folds = task.folded()
        super().__init__(data)
        self._class_starts = category_offsets(rules_per_class)
        (columns, rows), rules = data.values.shape, int(self._class_starts[-1])
        self.cost = rows * (columns * (rules - 1) + (200 * rules if rules > data.class_count else 0))
        table = _TermTable(data, rules)
        for training, test in _splits(folds, task.token):
            table.fill(test, fit(data, training))
        self._table, self._priors = table.terms, _in_blocks(table.priors)

    def _count_correct(self, masks: Bools, correct: Ints, negative_brier: Doubles) -> None:
        count_correct(
            self._table, self._priors, self._class_starts, self._labels, self._weights, masks, correct, negative_brier
        )


class AdditiveRegressor(Regressor):
    """A zero-order Takagi-Sugeno model. Each rule describes a cluster in one quantile band, and gives its mean target.

    A rule's firing is weighted by its cluster's size, so that without a signal the prediction is the mean.
    """

    def __init__(self, task: Task, rules_per_band: Ints, describe: Callable[[Prepared, Clusters], Terms]) -> None:
        data, folds = task.folded()
        super().__init__(data)
        (columns, rows), rules = data.values.shape, int(rules_per_band.sum())
        self.cost = rows * rules * (columns + 20)
        table, outputs = _TermTable(data, rules), np.zeros((rules, rows), np.float32)
        for training, test in _splits(folds, task.token):
            clusters = find_clusters(data, training, rules_per_band, task.generator, task.token)
            owners, terms = np.repeat(np.arange(rules), np.diff(clusters.starts)), describe(data, clusters)
            sizes = np.maximum(np.bincount(owners, clusters.memberships, rules), 1e-100)
            totals = np.bincount(owners, clusters.memberships * self._targets[clusters.rows], rules)
            outputs[:, test] = (totals / sizes)[:, None]
            table.fill(test, replace(terms, log_priors=terms.log_priors + np.log(sizes)))
        self._fixed = table.terms, _in_blocks(table.priors), _in_blocks(outputs), self._targets

    def _sum_squared_errors(self, masks: Bools) -> Doubles:
        squared_errors = np.empty(len(masks))
        defuzzify(*self._fixed, masks, squared_errors, np.empty((0, 0)))
        return squared_errors

    def _predict(self, masks: Bools) -> Doubles:
        predicted = np.empty((len(masks), len(self._targets)))
        defuzzify(*self._fixed, masks, np.empty(len(masks)), predicted)
        return predicted


def fuzzy_scorer(task: Task) -> Scorer:
    learner = ClusterLearner.from_settings(task.settings, task.data.target.stratum_names)
    if task.data.predicts_number:
        return AdditiveRegressor(task, learner.per_class, partial(fuzzy_terms, weighted=learner.weighted))
    return AdditiveClassifier(
        task, learner.per_class, lambda data, rows: learner.fit_terms(data, rows, task.generator, task.token)
    )


def bayes_scorer(task: Task) -> Scorer:
    one_each = np.ones(task.data.class_count, np.int64)
    if task.data.predicts_number:
        return AdditiveRegressor(task, one_each, partial(fuzzy_terms, weighted=True, smoothing=1.0))
    return AdditiveClassifier(task, one_each, bayes_terms)
