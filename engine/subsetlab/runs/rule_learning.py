"""Rules on a chosen subset: for the answer, and inside each fold for their held-out score."""

import numpy as np

from subsetlab.data.dataset import Dataset
from subsetlab.data.sample import Sample
from subsetlab.data.scaling import Scaling
from subsetlab.evaluation.importance import fisher_scores
from subsetlab.rules.learners import choose_learner
from subsetlab.rules.model import RuleSet
from subsetlab.runs.plan import Plan
from subsetlab.streams import Stream, stream
from subsetlab.targets.quantity import Quantity
from subsetlab.targets.sampling import stratified_sample
from subsetlab.tasks import CancellationToken

#: Shares of this many rows are right to the percent.
_MAX_EVIDENCE = 100_000


def learn_rules(
    dataset: Dataset, plan: Plan, sample: Sample, token: CancellationToken, fold: int | None = None, path: bool = True
) -> RuleSet:
    """Rules on `sample`'s columns, from its rows alone. Without the model `path` of other sizes, they come sooner."""
    learner, generator = choose_learner(plan.settings, sample.target), stream(plan.settings, Stream.RULES, fold)
    training = sample.subsample(plan.settings["judge_rows"], generator)
    if learner.column_limit and (most := learner.column_limit(training.row_count)) < len(training.columns):
        scores = fisher_scores(Scaling(training).apply(training))
        training = training.select_columns(np.sort(np.argsort(-scores, kind="stable")[:most]))
    return learner.learn(dataset, training, plan.settings, generator, token, path)


def answer_rules(dataset: Dataset, plan: Plan, sample: Sample, token: CancellationToken, path: bool = True) -> RuleSet:
    """The rules that are shown, each with its evidence."""
    rules = learn_rules(dataset, plan, sample, token, path=path)
    # In the table's own proportions, whatever the rows weighed in learning.
    counted = sample.take(stratified_sample(sample.target.strata, _MAX_EVIDENCE, stream(plan.settings, Stream.RULES)))
    actual = counted.target.winsorised if isinstance(counted.target, Quantity) else counted.labels
    return rules.with_evidence(dataset.table, counted.rows, actual, token)
