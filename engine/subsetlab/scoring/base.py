"""What every scorer is given, and what it offers."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.control import Control
from subsetlab.data.sample import Prepared
from subsetlab.data.splits import assign_folds
from subsetlab.parameters import Settings
from subsetlab.rules.learner import FuzzyLearner


class Scorer(Protocol):
    #: Roughly how many arithmetic operations one subset takes. Sizes the tasks between two checks for Stop.
    cost: int

    def __call__(self, masks: Bools) -> Doubles:
        """The score, from 0 to 1, of each [subset, column] mask."""


@dataclass(frozen=True)
class Task:
    data: Prepared
    settings: Settings
    balanced: bool
    learner: FuzzyLearner
    generator: np.random.Generator
    control: Control

    def folded(self) -> tuple[Prepared, Ints]:
        """The rows sorted by inner fold and shuffled within it, and each one's fold."""
        folds = assign_folds(self.data.labels, self.data.groups, self.settings["inner_folds"], self.generator)
        shuffled = self.generator.permutation(len(folds))
        order = shuffled[np.argsort(folds[shuffled], kind="stable")]
        return self.data.take(order), folds[order]


def row_credits(labels: Ints, balanced: bool) -> Ints:
    """What each row earns when it is classified correctly. Whole numbers add up exactly, so equal scores tie."""
    return 2**40 // np.bincount(labels)[labels] if balanced else np.ones(len(labels), np.int64)
