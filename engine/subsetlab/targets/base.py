"""What every kind of target offers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.targets.sampling import stratified_sample


@dataclass(frozen=True, eq=False)
class Target(ABC):
    """The values to predict, for some rows. Each row is also in a stratum, by which rows are sampled and weighted."""

    #: Methods, scorers, models and metrics list the kinds that they take.
    kind: ClassVar[str]

    values: NDArray[Any]
    stratum_names: tuple[str, ...]
    #: Whether every stratum has the same total weight in learning. The metric decides.
    balanced: bool = False

    @property
    @abstractmethod
    def strata(self) -> Ints: ...

    @property
    @abstractmethod
    def default_metric(self) -> str:
        """The id of the metric that suits these rows."""

    @property
    def stratum_weights(self) -> Doubles:
        """The weight of a row in each stratum. The lightest is 1."""
        counts = np.bincount(self.strata, minlength=len(self.stratum_names))
        return counts.max() / np.maximum(counts, 1) if self.balanced else np.ones(len(counts))

    @property
    def effective_rows(self) -> float:
        """Kish's effective sample size. A tiny stratum counts as a twentieth of the rows, or it would dominate."""
        rows, counts = len(self.values), np.bincount(self.strata)
        counts = counts[counts > 0]
        return min(len(counts) ** 2 / (1 / np.maximum(counts, rows / 20)).sum(), rows) if self.balanced else rows

    def take(self, rows: Ints | Bools) -> Self:
        return replace(self, values=self.values[rows])

    def refitted(self) -> Self:
        """With whatever was learned from a larger set of rows learned again from these alone."""
        return self

    def sample(self, limit: int, generator: np.random.Generator) -> Ints:
        """The indices of at most `limit` rows; all if it is 0. Rare strata keep more rows if they weigh more."""
        return stratified_sample(self.strata, limit, generator, protect_rare=self.balanced)


class SupervisedTarget(Target):
    #: The id of the metric whose test against chance gives the verdict.
    verdict_metric: ClassVar[str]

    @property
    @abstractmethod
    def prior(self) -> Doubles:
        """What a model without inputs returns for any row. Deciding on it gives the guess that a model must beat."""

    @abstractmethod
    def decide(self, outputs: Doubles) -> NDArray[Any]:
        """The predicted values, from what a model returns."""


class NoTarget(Target):
    """For a search that only looks at the inputs. All rows are in one stratum."""

    kind = "none"
    default_metric = "accuracy"  # nothing is scored, but every run's record names a metric

    @property
    def strata(self) -> Ints:
        return self.values
