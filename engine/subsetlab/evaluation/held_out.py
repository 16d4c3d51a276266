"""A run's held-out scores, derived from its out-of-fold predictions."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from subsetlab.evaluation.class_scores import Confusion, Roc
from subsetlab.evaluation.evaluate import Evaluation
from subsetlab.evaluation.fold import Fold
from subsetlab.evaluation.number_scores import wild_rows
from subsetlab.streams import Stream, stream
from subsetlab.targets.metrics import METRICS, expected_grades, metrics_for, verdict_p_value
from subsetlab.targets.metrics.base import SIGNAL_LEVEL, Metric
from subsetlab.targets.predictions import Predictions
from subsetlab.targets.quantity import Quantity

RowsFrom = Literal["folds", "later rows", "test file"]
#: The names of a run's predictions. Those of the rule sets on the model path are their sizes.
SUBSET, ALL_FEATURES, GUESS, RULES = "subset", "all features", "guess", "rules"


class Scores(NamedTuple):
    """In one metric."""

    subset: float
    interval: tuple[float, float]
    all_features: float
    guess: float
    rules: float


class FoldScore(NamedTuple):
    """In the target's plain metric."""

    rows: int
    selected: tuple[str, ...]
    subset: float
    all_features: float


class RuleCountScore(NamedTuple):
    #: Each fold kept at most this many rules. None: each chose its own number.
    most_rules: int | None
    #: By metric.
    scores: Mapping[str, float]


class WithoutWild(NamedTuple):
    """The scores on the rows whose target is not a wild value. A few of those can outweigh all the other rows."""

    left_out: int
    scores: Mapping[str, Scores]
    by_rule_count: tuple[RuleCountScore, ...]


@dataclass(frozen=True)
class HeldOut:
    """Scores on rows that neither the search nor the model saw. Models and metrics are named by their ids."""

    rows_from: RowsFrom
    model: str
    #: By metric, the plain one first.
    scores: Mapping[str, Scores]
    verdict_metric: str
    p_value: float
    signal: bool
    all_features_signal: bool
    #: None for a number.
    confusion: Confusion | None
    roc: Roc | None
    #: What each repeat of the search chose.
    subsets: tuple[tuple[str, ...], ...]
    folds: tuple[FoldScore, ...]
    #: The folds' own choice first, then by rising size. Empty for rules without a model path.
    by_rule_count: tuple[RuleCountScore, ...]
    #: The model's, on each fold's own subset. None in a project from a release that did not keep them.
    predictions: Predictions | None = field(compare=False)
    #: For ordered classes, the rank correlation of the expected grade with the true one. The verdict tests it too.
    grade_correlation: float | None = None
    #: For a number, if any held-out value is wild.
    without_wild: WithoutWild | None = None

    @property
    def metrics(self) -> list[Metric]:
        return [METRICS[metric_id] for metric_id in self.scores]

    @cached_property
    def times_chosen(self) -> Counter[str]:
        """How many folds chose each column."""
        return Counter(name for subset in self.subsets for name in subset)

    def agreement(self, width: int) -> float | None:
        """Nogueira's stability, among `width` columns: 1 if the subsets are the same, about 0 if they are random."""
        repeats = len(self.subsets)
        shares = np.array(list(self.times_chosen.values())) / repeats
        if repeats < 2:
            return None
        by_chance = shares.sum() * (1 - shares.sum() / width)
        return float(1 - repeats / (repeats - 1) * (shares * (1 - shares)).sum() / by_chance) if by_chance > 0 else 1.0

    def with_rule_count(self, count: int | None) -> "HeldOut":
        """With the scores of rule sets that were held to this size in every fold."""
        usual = self.without_wild
        return replace(
            self,
            scores=_at_rule_count(self.scores, self.by_rule_count, count),
            without_wild=usual and usual._replace(scores=_at_rule_count(usual.scores, usual.by_rule_count, count)),
        )


