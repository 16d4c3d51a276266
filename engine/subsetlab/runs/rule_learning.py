"""Rules on a chosen subset: for the answer, and inside each fold for their held-out score."""

import numpy as np

from subsetlab.data.dataset import Dataset
from subsetlab.data.sample import Sample, Scaling
from subsetlab.evaluation.importance import fisher_scores
from subsetlab.rules.clusters.learner import FuzzyLearner
from subsetlab.rules.linguistic.learner import learn_linguistic
from subsetlab.rules.model import RuleSet
from subsetlab.runs.plan import Plan
from subsetlab.streams import Stream, stream
from subsetlab.targets.sampling import stratified_sample
from subsetlab.tasks import CancellationToken

# Linguistic learning holds up to 60 bytes for each cell, so it is offered only the most promising columns.
_MOST_CELLS, _FEWEST_COLUMNS, _MOST_COLUMNS = 2_000_000, 50, 300
#: Shares of this many rows are right to the percent.
_MOST_EVIDENCE = 100_000


def learn_rules(
    dataset: Dataset, plan: Plan, sample: Sample, token: CancellationToken, fold: int | None = None, ladder: bool = True
) -> RuleSet:
    """Rules on `sample`'s columns, from its rows alone. Without the `ladder` of other sizes, they come sooner."""
    generator, settings = stream(plan.settings, Stream.RULES, fold), plan.settings
    training = sample.subsample(settings["judge_rows"], generator)
    if settings["rule_model"] == "clusters":
        return FuzzyLearner.from_settings(settings, dataset.classes).fit_rules(dataset, training, generator, token)
    return learn_linguistic(dataset, _screened(training), settings["rule_count"], token, ladder)


def _screened(training: Sample) -> Sample:
    most = min(max(_MOST_CELLS // training.row_count, _FEWEST_COLUMNS), _MOST_COLUMNS)
    if len(training.columns) <= most:
        return training
    merits = fisher_scores(Scaling(training).apply(training))
    return training.select_columns(np.sort(np.argsort(-merits, kind="stable")[:most]))


def answer_rules(
    dataset: Dataset, plan: Plan, sample: Sample, token: CancellationToken, ladder: bool = True
) -> RuleSet:
    """The rules that are shown, each with its evidence."""
    rules = learn_rules(dataset, plan, sample, token, ladder=ladder)
    # In the table's own proportions, whatever the rows weighed in learning.
    counted = sample.take(stratified_sample(sample.target.strata, _MOST_EVIDENCE, stream(plan.settings, Stream.RULES)))
    return rules.with_evidence(dataset.table, counted.rows, counted.labels, token)
