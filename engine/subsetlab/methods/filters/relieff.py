"""ReliefF (Kononenko, 1994), and RReliefF for a number (Robnik-Šikonja and Kononenko, 1997)."""

from collections.abc import Iterator

import numpy as np

from subsetlab.arrays import Doubles
from subsetlab.data.sample import Prepared
from subsetlab.kernels.relief import add_regression_relief, add_relief, arrange_points
from subsetlab.kernels.vectors import LANES, aligned_zeros
from subsetlab.methods.base import Problem, Steps
from subsetlab.methods.filters.base import CURVE, filter_method
from subsetlab.methods.ranking import SIZE, as_weights, begin_ranking, keep_best, largest_size, leading
from subsetlab.parameters import Number
from subsetlab.tasks import TaskRunner

# Vector operations in a task of a few milliseconds, and the tasks between two steps.
_TASK_COST = 10_000_000
_TASKS_A_STEP = 64
#: The share of the progress bar that the weights take.
_WEIGHTS_PROGRESS = 0.8


def relief_weights(data: Prepared, neighbours: int, runner: TaskRunner) -> Iterator[tuple[Doubles, float]]:
    """The weights so far, and the share of the rows that have added to them. The last are the method's own."""
    width, rows = data.values.shape
    columns, numeric = np.argsort(data.levels > 0, kind="stable"), int(np.count_nonzero(data.levels == 0))
    if regression := data.predicts_number:
        positions, length, targets = np.arange(rows), rows + -rows % LANES, data.quantity.standardised
        targets = (targets - targets.min()) / (np.ptp(targets) or 1)
    else:
        sizes, starts, positions = data.class_layout(LANES)
        length = int(starts[-1])
    points = aligned_zeros((length, width + -width % LANES))
    row_ids, half_sums = np.arange(length, dtype=np.float32), np.full(length, np.inf, np.float32)
    lows, highs = np.fmin.reduce(data.values, axis=1), np.fmax.reduce(data.values, axis=1)
    arrange_points(data.values, columns, numeric, positions, lows, highs, points, half_sums)

    tile_count, shape = length // LANES, (2, width + 1) if regression else (width,)
    tasks = min(tile_count * rows * (width + neighbours) // _TASK_COST + 1, tile_count)

    def weigh(task: int) -> Doubles:
        found, tiles = np.zeros(shape), np.arange(task * LANES, length, tasks * LANES)
        if regression:
            add_regression_relief(points, row_ids, half_sums, numeric, targets, neighbours, tiles, found)
        else:
            add_relief(points, row_ids, half_sums, numeric, starts, sizes, neighbours, tiles, found)
        return found

    sums = np.zeros(shape)
    for first in range(0, tasks, _TASKS_A_STEP):
        end = min(first + _TASKS_A_STEP, tasks)
        sums += sum(runner.map(weigh, range(first, end)))
        yield (_regression_weights(sums) if regression else sums)[np.argsort(columns)], end / tasks


def _regression_weights(sums: Doubles) -> Doubles:
    """How much more each column differs between neighbours whose targets differ than between the others."""
    differing, alike = sums[:, :-1] / np.maximum(sums[:, -1:], 1e-300)
    return differing - alike


def search(problem: Problem) -> Steps:
    begin_ranking(problem)
    for weights, done in relief_weights(problem.data, problem.settings["relief_neighbours"], problem.runner):
        order = np.argsort(-weights, kind="stable")
        if done < 1:
            if problem.budget.out_of_time():
                break
            mask = leading(order, largest_size(problem), problem.objective.required)
            yield from problem.plot_step("rank", mask, as_weights(weights), _WEIGHTS_PROGRESS * done)
    yield from keep_best(problem, order, as_weights(weights), _WEIGHTS_PROGRESS)


METHOD = filter_method(
    id="relieff",
    name="ReliefF",
    summary="Ranks columns by how well they tell similar rows apart. Pick it when columns may only matter together.",
    weights_title="ReliefF weight: as a share of the highest",
    search=search,
    parameters=(
        SIZE,
        Number(
            "relief_neighbours", "Rows compared", 10,
            "How many nearest rows a row is compared with: of each class, or in all for a number.",
            1, 200, advanced=True,
        ),
        CURVE,
    ),
    usual_rows=5_000,
)  # fmt: skip
