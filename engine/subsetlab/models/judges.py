"""The classifiers that test a subset on held-out rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from subsetlab.arrays import Doubles, Ints
from subsetlab.data.sample import Prepared
from subsetlab.evaluation.splitters.k_fold import sample_rows
from subsetlab.models.trees import Forest, forest_votes
from subsetlab.rules.clusters.terms import bayes_terms
from subsetlab.tasks import TaskRunner

# Arithmetic between two checks for Stop.
_TASK_COST = 10**9


@dataclass(frozen=True)
class TrainTestSplit:
    """Training rows, and test rows that were scaled as they were. No judge reads the test rows' labels."""

    training: Prepared
    test: Prepared
    balanced: bool
    generator: np.random.Generator
    runner: TaskRunner
    neighbours: int = 5

    def select_columns(self, columns: Ints) -> "TrainTestSplit":
        return replace(self, training=self.training.select_columns(columns), test=self.test.select_columns(columns))


@dataclass(frozen=True)
class Judge:
    name: str
    #: The [test row, class] votes, which add up to 1 in each row.
    vote: Callable[[TrainTestSplit], Doubles]
    #: It learns from a stratified sample of at most this many rows; 0 is no limit.
    most_rows: int = 0

    def __call__(self, trial: TrainTestSplit) -> Doubles:
        rows = sample_rows(trial.training.labels, self.most_rows, trial.generator, protect_rare=trial.balanced)
        return self.vote(replace(trial, training=trial.training.take(rows)) if self.most_rows else trial)


def _forest(trial: TrainTestSplit) -> Doubles:
    return forest_votes(trial.training, trial.test.values, trial.balanced, trial.generator, trial.runner)


def _bayes(trial: TrainTestSplit) -> Doubles:
    training, test = trial.training, trial.test
    terms = bayes_terms(training, np.arange(len(training.labels)), equal_priors=trial.balanced)
    numeric = test.levels == 0
    values = test.values[numeric].astype(float)
    filled, values = ~np.isnan(values), np.nan_to_num(values)
    centres, sharpness = terms.centres[numeric], terms.widths[numeric] ** -2.0
    logs = terms.log_priors + filled.T @ (terms.log_weights[numeric] - sharpness * centres**2)
    logs += values.T @ (2 * sharpness * centres) - (values**2).T @ sharpness
    for codes, offset in zip(test.values[~numeric], test.offsets[:-1][~numeric], strict=True):
        logs[~np.isnan(codes)] += terms.category_logs[offset + codes[~np.isnan(codes)].astype(int)]
    return softmax(logs, axis=1)


def _squared_distances(queries: Doubles, points: Doubles) -> Doubles:
    return (queries**2).sum(axis=1)[:, None] - 2 * queries @ points.T + (points**2).sum(axis=1)


def _in_blocks(trial: TrainTestSplit, queries: Doubles, task: Callable[[Doubles], Doubles]) -> Doubles:
    cost = len(queries) * len(trial.training.labels) * (queries.shape[1] + 200)
    return np.concatenate(trial.runner.map(task, np.array_split(queries, min(cost // _TASK_COST + 1, len(queries)))))


def _neighbours(trial: TrainTestSplit) -> Doubles:
    points, count = trial.training.points(), min(trial.neighbours, len(trial.training.labels))
    ballots = np.eye(trial.training.class_count)[trial.training.labels]

    def vote(queries: Doubles) -> Doubles:
        nearest = np.argpartition(_squared_distances(queries, points), count - 1, axis=1)[:, :count]
        return ballots[nearest].mean(axis=1)

    return _in_blocks(trial, trial.test.points(), vote)


def _svm(trial: TrainTestSplit) -> Doubles:
    """scikit-learn's default SVM. The kernel is worked out here, by matrix products, which is far quicker when wide."""
    from sklearn.svm import SVC  # slow to import

    points, labels = trial.training.points(), trial.training.labels
    if np.ptp(labels) == 0:
        return _spread(trial, np.ones((len(trial.test.labels), 1)), labels[:1])
    sharpness = 1 / max(points.shape[1] * points.var(), 1e-12) if points.size else 1.0

    def kernel(queries: Doubles) -> Doubles:
        return np.exp(-sharpness * _squared_distances(queries, points))

    model = SVC(kernel="precomputed", class_weight="balanced" if trial.balanced else None)
    model.fit(_in_blocks(trial, points, kernel), labels)
    margins = _in_blocks(trial, trial.test.points(), lambda queries: model.decision_function(kernel(queries)))
    margins = np.column_stack([-margins, margins]) if margins.ndim == 1 else margins
    return _spread(trial, softmax(margins, axis=1), model.classes_)


def _tree(trial: TrainTestSplit) -> Doubles:
    forest = Forest.of(trial.training, trial.balanced, trial.runner, trial.test.values)
    return forest.single_tree(trial.generator, trial.runner)


def scikit_tree(trial: TrainTestSplit) -> Doubles:
    from sklearn.tree import DecisionTreeClassifier  # slow to import

    return _scikit_votes(DecisionTreeClassifier, trial)


def scikit_forest(trial: TrainTestSplit) -> Doubles:
    from sklearn.ensemble import RandomForestClassifier  # slow to import

    return _scikit_votes(RandomForestClassifier, trial)


def _scikit_votes(kind: type, trial: TrainTestSplit) -> Doubles:
    model = kind(class_weight="balanced" if trial.balanced else None, random_state=trial.generator.integers(2**31))
    model.fit(trial.training.values.T, trial.training.labels)
    return _spread(trial, model.predict_proba(trial.test.values.T), model.classes_)


def _spread(trial: TrainTestSplit, shares: Doubles, classes: Ints) -> Doubles:
    """Votes on every class, from votes on those that the training rows had."""
    votes = np.zeros((len(shares), trial.training.class_count))
    votes[:, classes] = shares
    return votes


JUDGES = {
    "knn": Judge("Nearest neighbours", _neighbours, most_rows=5000),
    "bayes": Judge("Naive Bayes", _bayes),
    "svm": Judge("SVM", _svm, most_rows=2000),
    "tree": Judge("Decision tree", _tree, most_rows=5000),
    "forest": Judge("Random forest", _forest),
}
