"""What a run found, as plain data. Text, files and pictures are renderings of it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subsetlab.arrays import Bools, Doubles, Singles
from subsetlab.evaluation.class_scores import Confusion, Roc
from subsetlab.methods.base import Step
from subsetlab.methods.report import Chart
from subsetlab.rules.model import RuleSet
from subsetlab.runs.rule_learning import RuleScores


@dataclass(frozen=True, eq=False)
class History:
    """A search, with one entry for each step. `weights` and `masks` are [step, column]."""

    columns: tuple[str, ...]
    phases: tuple[str, ...]
    scores: Doubles
    best_fitness: Doubles
    mean_fitness: Doubles
    weights: Singles
    masks: Bools
    #: The method's own measures, by name. NaN where a step has none.
    traces: Mapping[str, Doubles]
    charts: tuple[Chart, ...]

    @classmethod
    def begun(cls, columns: Sequence[str]) -> "History":
        nothing, shape = np.zeros(0), (0, len(columns))
        weights, masks = np.zeros(shape, np.float32), np.zeros(shape, bool)
        return cls(tuple(columns), (), nothing, nothing, nothing, weights, masks, {}, ())

    def followed_by(self, steps: Sequence[Step], charts: tuple[Chart, ...]) -> "History":
        def longer(old: NDArray[Any], new: list[Any]) -> NDArray[Any]:
            return np.concatenate([old, np.array(new, old.dtype).reshape(len(new), *old.shape[1:])])

        names = dict.fromkeys([*self.traces, *(name for step in steps for name in step.traces)])
        return History(
            columns=self.columns,
            phases=(*self.phases, *(step.phase for step in steps)),
            scores=longer(self.scores, [step.current.score for step in steps]),
            best_fitness=longer(self.best_fitness, [step.current.fitness for step in steps]),
            mean_fitness=longer(self.mean_fitness, [step.mean_fitness for step in steps]),
            weights=longer(self.weights, [step.weights for step in steps]),
            masks=longer(self.masks, [step.current.mask for step in steps]),
            traces={
                name: longer(
                    self.traces.get(name, np.full(len(self), np.nan)), [step.traces.get(name, np.nan) for step in steps]
                )
                for name in names
            },
            charts=charts,
        )

    def __len__(self) -> int:
        return len(self.phases)

    @property
    def sizes(self) -> np.ndarray:
        return self.masks.sum(axis=1)

    def subset(self, step: int) -> list[str]:
        return [self.columns[index] for index in np.flatnonzero(self.masks[step])]


@dataclass(frozen=True)
class FoldScore:
    rows: int
    selected: tuple[str, ...]
    accuracy: float
    all_features: float


class Scores(NamedTuple):
    """Held-out scores that are all accuracies, or all balanced accuracies."""

    subset: float
    interval: tuple[float, float]
    all_features: float
    guess: float
    rules: float


@dataclass(frozen=True)
class HeldOut:
    """Accuracies on rows that neither the search nor the model saw. The judge is a random forest."""

    rows_from: Literal["folds", "later rows", "test file"]
    accuracy: float
    balanced_accuracy: float
    interval: tuple[float, float]
    balanced_interval: tuple[float, float]
    all_features: float
    all_features_balanced: float
    majority: float
    rules: RuleScores
    p_value: float
    signal: bool
    all_features_signal: bool
    confusion: Confusion
    roc: Roc | None
    #: What each repeat of the search chose.
    subsets: tuple[tuple[str, ...], ...]
    folds: tuple[FoldScore, ...]

    @property
    def chance(self) -> float:
        """The balanced accuracy of any guess."""
        return 1 / sum(map(any, self.confusion.counts))

    @cached_property
    def votes(self) -> Counter[str]:
        """How many folds chose each column."""
        return Counter(name for subset in self.subsets for name in subset)

    def agreement(self, width: int) -> float | None:
        """Nogueira's stability, among `width` columns: 1 if the subsets are the same, about 0 if they are random."""
        repeats = len(self.subsets)
        shares = np.array(list(self.votes.values())) / repeats
        if repeats < 2:
            return None
        by_chance = shares.sum() * (1 - shares.sum() / width)
        return float(1 - repeats / (repeats - 1) * (shares * (1 - shares)).sum() / by_chance) if by_chance > 0 else 1.0


class SizeScore(NamedTuple):
    """With each fold's `size` best columns. `low` and `high` are the 95% interval."""

    size: int
    score: float
    low: float
    high: float


class JudgeScore(NamedTuple):
    judge: str
    accuracy: float
    balanced_accuracy: float
    all_features: float
    all_features_balanced: float


class StandIn(NamedTuple):
    column: str
    similarity: float


@dataclass(frozen=True)
class Evidence:
    """The curve and the losses are held out, and in the measure that the run aimed for."""

    #: The answer's columns, the most important first, and then the most promising others.
    ranking: tuple[str, ...]
    curve: tuple[SizeScore, ...]
    #: How far the score falls without a column, in the folds that chose it.
    losses: Mapping[str, float]
    #: Half the width of each loss's 95% interval.
    loss_margins: Mapping[str, float]
    judges: tuple[JudgeScore, ...]
    #: Whether all but the forest's headline figures come from samples of the rows.
    sampled: bool


@dataclass(frozen=True, eq=False)
class Result:
    selected: tuple[str, ...]
    #: The scorer's own value, without the size penalty. The search maximised it, so it flatters.
    search_score: float
    balanced: bool
    penalty: float
    evaluations: int
    history: History
    #: None where there is no target.
    rules: RuleSet | None
    #: About the run itself; the data set keeps its own.
    notices: tuple[str, ...]
    #: None until validation has finished.
    held_out: HeldOut | None = None
    evidence: Evidence | None = None
    stand_ins: Mapping[str, tuple[StandIn, ...]] = field(default_factory=dict)
    #: The method's word on some columns, such as "tentative".
    remarks: Mapping[str, str] = field(default_factory=dict)
    #: Chosen by the user after seeing the scores, so that no score of it is held out.
    picked: bool = False

    @property
    def scores(self) -> Scores | None:
        """In the measure that the run aimed for."""
        if (held := self.held_out) is None:
            return None
        if not self.balanced:
            return Scores(held.accuracy, held.interval, held.all_features, held.majority, held.rules.accuracy)
        chance = held.chance
        return Scores(
            held.balanced_accuracy,
            held.balanced_interval,
            held.all_features_balanced,
            chance,
            held.rules.balanced_accuracy,
        )

    @property
    def ranked(self) -> list[str]:
        """The selected columns, the most important first where that is known."""
        return list(self.evidence.ranking[: len(self.selected)] if self.evidence else self.selected)

    @property
    def stability(self) -> dict[str, float] | None:
        """The share of folds that chose each column: the selected ones first, then any that a fold chose."""
        if self.held_out is None:
            return None
        votes = self.held_out.votes
        names = dict.fromkeys([*self.selected, *(name for name, _ in votes.most_common())])
        return {name: votes[name] / len(self.held_out.subsets) for name in names}
