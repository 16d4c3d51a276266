"""The feature selector."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from sklearn import get_config
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, check_consistent_length, column_or_1d
from sklearn.utils.validation import check_is_fitted, validate_data

from subsetlab.arrays import Bools
from subsetlab.data.checks.resolution import NO_TARGET
from subsetlab.data.dataset import Dataset
from subsetlab.data.options import Options
from subsetlab.data.table import Table
from subsetlab.errors import InputError
from subsetlab.estimators.inputs import fitted_table, seed_of, supervised_table
from subsetlab.io.frames import is_frame, pandas_frame, pandas_series
from subsetlab.methods import DEFAULT_METHOD, METHODS, find_method
from subsetlab.roles import Role, assign_roles
from subsetlab.runs.plan import Plan, make_plan, parameters_of
from subsetlab.runs.search import Search
from subsetlab.targets.base import NoTarget
from subsetlab.tasks import TaskRunner, available_threads, thread_pool


class FeatureSelector(SelectorMixin, BaseEstimator):
    """Selects the few columns that predict classes or a number. Takes arrays or data frames, with text and blanks.

    `fit` runs the search only. For a held-out score, cross-validate a Pipeline that holds this selector.

    Parameters
    ----------
    method : an id from `subsetlab methods`.
    params : the method's settings, as for `--set`.
    max_features : a hard limit on the size of the subset.
    random_state : the seed.
    n_jobs : threads; None is one and -1 is every core. The result does not depend on it.
    preset : "published" starts from the settings of the method's paper.
    keep, exclude : columns, by name or position, that are in every subset or in none.
    task : whether `y` is "classes" or a "number". None takes fractions as a number, and up to ten whole values as
        classes; with more, it guesses as for a file's target column.

    Attributes
    ----------
    support_ : a mask of the chosen columns.
    task_ : "classes", "number", or "none" without `y`.
    search_score_ : their score by the scorer, or by the method's own model. It guided the search, so it is optimistic.
    history_ : the search, step by step.
    set_aside_ : why each ID, constant or other unusable column was left out, by name.
    """

    def __init__(
        self,
        method: str = DEFAULT_METHOD,
        params: Mapping[str, Any] | None = None,
        max_features: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = None,
        preset: str | None = None,
        keep: Sequence[str | int] | None = None,
        exclude: Sequence[str | int] | None = None,
        task: str | None = None,
    ) -> None:
        self.method = method
        self.params = params
        self.max_features = max_features
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.preset = preset
        self.keep = keep
        self.exclude = exclude
        self.task = task

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Rows that share a value in `groups` share a fold inside the search."""
        plan, dataset = self._plan(), self._dataset(X, y, groups)
        search = Search(dataset, plan)
        threads = self.n_jobs if self.n_jobs is not None else 1
        with thread_pool(threads if threads >= 0 else max(available_threads() + 1 + threads, 1)) as pool:
            search.run(TaskRunner(pool=pool))
        self.support_ = np.zeros(self.n_features_in_, bool)
        self.support_[dataset.sample.columns[search.selected]] = True
        self.task_ = dataset.task
        self.search_score_ = search.steps[-1].best.score
        self.history_ = search.history
        self.set_aside_ = {
            name: why for name, why in dataset.set_aside.items() if dataset.roles.get(name) is not Role.GROUP
        }
        return self

    def transform(self, X: Any) -> Any:
        """The chosen columns; a data frame of the same library if `X` is one."""
        if not is_frame(X):
            return super().transform(X)
        check_is_fitted(self)
        validate_data(self, X, reset=False, skip_check_array=True)
        if isinstance(X, pd.DataFrame):  # its names may be numbers, or repeated
            return X.iloc[:, self.support_]
        chosen = nw.from_native(X, eager_only=True)[:, np.flatnonzero(self.support_).tolist()].to_native()
        # scikit-learn would convert it to pandas through one array, which loses the columns' types.
        output = getattr(self, "_sklearn_output_config", {}).get("transform", get_config()["transform_output"])
        return pandas_frame(chosen) if output == "pandas" else chosen

    def _plan(self) -> Plan:
        overrides = {"seed": seed_of(self.random_state)}
        if "curve" in parameters_of(self.method):  # nobody watches it, and it can triple a filter's time
            overrides["curve"] = False
        if self.max_features is not None:
            overrides["max_features"] = self.max_features
        return make_plan(self.method, self.preset, {**overrides, **(self.params or {})})

    def _dataset(self, X: Any, y: Any, groups: Any) -> Dataset:
        options = Options(task=self.task)
        if y is not None:
            table, task = supervised_table(self, X, y, self.task)
            options = Options(task=task)
        elif NoTarget.kind not in find_method(self.method).targets:
            raise InputError(f"The method '{self.method}' requires y to be passed, but the target y is None.")
        else:
            table = fitted_table(self, X)
        target = NO_TARGET if y is None else table.names[-1]
        if groups is not None:
            check_consistent_length(table.values.T, groups)
            table = table.with_labels("groups", column_or_1d(pandas_series(groups)))
        roles = assign_roles(
            keep=self._names(self.keep, table),
            exclude=self._names(self.exclude, table),
            group=None if groups is None else table.names[-1],
        )
        return Dataset(table, target, roles, options, keep_target_copies=True)

    def _names(self, columns: Sequence[str | int] | None, table: Table) -> list[str]:
        names = []
        for column in [] if columns is None else [columns] if isinstance(columns, str) else columns:
            if not isinstance(column, str) and not 0 <= column < self.n_features_in_:
                raise InputError(f"There is no column {column}: X has {self.n_features_in_} columns.")
            names.append(column if isinstance(column, str) else table.names[column])
        return names

    def _get_support_mask(self) -> Bools:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        tags.target_tags.required = str(self.method) not in METHODS or NoTarget.kind not in METHODS[self.method].targets
        return tags
