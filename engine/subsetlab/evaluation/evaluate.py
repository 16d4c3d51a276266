"""The one cross-validation loop, for runs, their further evidence and experiments."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from subsetlab.evaluation.fold import Fold
from subsetlab.targets.predictions import Predictions
from subsetlab.tasks import TaskRunner

#: Learns from a fold's training rows alone, and returns predictions of its test rows under names of its own choosing.
Procedure = Callable[[Fold, TaskRunner], Mapping[Any, Predictions]]


@dataclass(frozen=True)
class Evaluation:
    """The out-of-fold predictions."""

    by_fold: list[Mapping[Any, Predictions]]

    def __getitem__(self, name: Hashable) -> Predictions:
        """Pooled over the folds that made predictions of this name."""
        return Predictions.pooled([fold[name] for fold in self.by_fold if name in fold])


def evaluate(procedure: Procedure, folds: Sequence[Fold], runner: TaskRunner) -> Evaluation:
    """Each thread takes whole folds. A fold that made no predictions is left out."""
    return Evaluation([*filter(None, runner.map(lambda fold: procedure(fold, runner.serial()), folds))])