def _at_rule_count(
    scores: Mapping[str, Scores], by_rule_count: Sequence[RuleCountScore], count: int | None
) -> Mapping[str, Scores]:
    if not by_rule_count:
        return scores
    learned, smallest, *larger = by_rule_count
    fitting = [each for each in larger if count is not None and each.most_rules and each.most_rules <= count]
    rules = (learned if count is None else [smallest, *fitting][-1]).scores
    return {key: each._replace(rules=rules[key]) for key, each in scores.items()}


def score_held_out(
    evaluation: Evaluation, folds: Sequence[Fold], repeats: Sequence[Fold], rows_from: RowsFrom, model: str
) -> HeldOut:
    """`folds` gave the predictions, and `repeats` give the stability. They differ only with a separate test file."""
    subset, target = evaluation[SUBSET], folds[0].test.supervised
    metrics, is_number, grades = metrics_for(target), isinstance(target, Quantity), expected_grades(target, subset)
    plain = metrics[0].score

    def p_value(predictions: Predictions) -> float:
        return verdict_p_value(target, predictions, stream(folds[0].settings, Stream.VERDICT))

    return HeldOut(
        rows_from=rows_from,
        model=model,
        scores=_scores(evaluation, metrics),
        verdict_metric=target.verdict_metric,
        p_value=(p := p_value(subset)),
        signal=p <= SIGNAL_LEVEL,
        all_features_signal=p_value(evaluation[ALL_FEATURES]) <= SIGNAL_LEVEL,
        confusion=None if is_number else Confusion.of(target.stratum_names, subset),
        roc=None if is_number else Roc.of(target.stratum_names, subset),
        subsets=tuple(fold.selected_names for fold in repeats),
        folds=tuple(
            FoldScore(len(fold.test.rows), fold.selected_names, plain(own[SUBSET]), plain(own[ALL_FEATURES]))
            for fold, own in zip(folds, evaluation.by_fold, strict=True)
        ),
        by_rule_count=_by_rule_count(evaluation, metrics),
        predictions=subset,
        grade_correlation=None if grades is None else METRICS["rank"].score(grades),
        without_wild=_without_wild(evaluation, folds, metrics) if is_number else None,
    )


def _scores(evaluation: Evaluation, metrics: Sequence[Metric]) -> dict[str, Scores]:
    subset, all_features, guess, rules = (evaluation[name] for name in (SUBSET, ALL_FEATURES, GUESS, RULES))
    return {
        each.id: Scores(
            each.score(subset), each.interval(subset), each.score(all_features), each.baseline(guess), each.score(rules)
        )
        for each in metrics
    }


def _without_wild(evaluation: Evaluation, folds: Sequence[Fold], metrics: Sequence[Metric]) -> WithoutWild | None:
    wild = wild_rows(evaluation[SUBSET])
    if not wild.any():
        return None
    kept = np.split(~wild, np.cumsum([len(fold.test.rows) for fold in folds[:-1]], dtype=np.int64))
    usual = Evaluation(
        [
            {name: each.take(rows) for name, each in fold.items()}
            for fold, rows in zip(evaluation.by_fold, kept, strict=True)
            if rows.any()
        ]
    )
    return WithoutWild(int(wild.sum()), _scores(usual, metrics), _by_rule_count(usual, metrics))


def _by_rule_count(evaluation: Evaluation, metrics: Sequence[Metric]) -> tuple[RuleCountScore, ...]:
    paths = [{size: each for size, each in fold.items() if isinstance(size, int)} for fold in evaluation.by_fold]

    def at_most(count: int) -> Predictions:
        return Predictions.pooled([path[max((n for n in path if n <= count), default=min(path))] for path in paths])

    pooled = {None: evaluation[RULES]} | {count: at_most(count) for count in sorted(set().union(*paths))}
    scores = (RuleCountScore(count, {each.id: each.score(pooled[count]) for each in metrics}) for count in pooled)
    return tuple(scores) if len(pooled) > 1 else ()
