"""The held-out score: the whole procedure is repeated in each fold, and tested on rows that it has not seen."""

from dataclasses import dataclass

import numpy as np

from subsetlab.arrays import Ints
from subsetlab.control import Crew
from subsetlab.data.dataset import Dataset
from subsetlab.data.sample import Sample, Scaling
from subsetlab.data.splits import assign_folds, sample_rows
from subsetlab.runs.plan import Plan, Stream, stream
from subsetlab.runs.result import FoldScore, HeldOut
from subsetlab.runs.rule_learning import RuleTrial, learn_rules, score_rules, try_rules
from subsetlab.runs.search import Search
from subsetlab.runs.verdict import SIGNAL_LEVEL, Predictions
from subsetlab.scoring.forest import forest_votes


def _training_sample(plan: Plan, search: Search, generator: np.random.Generator) -> Sample:
    rows = sample_rows(search.sample.labels, plan.settings["judge_rows"], generator, protect_rare=search.balanced)
    return search.sample.take(rows)


@dataclass(frozen=True)
class FoldOutcome:
    """The predicted class of each test row, by each of four models."""

    subset: Ints
    all_features: Ints
    majority: Ints
    rules: RuleTrial


class Fold:
    def __init__(self, dataset: Dataset, plan: Plan, number: int, held_out: np.ndarray) -> None:
        self._dataset, self._plan, self._number = dataset, plan, number
        self.search = Search(dataset, plan, dataset.sample.take(~held_out), number)
        test = dataset.sample.take(held_out)
        self.test = test.take(sample_rows(test.labels, plan.settings["judge_rows"], stream(plan, Stream.FOLDS, number)))
        self._forests_grown = 0

    @property
    def progress(self) -> float:
        return 0.6 * self.search.progress + 0.2 * self._forests_grown

    def run(self, crew: Crew) -> FoldOutcome:
        self.search.run(crew)
        rules = learn_rules(
            self._dataset, self._plan, self.search.chosen, self.search.balanced, crew.control, self._number
        )
        training = _training_sample(self._plan, self.search, stream(self._plan, Stream.JUDGE, self._number))
        return FoldOutcome(
            subset=self._judge(training, self.search.selected, crew),
            all_features=self._judge(training, np.arange(len(training.columns)), crew),
            majority=np.full(len(self.test.rows), np.bincount(self.search.sample.labels).argmax()),
            rules=try_rules(rules, self._dataset.table, self.test.rows),
        )

    def _judge(self, training: Sample, columns: Ints, crew: Crew) -> Ints:
        training = training.narrow(columns)
        scaling = Scaling(training)
        queries = scaling.apply(self.test.narrow(columns)).values
        generator = stream(self._plan, Stream.JUDGE, self._number)
        votes = forest_votes(scaling.apply(training), queries, self.search.balanced, generator, crew)
        self._forests_grown += 1
        return votes.argmax(axis=1)


def make_folds(dataset: Dataset, plan: Plan) -> list[Fold]:
    sample = dataset.sample
    folds = assign_folds(sample.labels, sample.groups, plan.settings["folds"], stream(plan, Stream.FOLDS))
    return [Fold(dataset, plan, number, folds == number) for number in np.unique(folds).tolist()]


def validate(dataset: Dataset, plan: Plan, folds: list[Fold], crew: Crew) -> HeldOut:
    outcomes = crew.map(lambda fold: fold.run(crew.alone()), folds)
    labels = np.concatenate([fold.test.labels for fold in folds])
    test_groups = [fold.test.groups for fold in folds if fold.test.groups is not None]
    groups = np.concatenate(test_groups) if test_groups else None

    def pooled(model: str) -> Predictions:
        return Predictions(labels, np.concatenate([getattr(outcome, model) for outcome in outcomes]), groups)

    subset, all_features = pooled("subset"), pooled("all_features")
    p_value = subset.chance_of_luck(stream(plan, Stream.VERDICT))
    return HeldOut(
        accuracy=subset.accuracy,
        balanced_accuracy=subset.balanced_accuracy,
        interval=subset.interval(),
        balanced_interval=subset.interval(balanced=True),
        all_features=all_features.accuracy,
        all_features_balanced=all_features.balanced_accuracy,
        majority=pooled("majority").accuracy,
        rules=score_rules([outcome.rules for outcome in outcomes], labels),
        p_value=p_value,
        signal=p_value <= SIGNAL_LEVEL,
        all_features_signal=all_features.chance_of_luck(stream(plan, Stream.VERDICT)) <= SIGNAL_LEVEL,
        folds=tuple(
            FoldScore(
                rows=len(fold.test.rows),
                selected=tuple(dataset.features[place] for place in fold.search.selected),
                accuracy=Predictions(fold.test.labels, outcome.subset).accuracy,
                all_features=Predictions(fold.test.labels, outcome.all_features).accuracy,
            )
            for fold, outcome in zip(folds, outcomes, strict=True)
        ),
    )
