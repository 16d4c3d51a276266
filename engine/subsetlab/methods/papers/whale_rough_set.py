"""Adaptive whale search on fault-tolerant neighbourhood rough sets (Sun, Huang, Xu and Ma).

docs/whale-rough-set.md describes it.
"""

from functools import cache, partial

import numpy as np

from subsetlab.arrays import Bools
from subsetlab.methods.base import PLAIN_ACCURACY, Family, Method, Problem, Steps
from subsetlab.methods.finish import FINISH, UNFINISHED, begin_search, finish
from subsetlab.methods.papers.radius import choose_radius
from subsetlab.methods.papers.whale import WHALE_PARAMETERS, whale_search
from subsetlab.parameters import Number
from subsetlab.scoring.rough_set import RoughSetScorer

#: The radii that the paper tries.
_RADII = tuple(hundredths / 100 for hundredths in range(5, 100, 10))
_SWEEP_SHARE = 0.5


class Reducer:
    """Turns any subset into a reduct: one that tells the classes apart as all columns do, with none to spare."""

    def __init__(self, problem: Problem, radius: float) -> None:
        self.scorer = scorer = RoughSetScorer(problem.data, radius, problem.settings, problem.runner)
        self._runner, self._required, self._limit = problem.runner, problem.objective.required, problem.objective.limit
        self._flipped = partial(scorer.neighbourhoods.entropies_flipped, runner=problem.runner)
        slack = 1e-9 * scorer.entropy_of_none
        self._goal = scorer.entropy_of_all + problem.settings["tolerance"] * scorer.entropy_of_none + slack
        everything = np.ones(problem.objective.width, bool)
        self._core = self._flipped(everything, everything) > scorer.entropy_of_all + slack

    def reduct(self, start: Bools) -> Bools:
        """Entropy can rise when a column is added, so each loop ends by running out of columns, if not before."""
        mask = start | self._core | self._required
        entropy = self.scorer.neighbourhoods.entropies(mask[None], self._runner)[0]
        while not mask.any() or (entropy > self._goal and mask.sum() < min(self._limit, len(mask))):
            entropies = self._flipped(mask, ~mask)
            mask[entropies.argmin()], entropy = True, entropies.min()
        while mask.sum() > max(self._required.sum(), 1):
            entropies = self._flipped(mask, mask & ~self._required)
            if entropies.min() > self._goal and mask.sum() <= self._limit:
                break
            mask[entropies.argmin()] = False
        return mask


def search(problem: Problem) -> Steps:
    reducer_at = cache(lambda radius: Reducer(problem, radius))
    nothing = np.zeros(problem.objective.width, bool)
    radius = yield from choose_radius(
        problem, _RADII, lambda each: np.flatnonzero(reducer_at(each).reduct(nothing)), _SWEEP_SHARE
    )
    reducer, done = reducer_at(radius), _SWEEP_SHARE * (problem.settings["radius"] is None)

    def traces(mask: Bools) -> dict[str, float]:
        dependency, entropy = reducer.scorer.neighbourhoods.measures(mask[None])[0]
        return {"Rough-set fitness": reducer.scorer(mask[None])[0], "Dependency": dependency, "Entropy": entropy}

    whales = problem.objective.with_scorer(reducer.scorer)
    begin_search(problem, held_back=1)
    for shares, _, progress in whale_search(problem, whales, extra_cost=1):
        mask = whales.best.mask
        yield from problem.plot_step("whales", mask, shares, done + (1 - done) * progress, traces(mask))
    reduct = reducer.reduct(whales.best.mask)
    yield problem.final_step("reduct", reduct, shares)._replace(traces=traces(reduct))
    yield from finish(problem, shares)


METHOD = Method(
    id="whale-rough-set",
    name="Whale rough set",
    family=Family.PAPER,
    summary="Keeps just enough columns for similar rows to share a class. Pick it for few rows and many columns.",
    weights_title="Whales: the share that hold a column",
    search=search,
    parameters=(
        *WHALE_PARAMETERS,
        Number(
            "tolerance", "Entropy tolerance", 0.001,
            "How much more entropy than all columns the answer may leave, as a share of the entropy with none.",
            0, 1, whole=False, step=0.005, advanced=True,
        ),
        *FINISH,
    ),
    presets={
        "published": {
            **PLAIN_ACCURACY, **UNFINISHED, "screen": 300, "ranker": "fisher", "neighbours": 10, "inner_folds": 10,
        },
    },
    usual_rows=1000,
    needs_classes=True,
    always_uses=("radius", "certainty", "shortfall"),
)  # fmt: skip
