"""What a run found, as plain data. Text, files and pictures are renderings of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subsetlab.arrays import Bools, Doubles, Singles
from subsetlab.evaluation.evidence import Evidence
from subsetlab.evaluation.held_out import HeldOut, Scores
from subsetlab.evaluation.profiles import StandIn
from subsetlab.methods.base import Step
from subsetlab.methods.report import Chart
from subsetlab.models.predictor import Predictor
from subsetlab.rules.model import RuleSet
from subsetlab.targets.metrics.base import Metric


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


@dataclass(frozen=True, eq=False)
class Result:
    selected: tuple[str, ...]
    #: By the scorer or the method's own model, without the size penalty. It guided the search, so it is optimistic.
    search_score: float
    #: What the run aimed for.
    metric: Metric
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
    #: The headline model, fitted on all rows. None without a target, after an early stop, and in older projects.
    model: Predictor | None = None

    @property
    def scores(self) -> Scores | None:
        """In the metric that the run aimed for."""
        return None if self.held_out is None else self.held_out.scores[self.metric.id]

    @property
    def ranked(self) -> list[str]:
        """The selected columns, the most important first where that is known."""
        return list(self.evidence.ranking[: len(self.selected)] if self.evidence else self.selected)

    @property
    def stability(self) -> dict[str, float] | None:
        """The share of folds that chose each column: the selected ones first, then any that a fold chose."""
        if self.held_out is None:
            return None
        votes = self.held_out.times_chosen
        names = dict.fromkeys([*self.selected, *(name for name, _ in votes.most_common())])
        return {name: votes[name] / len(self.held_out.subsets) for name in names}
