"""Ranking by the order in which columns enter an L1-penalised linear or logistic regression (Tibshirani, 1996)."""

from abc import ABC, abstractmethod
from threading import Lock

import numpy as np
from scipy.special import expit

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.data.sample import Prepared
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


class L1Model(ABC):
    """Fitted by an active-set method: the solver gets only the dimensions that might enter."""

    def __init__(self, points: Doubles, residuals: Doubles) -> None:
        self._points, self.coefficients = points, np.zeros(points.shape[1])
        #: The magnitude of the loss's gradient. A coefficient stays at zero while its own is below the penalty.
        self.gradients = np.abs(residuals @ points)

    def fit(self, penalty: float, token: CancellationToken) -> None:
        active, fitted = self.coefficients != 0, False
        while True:
            token.checkpoint()
            violating = np.flatnonzero(~active & (self.gradients > penalty))
            if len(violating) == 0 and (fitted or not active.any()):
                return
            active[violating[np.argsort(-self.gradients[violating], kind="stable")[:_MAX_ADDED]]] = True
            self.coefficients[active], residuals = self._solve(self._points[:, active], penalty, token)
            self.gradients, fitted = np.abs(residuals @ self._points), True

    @abstractmethod
    def _solve(self, points: Doubles, penalty: float, token: CancellationToken) -> tuple[Doubles, Doubles]:
        """The coefficients, and the rows' weighted residuals."""


class L1Logistic(L1Model):
    """One class against the rest."""

    def __init__(self, points: Doubles, positive: Bools, balanced: bool) -> None:
        self._positive, share = positive, positive.mean()
        self._weights = np.where(positive, 0.5 / share, 0.5 / (1 - share)) if balanced else np.ones(len(positive))
        super().__init__(points, self._weights * (positive - (0.5 if balanced else share)))

    def _solve(self, points: Doubles, penalty: float, token: CancellationToken) -> tuple[Doubles, Doubles]:
        from sklearn.linear_model import LogisticRegression  # slow to import

        model = LogisticRegression(
            C=1 / penalty, l1_ratio=1, solver="liblinear", intercept_scaling=_UNPENALISED, tol=1e-3, max_iter=1000,
            random_state=0,
        )  # fmt: skip
        with _LIBLINEAR:
            token.checkpoint()
            model.fit(points, self._positive, self._weights)
        return model.coef_[0], self._weights * (self._positive - expit(points @ model.coef_[0] + model.intercept_[0]))


class L1Linear(L1Model):
    """Least squares, on centred points."""

    def __init__(self, points: Doubles, targets: Doubles) -> None:
        self._targets = targets - targets.mean()
        super().__init__(points, self._targets)

    def _solve(self, points: Doubles, penalty: float, token: CancellationToken) -> tuple[Doubles, Doubles]:
        from sklearn.linear_model import Lasso  # slow to import

        model = Lasso(penalty / len(points), fit_intercept=False, precompute=True, max_iter=100_000)
        coefficients = model.fit(points, self._targets).coef_
        return coefficients, self._targets - points @ coefficients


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


def _models(data: Prepared, points: Doubles) -> list[L1Model]:
    if data.predicts_number:
        return [L1Linear(points, data.quantity.standardised)]
    classes = np.unique(data.labels)
    modelled = classes if len(classes) > 2 else classes[1:]
    return [L1Logistic(points, data.labels == label, data.target.balanced) for label in modelled]


def search(problem: Problem) -> Steps:
    required, size, (points, columns) = problem.objective.required, largest_size(problem), _design_matrix(problem)
    models = _models(problem.data, points)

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
    summary="Ranks columns as they enter a sparse linear or logistic regression. Pick it for linear models.",
    weights_title="Coefficient: its size as a share of the largest",
    search=search,
    parameters=(SIZE, CURVE),
    usual_rows=5_000,
)
