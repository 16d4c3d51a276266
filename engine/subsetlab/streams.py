"""Independent random streams from one seed."""

from enum import IntEnum

import numpy as np

from subsetlab.parameters import Settings


class Stream(IntEnum):
    """Each use of randomness has its own stream, so that no thread's timing can shift another's numbers."""

    SEARCH = 0
    SCORER = 1
    RULES = 2
    MODEL = 3
    FOLDS = 4
    VERDICT = 5


def stream(settings: Settings, purpose: Stream, fold: int | None = None) -> np.random.Generator:
    return np.random.default_rng([settings["seed"], purpose, 0 if fold is None else fold + 1])
