"""The rule classifier."""

from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from subsetlab.arrays import Doubles, Ints
from subsetlab.data.dataset import Dataset
from subsetlab.data.matching import match_columns
from subsetlab.data.table import Table
from subsetlab.errors import InputError
from subsetlab.estimators.inputs import checked_frame, labelled_table, seed_of
from subsetlab.io.writing.atomic import write_file
from subsetlab.reporting.exports import as_json
from subsetlab.rules.linguistic.learner import RULE_COUNT
from subsetlab.rules.wording import Phrase
from subsetlab.runs.plan import make_plan
from subsetlab.runs.rule_learning import answer_rules
from subsetlab.storage.rules.record import rules_record
from subsetlab.targets.metrics import METRICS
from subsetlab.tasks import CancellationToken


@dataclass(frozen=True)
class WordedRule:
    text: str
    label: Any
    conditions: tuple[Phrase, ...]
    #: None in the cluster model.
    strength: float | None
    #: The share of the training rows that it covers, and of those the share that it gets right.
    covers: float
    right: float | None

    def __str__(self) -> str:
        return self.text


class FuzzyRuleClassifier(ClassifierMixin, BaseEstimator):
    """Predicts with a few short rules in words. Takes arrays or data frames, with text columns and blanks.

    Parameters
    ----------
    max_rules : at most this many rules. None chooses the number from the data.
    balanced : count every class equally, so that a rare one is predicted more readily.
    model : "linguistic", or "clusters" for the classifier of the memory-search paper.
    clusters : the cluster model's rules a class.
    random_state : the seed for sampling tables of over 20,000 rows, and for clustering.

    Attributes
    ----------
    rules_ : the rules, without the default rule. Each prints as its sentence.
    rule_set_ : the whole model, as plain data.
    classes_ : the labels, sorted.
    """

    def __init__(
        self,
        max_rules: int | None = None,
        balanced: bool = False,
        model: str = "linguistic",
        clusters: int = 1,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.max_rules = max_rules
        self.balanced = balanced
        self.model = model
        self.clusters = clusters
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        if y is None:
            raise InputError("FuzzyRuleClassifier requires y to be passed, but the target y is None.")
        settings = {
            "seed": seed_of(self.random_state),
            "rule_model": self.model,
            "rule_count": replace(RULE_COUNT, key="max_rules").parse(self.max_rules),
            "clusters": self.clusters,
        }
        plan = make_plan(overrides=settings)
        name = getattr(y, "name", None)
        table, labels = labelled_table(self, X, y, name if isinstance(name, str) and name else "class")
        dataset = Dataset(table, table.names[-1], keep_target_copies=True, sorted_classes=True)
        self.classes_ = labels[dataset.sample.rows[np.unique(dataset.sample.labels, return_index=True)[1]]]
        sample = dataset.sample.weighted_for(METRICS["balanced" if self.balanced else "accuracy"])
        self.rule_set_ = rules = answer_rules(dataset, plan, sample, CancellationToken(), path=False)
        self._indices = [table.find(name) for name in rules.columns]
        self.rules_ = [
            WordedRule(
                rules.text(rule),
                self.classes_[rules.classes.index(rule.label)],
                tuple(rules.phrases(rule)),
                rule.strength,
                rule.covers,
                rule.right,
            )
            for rule in rules.rules
        ]
        return self

    def predict(self, X: Any) -> np.ndarray:
        table, rows = self._matched(X)
        return self.classes_[self.rule_set_.classify(table, rows)]

    def predict_proba(self, X: Any) -> Doubles:
        """With `balanced`, these are the probabilities if all classes were equally common."""
        table, rows = self._matched(X)
        return self.rule_set_.outputs(table, rows)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the rules as a file for `subsetlab predict`."""
        check_is_fitted(self)
        write_file(Path(path), as_json(rules_record(self.rule_set_)).encode())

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
