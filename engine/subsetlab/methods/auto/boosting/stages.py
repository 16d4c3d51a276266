"""The boosting route as steps. Its fitness is what the columns are worth, less a cost for each."""

from typing import NamedTuple

import numpy as np

from subsetlab.arrays import Bools
from subsetlab.data.sample import Rows
from subsetlab.methods.auto.boosting import constants
from subsetlab.methods.auto.boosting.gains import BinnedRows
from subsetlab.methods.auto.boosting.valuation import Valuation, value_columns
from subsetlab.methods.base import OwnRating, Problem, Steps
from subsetlab.methods.ranking import as_weights, leading, size_grid

#: The share of a budget of time, and of the progress, that valuing the columns gets.
_VALUATION_SHARE = 0.7


def suits(table_rows: int, width: int, rows: Rows) -> bool:
    """With fewer rows, trees miss what a kernel finds. With many classes they are slow, since each needs its own."""
    responses = 1 if rows.predicts_number or rows.class_count == 2 else rows.class_count
    enough = max(constants.ROWS_A_RESPONSE * responses, constants.ROWS_A_COLUMN * width)
    return responses <= constants.MAX_CLASSES and min(table_rows, 3 * rows.row_count) >= enough


class Valued(NamedTuple):
    rows: BinnedRows
    valuation: Valuation

    def rate(self, mask: Bools, required: Bools) -> OwnRating:
        return OwnRating(self.rows.score(np.flatnonzero(mask)), self.valuation.fitness(mask, required))


def valued(problem: Problem) -> Valued:
    problem.budget.begin_stage(_VALUATION_SHARE)
    rows = BinnedRows(problem)
    return Valued(rows, value_columns(problem, rows))


def search(problem: Problem, columns: Valued) -> Steps:
    objective, budget = problem.objective, problem.budget
    valuation, required = columns.valuation, objective.required
    order, weights = np.lexsort((-valuation.gains, -valuation.worth)), np.sqrt(as_weights(valuation.worth))
    smallest, largest = max(int(required.sum()), 1), min(objective.limit, objective.width)
    chosen = min(max(int((required | (valuation.worth > valuation.cost)).sum()), smallest), largest)

    budget.begin_stage()
    others = [size for size in size_grid(smallest, min(chosen + 2, largest)) if size != chosen]
    drawn = problem.watched and problem.settings["curve"] and budget.left > len(others)
    sizes = sorted([chosen, *others]) if drawn else [chosen]
    for done, size in enumerate(sizes, 1):
        if size == chosen or budget.has_room:  # the other sizes only draw the curve
            mask = leading(order, size, required)
            progress = _VALUATION_SHARE + (1 - _VALUATION_SHARE) * done / len(sizes)
            yield problem.own_step("grow", mask, columns.rate(mask, required), weights, progress)
    yield problem.step("choose", objective.best.fitness, weights, 1.0)
