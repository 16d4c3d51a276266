"""What every model offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from subsetlab.arrays import Doubles, Ints
from subsetlab.data.sample import Prepared
from subsetlab.tasks import TaskRunner


@dataclass(frozen=True)
class ModelOptions:
    generator: np.random.Generator
    #: Long work goes through this, in tasks of a few milliseconds.
    runner: TaskRunner
    neighbours: int = 5


class Model(ABC):
    """Making one fits it. The training rows' target holds the row weights."""

    name: ClassVar[str]
    targets: ClassVar[tuple[str, ...]] = ("classes",)
    #: In a held-out fold, it learns from a stratified sample of at most this many rows; 0 is no limit.
    max_rows: ClassVar[int] = 0

    def __init__(self, training: Prepared, options: ModelOptions) -> None:
        self.training, self.options = training, options

    @abstractmethod
    def predict(self, data: Prepared) -> Doubles:
        """The outputs for rows that were scaled as the training rows were: for classes, [row, class] probabilities.

        It must not read the target of `data`.
        """

    @classmethod
    def refitter(cls, training: Prepared, test: Prepared, options: ModelOptions) -> Callable[[Ints], Doubles]:
        """Maps some columns to the test rows' outputs. Every fit has one seed, so two differ by their columns alone."""
        seed = options.generator.integers(2**63)

        def refit(columns: Ints) -> Doubles:
            seeded = replace(options, generator=np.random.default_rng(seed))
            return cls(training.select_columns(columns), seeded).predict(test.select_columns(columns))

        return refit

    def _for_all_classes(self, probabilities: Doubles, classes: Ints) -> Doubles:
        """From the probabilities of the classes that the training rows had."""
        spread = np.zeros((len(probabilities), self.training.class_count))
        spread[:, classes] = probabilities
        return spread
