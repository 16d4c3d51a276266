"""The steps of the search for rules that learners of classes and of a number share."""

from collections.abc import Iterator

import numpy as np

from subsetlab.arrays import Ints
from subsetlab.kernels.rule_constants import BEAM_WIDTH, REPLACEMENT_ROUNDS
from subsetlab.kernels.rule_search import Gradients, beam_search
from subsetlab.kernels.rule_terms import MAX_CONDITIONS, SearchSpace

MAX_RULES = 250
#: The sizes that a model path keeps, besides the chosen one.
PATH_SIZES = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 40, 50, 60, 80, 100, 120, 150, 200, 250)


def candidate_rules(space: SearchSpace, gradients: Gradients, earlier: Ints) -> Iterator[tuple[float, Ints]]:
    """The rules of a beam search with their gains, the best first. None implies one of the `earlier` rules."""
    shape = (MAX_CONDITIONS + REPLACEMENT_ROUNDS, BEAM_WIDTH)
    found, gains = np.empty((*shape, MAX_CONDITIONS, 2), np.int64), np.empty(shape)
    beam_search(space, gradients, earlier, found, gains)
    for index in (-gains).argsort(axis=None, kind="stable").tolist():
        if gains.flat[index] < 1e-6:
            return
        yield float(gains.flat[index]), found[divmod(index, BEAM_WIDTH)]


def cut_signs(rules: Ints, column: int, cut: int) -> dict[int, int]:
    """By index: +1 for the rules whose condition begins at this cut, and -1 for those where it ends there."""
    return {
        index: 1 if mask >> cut & 2 else -1
        for index, rule in enumerate(rules.tolist())
        for own, mask in rule
        if own == column and mask >> cut & 3 in (1, 2)
    }
