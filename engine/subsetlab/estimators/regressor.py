"""The rule regressor."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin

from subsetlab.arrays import Doubles
from subsetlab.data.dataset import Dataset
from subsetlab.data.options import Options
from subsetlab.estimators.inputs import numeric_table
from subsetlab.estimators.rules import RuleEstimator
from subsetlab.rules.sugeno.model import NumberRules
from subsetlab.rules.wording import Phrase


@dataclass(frozen=True)
class WordedEffect:
    text: str
    conditions: tuple[Phrase, ...]
    #: What it adds to the prediction when it fires fully.
    effect: float
    #: The share of the training rows that it covers, and their mean of the target.
    covers: float
    mean: float | None

    def __str__(self) -> str:
        return self.text


class FuzzyRuleRegressor(RegressorMixin, RuleEstimator):
    """Predicts a number with a few short rules in words. Takes arrays or data frames, with text columns and blanks.

    Parameters
    ----------
    max_rules : at most this many rules. None chooses the number from the data.
    random_state : the seed for the samples of rows that rules are searched on.

    Attributes
    ----------
    rules_ : the rules, the most influential first. Each prints as its sentence.
    base_ : the prediction before any rule adds its effect.
    rule_set_ : the whole model, as plain data.
    """

    rule_set_: NumberRules

    def __init__(self, max_rules: int | None = None, random_state: int | np.random.RandomState | None = 0) -> None:
        self.max_rules = max_rules
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        name, plan = self._target_name(y, "y"), self._plan()
        table, _ = numeric_table(self, X, y, name)
        dataset = Dataset(table, table.names[-1], options=Options(task="number"), keep_target_copies=True)
        self._learn(dataset, plan, dataset.sample)
        rules = self.rule_set_
        self.base_ = rules.base.effect
        self.rules_ = [
            WordedEffect(rules.text(rule), tuple(rules.phrases(rule)), rule.effect, rule.covers, rule.mean)
            for rule in rules.rules
        ]
        return self

    def predict(self, X: Any) -> Doubles:
        table, rows = self._matched(X)
        return self.rule_set_.outputs(table, rows)
