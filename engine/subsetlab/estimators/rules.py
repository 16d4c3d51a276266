"""What the rule classifier and the rule regressor share."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from subsetlab.arrays import Ints
from subsetlab.data.dataset import Dataset
from subsetlab.data.matching import match_columns
from subsetlab.data.sample import Sample
from subsetlab.data.table import Table
from subsetlab.errors import InputError
from subsetlab.estimators.inputs import checked_frame, seed_of
from subsetlab.io.writing.atomic import write_file
from subsetlab.reporting.exports import as_json
from subsetlab.rules.linguistic.learner import RULE_COUNT
from subsetlab.rules.model import RuleSet
from subsetlab.runs.plan import Plan, make_plan
from subsetlab.runs.rule_learning import answer_rules
from subsetlab.storage.rules.record import rules_record
from subsetlab.tasks import CancellationToken


class RuleEstimator(BaseEstimator):
    max_rules: int | None
    random_state: int | np.random.RandomState | None
    rule_set_: RuleSet

    def save(self, path: str | PathLike[str]) -> None:
        """Write the rules as a file for `subsetlab predict`."""
        check_is_fitted(self)
        write_file(Path(path), as_json(rules_record(self.rule_set_)).encode())

    def _target_name(self, y: Any, default: str) -> str:
        if y is None:
            raise InputError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        name = getattr(y, "name", None)
        return name if isinstance(name, str) and name else default

    def _plan(self, **settings: Any) -> Plan:
        count = replace(RULE_COUNT, key="max_rules").parse(self.max_rules)
        return make_plan(overrides={"seed": seed_of(self.random_state), "rule_count": count, **settings})

    def _learn(self, dataset: Dataset, plan: Plan, sample: Sample) -> None:
        self.rule_set_ = answer_rules(dataset, plan, sample, CancellationToken(), path=False)
        self._indices = [dataset.table.find(name) for name in self.rule_set_.columns]

    def _matched(self, X: Any) -> tuple[Table, Ints]:
        check_is_fitted(self)
        frame, rules = checked_frame(self, X, fitting=False), self.rule_set_
        used: pd.DataFrame = frame.iloc[:, self._indices or [0]]  # a table needs a column, even if no rule does
        table = Table.from_frame(used.set_axis(list(rules.columns) or ["unused"], axis=1), "X")
        return match_columns(table, rules.inputs), np.arange(len(frame))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags
