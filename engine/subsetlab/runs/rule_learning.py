"""Rules on a chosen subset: for the answer, and inside each fold for their held-out score."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from subsetlab.arrays import Ints
from subsetlab.data.dataset import Dataset
from subsetlab.data.sample import Sample, Scaling
from subsetlab.data.table import Table
from subsetlab.evaluation.predictions import Predictions
from subsetlab.evaluation.splitters.k_fold import sample_rows
from subsetlab.rules.clusters.learner import FuzzyLearner
from subsetlab.rules.linguistic.learner import learn_linguistic
from subsetlab.rules.linguistic.model import LinguisticRules
from subsetlab.rules.model import RuleSet
from subsetlab.runs.plan import Plan, Stream, stream
from subsetlab.scoring.screening import fisher_scores
from subsetlab.tasks import CancellationToken

# Linguistic learning holds up to 60 bytes for each cell, so it is offered only the most promising columns.
_MOST_CELLS, _FEWEST_COLUMNS, _MOST_COLUMNS = 2_000_000, 50, 300
#: Shares of this many rows are right to the percent.
_MOST_EVIDENCE = 100_000


@dataclass(frozen=True)
class RuleTrial:
    """What one fold's rules said of its test rows."""

    predicted: Ints
    #: What the other rule sets on their ladder said, by rising size.
    by_count: Mapping[int, Ints] = field(default_factory=dict)

    def with_at_most(self, count: int) -> Ints:
        return self.by_count[max((size for size in self.by_count if size <= count), default=min(self.by_count))]


class CountScore(NamedTuple):
    #: Each fold kept at most this many rules. None: each chose its own number.
    most_rules: int | None
    accuracy: float
    balanced_accuracy: float


@dataclass(frozen=True)
class RuleScores:
    accuracy: float
    balanced_accuracy: float
    #: The folds' own choice first, then by rising size. Empty for rules without a ladder.
    by_count: tuple[CountScore, ...] = ()

    def for_count(self, count: int | None) -> "RuleScores":
        """The scores of rule sets that were held to this size in every fold."""
        if not self.by_count:
            return self
        learned, smallest, *larger = self.by_count
        fitting = [each for each in larger if count is not None and each.most_rules and each.most_rules <= count]
        score = learned if count is None else [smallest, *fitting][-1]
        return replace(self, accuracy=score.accuracy, balanced_accuracy=score.balanced_accuracy)


def learn_rules(
    dataset: Dataset,
    plan: Plan,
    sample: Sample,
    balanced: bool,
    token: CancellationToken,
    fold: int | None = None,
    ladder: bool = True,
) -> RuleSet:
    """Rules on `sample`'s columns, from its rows alone. Without the `ladder` of other sizes, they come sooner."""
    generator, settings = stream(plan, Stream.RULES, fold), plan.settings
    training = sample.take(sample_rows(sample.labels, settings["judge_rows"], generator, protect_rare=balanced))
    if settings["rule_model"] == "clusters":
        return FuzzyLearner.from_settings(settings, dataset.classes).fit_rules(dataset, training, generator, token)
    return learn_linguistic(dataset, _narrowed(training), balanced, settings["rule_count"], token, ladder)


def _narrowed(training: Sample) -> Sample:
    most = min(max(_MOST_CELLS // len(training.rows), _FEWEST_COLUMNS), _MOST_COLUMNS)
    if len(training.columns) <= most:
        return training
    merits = fisher_scores(Scaling(training).apply(training))
    return training.select_columns(np.sort(np.argsort(-merits, kind="stable")[:most]))


def answer_rules(
    dataset: Dataset, plan: Plan, sample: Sample, balanced: bool, token: CancellationToken, ladder: bool = True
) -> RuleSet:
    """The rules that are shown, each with its evidence."""
    rules = learn_rules(dataset, plan, sample, balanced, token, ladder=ladder)
    counted = sample.take(sample_rows(sample.labels, _MOST_EVIDENCE, stream(plan, Stream.RULES)))
    return rules.with_evidence(dataset.table, counted.rows, counted.labels, token)


def try_rules(rules: RuleSet, table: Table, rows: Ints) -> RuleTrial:
    ladder = rules.ladder if isinstance(rules, LinguisticRules) else ()
    return RuleTrial(rules.classify(table, rows), {len(rung.rules): rung.classify(table, rows) for rung in ladder})


def score_rules(trials: Sequence[RuleTrial], labels: Ints) -> RuleScores:
    """`labels` are those of every fold's test rows, in the order of the trials."""

    def score(count: int | None) -> CountScore:
        predicted = [trial.predicted if count is None else trial.with_at_most(count) for trial in trials]
        pooled = Predictions(labels, np.concatenate(predicted))
        return CountScore(count, pooled.accuracy, pooled.balanced_accuracy)

    learned, counts = score(None), sorted({count for trial in trials for count in trial.by_count})
    return RuleScores(learned.accuracy, learned.balanced_accuracy, (learned, *map(score, counts)) if counts else ())
