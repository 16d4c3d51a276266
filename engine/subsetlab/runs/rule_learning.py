"""Rules on a chosen subset: for the answer, and inside each fold for their held-out score."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from subsetlab.arrays import Ints
from subsetlab.control import Control
from subsetlab.data.dataset import Dataset
from subsetlab.data.sample import Sample
from subsetlab.data.splits import sample_rows
from subsetlab.data.table import Table
from subsetlab.rules.learner import FuzzyLearner, add_evidence
from subsetlab.rules.model import RuleSet
from subsetlab.runs.plan import Plan, Stream, stream
from subsetlab.runs.verdict import Predictions


@dataclass(frozen=True)
class RuleTrial:
    """What one fold's rules said of its test rows."""

    predicted: Ints


@dataclass(frozen=True)
class RuleScores:
    accuracy: float
    balanced_accuracy: float


def learn_rules(
    dataset: Dataset, plan: Plan, sample: Sample, balanced: bool, control: Control, fold: int | None = None
) -> RuleSet:
    """Rules on all of `sample`'s columns, from its rows alone."""
    generator = stream(plan, Stream.RULES, fold)
    training = sample.take(sample_rows(sample.labels, plan.settings["judge_rows"], generator, protect_rare=balanced))
    return FuzzyLearner.from_settings(plan.settings, dataset.classes).fit_rules(dataset, training, generator, control)


def answer_rules(dataset: Dataset, plan: Plan, sample: Sample, balanced: bool, control: Control) -> RuleSet:
    """The rules that are shown, each with its evidence."""
    shown = sample_rows(sample.labels, plan.settings["judge_rows"], stream(plan, Stream.RULES))
    return add_evidence(learn_rules(dataset, plan, sample, balanced, control), dataset, sample.take(shown))


def try_rules(rules: RuleSet, table: Table, rows: Ints) -> RuleTrial:
    return RuleTrial(rules.decide(table, rows)[0])


def score_rules(trials: Sequence[RuleTrial], labels: Ints) -> RuleScores:
    """`labels` are those of every fold's test rows, in the order of the trials."""
    pooled = Predictions(labels, np.concatenate([trial.predicted for trial in trials]))
    return RuleScores(pooled.accuracy, pooled.balanced_accuracy)
