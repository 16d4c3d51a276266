"""Sequential forward and backward selection, and their floating forms (Pudil, Novovičová and Kittler, 1994)."""

from collections import defaultdict
from copy import copy

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.errors import InputError
from subsetlab.methods.base import TRAINING_ACCURACY_PROTOCOL, Family, Method, Problem, Step, Steps
from subsetlab.methods.finish import FINISH, UNFINISHED, begin_search, finish
from subsetlab.methods.ranking import leading, within_limits
from subsetlab.parameters import Choice, Number, Switch
from subsetlab.scoring.objective import Objective, single_flips

MAX_COLUMNS_BACKWARD = 500
_BLOCK = 256


class SequentialSearch:
    """A subset that changes by one column at a time."""

    def __init__(self, objective: Objective, mask: Bools) -> None:
        self.mask, self.size = mask, int(mask.sum())
        #: The highest fitness so far at each size.
        self.best_at_size: dict[int, float] = defaultdict(lambda: -np.inf)
        self._objective = objective
        # A backward search starts above the size limit. What it rates there must be neither repaired nor the answer.
        self._unlimited = copy(objective)
        self._unlimited.limit = objective.width

    def flip_best(self, adding: bool, only_if_best: bool = False) -> Step | None:
        """Add or drop the column that leaves the fittest subset, unless there is none to flip."""
        objective, size = self._objective, self.size + (1 if adding else -1)
        columns = np.flatnonzero((self.mask != adding) & ~objective.required)
        if size == 0 or len(columns) == 0:
            return None
        # Above the limit, one more evaluation rates the answer so far.
        if not len(columns := np.array(objective.budget.evenly(columns.tolist(), extra=int(size > objective.limit)))):
            return None
        blocks = np.split(columns, range(_BLOCK, len(columns), _BLOCK))
        fitness = np.concatenate([self._rate(block, size) for block in blocks])
        if only_if_best and fitness.max() <= self.best_at_size[size]:
            return None
        self.mask[columns[fitness.argmax()]] = adding
        self.size, self.best_at_size[size] = size, max(self.best_at_size[size], fitness.max())
        mean = float(fitness.mean())
        if size > objective.limit:  # the answer so far is the columns that would be missed most
            order = np.flatnonzero(self.mask)
            if not adding:
                order = np.append(columns[np.argsort(fitness, kind="stable")], np.setdiff1d(order, columns))
            mean = objective(leading(order, objective.limit, objective.required)[None]).mean
        return Step("search", objective.best, objective.best, mean, self.mask.astype(float), 0.0)

    def _rate(self, columns: Ints, size: int) -> Doubles:
        neighbours = self.mask ^ single_flips(columns, len(self.mask))
        return (self._objective if size <= self._objective.limit else self._unlimited)(neighbours).fitness


def search(problem: Problem) -> Steps:
    objective, settings = problem.objective, problem.settings
    forward = settings["direction"] == "forward"
    if not forward and objective.width > MAX_COLUMNS_BACKWARD:
        raise InputError(
            f"Backward selection takes at most {MAX_COLUMNS_BACKWARD} columns, and this table has "
            f"{objective.width:,}. Go forward, or set 'screen' to {MAX_COLUMNS_BACKWARD} or less."
        )
    state = SequentialSearch(objective, objective.required.copy() if forward else np.ones(objective.width, bool))
    first, progress = state.size, 0.0
    last = min(objective.limit, objective.width) if forward else max(int(objective.required.sum()), 1)
    begin_search(problem)
    if 0 < first <= objective.limit:
        state.best_at_size[first] = objective(state.mask[None]).mean
        yield problem.step("search", state.best_at_size[first], state.mask.astype(float), float(first == last))

    while state.size != last and not (forward and state.size >= objective.best.size + settings["patience"]):
        if (objective.best.size and problem.budget.out_of_time()) or not (step := state.flip_best(forward)):
            break
        progress = max(progress, (state.size - first) / (last - first))
        while step:
            yield step._replace(progress=progress)
            floats = settings["floating"] and abs(state.size - first) > 2
            step = state.flip_best(not forward, only_if_best=True) if floats else None
    if objective.best.size == 0:  # the budget did not allow one move
        yield problem.final_step("search", within_limits(problem, np.flatnonzero(state.mask)), state.mask.astype(float))
    yield from finish(problem, state.mask.astype(float))


METHOD = Method(
    id="sequential",
    name="Sequential selection",
    family=Family.SEARCH,
    summary="Adds the most helpful column, or drops the least, one at a time. Pick it for steps you can follow.",
    weights_title="The columns of the current subset",
    search=search,
    parameters=(
        Choice(
            "direction", "Direction", "forward",
            "Forward starts from no columns and is quick. Backward starts from all, and keeps columns that only "
            "matter together.",
            {"forward": "Forward", "backward": "Backward"},
        ),
        Switch(
            "floating", "Floating", False,
            "After each step, step back for as long as that gives the best subset yet of its size.",
        ),
        Number(
            "patience", "Patience", 5, "End after adding this many columns without finding a better subset.",
            1, 1_000_000, advanced=True, only_with=("direction", "forward"),
        ),
        *FINISH,
    ),
    presets={"published": TRAINING_ACCURACY_PROTOCOL | UNFINISHED},
)  # fmt: skip
