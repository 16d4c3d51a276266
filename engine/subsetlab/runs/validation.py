"""The held-out score: the whole procedure is repeated in each fold, and tested on rows that it has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from subsetlab.arrays import Doubles, Ints
from subsetlab.data.dataset import Dataset
from subsetlab.evaluation.class_scores import Confusion, Roc
from subsetlab.evaluation.fold import Fold
from subsetlab.evaluation.predictions import SIGNAL_LEVEL, Predictions
from subsetlab.evaluation.splitters.separate_file import SeparateTest
from subsetlab.models.judges import JUDGES
from subsetlab.runs.plan import Plan, Stream, stream
from subsetlab.runs.result import FoldScore, HeldOut
from subsetlab.runs.rule_learning import RuleTrial, learn_rules, score_rules, try_rules
from subsetlab.tasks import TaskRunner


@dataclass(frozen=True)
class FoldOutcome:
    """What four models said of the test rows: [row, class] votes, or each row's class."""

    subset: Doubles
    all_features: Ints
    majority: Ints
    rules: RuleTrial


def judge_fold(dataset: Dataset, fold: Fold, runner: TaskRunner) -> FoldOutcome:
    """Searches first, unless the fold tests a search that has already run."""
    search = fold.search
    if not search.steps:
        search.run(runner)
    # A separate test file meets the very rules that are shown, which come from the answer's own stream.
    rules = learn_rules(dataset, fold.plan, search.chosen, search.balanced, runner.token, search.fold)
    subset = JUDGES["forest"](fold.trial(runner, search.selected))
    fold.judged = 0.25
    outcome = FoldOutcome(
        subset=subset,
        all_features=JUDGES["forest"](fold.trial(runner)).argmax(axis=1),
        majority=np.full(len(fold.test.rows), np.bincount(search.sample.labels).argmax()),
        rules=try_rules(rules, fold.table, fold.test.rows),
    )
    fold.judged = 0.5
    return outcome


def pool(labels: Sequence[Ints], predicted: Sequence[Ints], groups: Sequence[Ints | None]) -> Predictions:
    """Several folds' predictions as one set."""
    known = [each for each in groups if each is not None]
    joined = np.concatenate(known) if known else None
    return Predictions(np.concatenate(labels), np.concatenate(predicted), joined, tuple(map(len, labels)))


def validate(
    dataset: Dataset,
    plan: Plan,
    folds: list[Fold],
    separate: SeparateTest | None,
    tested: list[Fold],
    runner: TaskRunner,
) -> HeldOut:
    """`folds` give the stability, and `tested` the scores. They differ only with a separate test file."""
    if separate is not None:
        runner.map(lambda fold: fold.search.run(runner.serial()), folds)
    outcomes = runner.map(lambda fold: judge_fold(dataset, fold, runner.serial()), tested)

    def pooled(predicted: list[Ints]) -> Predictions:
        return pool([fold.test.labels for fold in tested], predicted, [fold.test.groups for fold in tested])

    def chosen(fold: Fold) -> tuple[str, ...]:
        return tuple(dataset.features[index] for index in fold.search.selected)

    subset = pooled([outcome.subset.argmax(axis=1) for outcome in outcomes])
    all_features = pooled([outcome.all_features for outcome in outcomes])
    p_value, classes = subset.p_value(stream(plan, Stream.VERDICT)), (separate or dataset).classes
    return HeldOut(
        rows_from="test file" if separate else "folds" if dataset.order is None else "later rows",
        accuracy=subset.accuracy,
        balanced_accuracy=subset.balanced_accuracy,
        interval=subset.interval(),
        balanced_interval=subset.interval(balanced=True),
        all_features=all_features.accuracy,
        all_features_balanced=all_features.balanced_accuracy,
        majority=pooled([outcome.majority for outcome in outcomes]).accuracy,
        rules=score_rules([outcome.rules for outcome in outcomes], subset.labels),
        p_value=p_value,
        signal=p_value <= SIGNAL_LEVEL,
        all_features_signal=all_features.p_value(stream(plan, Stream.VERDICT)) <= SIGNAL_LEVEL,
        confusion=Confusion.of(classes, subset.labels, subset.predicted),
        roc=Roc.of(classes, subset.labels, np.concatenate([outcome.subset for outcome in outcomes])),
        subsets=tuple(map(chosen, folds)),
        folds=tuple(
            FoldScore(
                rows=len(fold.test.rows),
                selected=chosen(fold),
                accuracy=Predictions(fold.test.labels, outcome.subset.argmax(axis=1)).accuracy,
                all_features=Predictions(fold.test.labels, outcome.all_features).accuracy,
            )
            for fold, outcome in zip(tested, outcomes, strict=True)
        ),
    )
