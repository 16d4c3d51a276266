"""Ranking by the order in which columns enter the L1-penalised logistic regression (Tibshirani, 1996)."""

from threading import Lock

import numpy as np
from scipy.special import expit

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.errors import InputError
from subsetlab.methods.base import Problem, Steps
from subsetlab.methods.filters.base import CURVE, filter_method
from subsetlab.methods.ranking import SIZE, as_weights, begin_ranking, keep_best, largest_size, leading
from subsetlab.tasks import CancellationToken

#: The penalties, as shares of the one at which the first column enters.
_PATH = np.geomspace(0.95, 0.005, 24)
#: The intercept and the required columns are scaled by this, which makes their penalty negligible.
_UNPENALISED = 100.0
# Limits on work: dimensions that join the active set at once, and cells in all.
_MAX_ADDED = 50
_MAX_CELLS = 50_000_000
#: The share of the progress bar that the path takes.
_PATH_PROGRESS = 0.9
# liblinear has one random generator for the whole process, so folds that fitted at once would not repeat.
_LIBLINEAR = Lock()


class L1Logistic:
    """One class against the rest, by an active-set method: the solver gets only the dimensions that might enter."""

    def __init__(self, points: Doubles, positive: Bools, balanced: bool) -> None:
        self._points, self._positive, share = points, positive, positive.mean()
        self._weights = np.where(positive, 0.5 / share, 0.5 / (1 - share)) if balanced else np.ones(len(positive))
        self.coefficients = np.zeros(points.shape[1])
        #: The magnitude of the loss's gradient. A coefficient stays at zero while its own is below the penalty.
        self.gradients = self._gradients(0.5 if balanced else share)

    def fit(self, penalty: float, token: CancellationToken) -> None:
        from sklearn.linear_model import LogisticRegression  # slow to import

        model = LogisticRegression(
            C=1 / penalty, l1_ratio=1, solver="liblinear", intercept_scaling=_UNPENALISED, tol=1e-3, max_iter=1000,
            random_state=0,
        )  # fmt: skip
        active, fitted = self.coefficients != 0, False
        while True:
            token.checkpoint()
            violating = np.flatnonzero(~active & (self.gradients > penalty))
            if len(violating) == 0 and (fitted or not active.any()):
                return
            active[violating[np.argsort(-self.gradients[violating], kind="stable")[:_MAX_ADDED]]] = True
            points = self._points[:, active]
            with _LIBLINEAR:
                token.checkpoint()
                model.fit(points, self._positive, self._weights)
            self.coefficients[active], fitted = model.coef_[0], True
            self.gradients = self._gradients(expit(points @ model.coef_[0] + model.intercept_[0]))

    def _gradients(self, probabilities: Doubles | float) -> Doubles:
        return np.abs((self._weights * (self._positive - probabilities)) @ self._points)


def _design_matrix(problem: Problem) -> tuple[Doubles, Ints]:
    """Standardised [row, dimension] points, and the column of each dimension."""
    data = problem.data.with_rare_categories_pooled()
    levels, rows = data.levels, data.row_count
    if rows * (width := int(np.maximum(levels, 1).sum())) > _MAX_CELLS:
        raise InputError(
            f"The lasso takes at most {_MAX_CELLS:,} cells, and this table has {rows:,} rows of {width:,} numbers and "
            "categories. Lower the setting 'search_rows', set 'screen', or choose 'mrmr'."
        )
    points = data.points()
    columns = np.concatenate([np.flatnonzero(levels == 0), np.repeat(np.arange(len(levels)), levels)])
    points -= points.mean(axis=0)
    points /= np.maximum(np.sqrt(np.einsum("rd,rd->d", points, points) / len(points)), 1e-9)
    points[:, problem.objective.required[columns]] *= _UNPENALISED
    return points, columns


def search(problem: Problem) -> Steps:
    labels, required, size = problem.data.labels, problem.objective.required, largest_size(problem)
    (points, columns), classes = _design_matrix(problem), np.unique(labels)
    modelled = classes if len(classes) > 2 else classes[1:]
    models = [L1Logistic(points, labels == label, problem.data.target.balanced) for label in modelled]

    def by_column(values: list[Doubles]) -> Doubles:
        """The largest magnitude among an optional column's dimensions, in any class."""
        largest = np.zeros(len(required))
        np.maximum.at(largest, columns, np.abs(values).max(axis=0) if values else 0.0)
        return largest * ~required

    highest = by_column([model.gradients for model in models]).max()
    order, entered, weights = np.zeros(0, np.int64), required.copy(), np.zeros(len(required))
    begin_ranking(problem)
    for done, share in enumerate(problem.budget.in_time(_PATH if highest > 0 else ()), start=1):
        for model in models:
            model.fit(share * highest, problem.runner.token)
        weights = as_weights(by_column([model.coefficients for model in models]))
        new = np.flatnonzero((weights > 0) & ~entered)
        order, entered[new] = np.append(order, new[np.argsort(-weights[new], kind="stable")]), True
        if entered.sum() >= size:
            break
        if entered.any():
            yield from problem.plot_step(
                "rank", leading(order, size, required), weights, _PATH_PROGRESS * done / len(_PATH)
            )
    rest = np.argsort(-by_column([model.gradients for model in models]), kind="stable")
    yield from keep_best(problem, np.append(order, rest[~entered[rest]]), weights, _PATH_PROGRESS)


METHOD = filter_method(
    id="lasso",
    name="Lasso",
    summary="Ranks columns as they enter a sparse logistic regression. Pick it for linear models.",
    weights_title="Coefficient: its size as a share of the largest",
    search=search,
    parameters=(SIZE, CURVE),
    usual_rows=5_000,
)
