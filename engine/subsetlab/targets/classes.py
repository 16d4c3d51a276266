"""A target of classes."""

from dataclasses import dataclass

import numpy as np

from subsetlab.arrays import Doubles, Ints
from subsetlab.targets.base import SupervisedTarget


@dataclass(frozen=True, eq=False, kw_only=True)
class Classes(SupervisedTarget):
    """The strata are the classes, and a value is an index among them. Models return [row, class] probabilities."""

    kind = "classes"
    verdict_metric = "balanced"

    #: Whether the classes may be grades, from the lowest to the highest.
    ordered: bool = False

    @property
    def strata(self) -> Ints:
        return self.values

    @property
    def default_metric(self) -> str:
        counts = np.bincount(self.values)
        return "balanced" if counts.max() >= 2 * counts[counts > 0].min() else "accuracy"

    @property
    def prior(self) -> Doubles:
        return np.bincount(self.values, minlength=len(self.stratum_names)) / len(self.values)

    def decide(self, outputs: Doubles) -> Ints:
        return outputs.argmax(axis=1)
