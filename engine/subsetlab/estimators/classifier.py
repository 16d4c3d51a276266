"""The rule classifier."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin

from subsetlab.arrays import Doubles
from subsetlab.data.dataset import Dataset
from subsetlab.estimators.inputs import labelled_table
from subsetlab.estimators.rules import RuleEstimator
from subsetlab.rules.classes import ClassRules
from subsetlab.rules.wording import Phrase
from subsetlab.targets.metrics import METRICS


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


class FuzzyRuleClassifier(ClassifierMixin, RuleEstimator):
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

    rule_set_: ClassRules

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
        name, plan = self._target_name(y, "class"), self._plan(rule_model=self.model, clusters=self.clusters)
        table, labels = labelled_table(self, X, y, name)
        dataset = Dataset(table, table.names[-1], keep_target_copies=True, sorted_classes=True)
        self.classes_ = labels[dataset.sample.rows[np.unique(dataset.sample.labels, return_index=True)[1]]]
        sample = dataset.sample.weighted_for(METRICS["balanced" if self.balanced else "accuracy"])
        self._learn(dataset, plan, sample)
        rules = self.rule_set_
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
