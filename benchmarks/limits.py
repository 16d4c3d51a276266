"""Each main kernel's useful work in a second, as a share of what one core does in a bare loop of that kind of work."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np

from common import print_header, print_row, seconds
from generated import normal
from subsetlab.data.sample import Prepared
from subsetlab.evaluation.splitters.k_fold import KFold
from subsetlab.kernels.compiler import helper
from subsetlab.kernels.vectors import LANES, add_square, aligned_zeros, load, splat, store
from subsetlab.methods.filters.relieff import relief_weights
from subsetlab.models.trees import Forest
from subsetlab.runs.plan import make_plan
from subsetlab.scoring import SCORERS
from subsetlab.scoring.base import Task
from subsetlab.scoring.discrimination import Discrimination
from subsetlab.scoring.rough_set import Neighbourhoods
from subsetlab.targets.classes import Classes
from subsetlab.tasks import CancellationToken, TaskRunner

ROWS, COLUMNS, SUBSETS, TREES, DEPTH = 2000, 144, 20, 20, 5
_ROUNDS, _CELLS = 2000, 4096


@helper
def _step(pair: Any, by: Any) -> Any:
    return add_square(pair[0], pair[1]), pair[1] - by


@numba.njit
def bare_arithmetic(cells: np.ndarray) -> None:
    """Eight independent chains of a subtraction and a multiply-add, all in registers."""
    by = load(cells, 0)
    a, b, c, d = (by, splat(1)), (by, splat(2)), (by, splat(3)), (by, splat(4))
    e, f, g, h = (by, splat(5)), (by, splat(6)), (by, splat(7)), (by, splat(8))
    for _ in range(_ROUNDS * _CELLS // 16):
        a, b, c, d = _step(a, by), _step(b, by), _step(c, by), _step(d, by)
        e, f, g, h = _step(e, by), _step(f, by), _step(g, by), _step(h, by)
    store(cells, LANES, a[0] + b[0] + c[0] + d[0] + e[0] + f[0] + g[0] + h[0])


@numba.njit
def bare_reading(cells: np.ndarray) -> None:
    """Sums vectors that fit in the nearest cache."""
    a = b = c = d = splat(0)
    for _ in range(_ROUNDS):
        for at in range(0, _CELLS, 4 * LANES):
            a, b = a + load(cells, at), b + load(cells, at + LANES)
            c, d = c + load(cells, at + 2 * LANES), d + load(cells, at + 3 * LANES)
    store(cells, 0, a + b + c + d)


@numba.njit
def bare_counting(bins: np.ndarray, histogram: np.ndarray) -> None:
    for _ in range(_ROUNDS):
        for slot in bins:
            histogram[slot] += 1.0


def rate(work: float, call: Callable[[], object]) -> float:
    """Thousands of millions a second."""
    call()
    return work / seconds(call)[0] / 1e9


def main() -> None:
    random, cells, runner = np.random.default_rng(0), aligned_zeros((_CELLS,)), TaskRunner()
    bins, histogram, done = random.integers(256, size=_CELLS, dtype=np.uint8), np.zeros(256), _ROUNDS * _CELLS
    limits = {
        "vector operations": rate(done, lambda: bare_arithmetic(cells)),
        "bytes read": rate(4 * done, lambda: bare_reading(cells)),
        "histogram updates": rate(done, lambda: bare_counting(bins, histogram)),
    }

    values, labels = normal(COLUMNS, ROWS).astype(np.float32), random.integers(2, size=ROWS)
    data = Prepared(Classes(labels, ("no", "yes")), None, values, np.zeros(COLUMNS, np.int64))
    task = Task(data, make_plan().settings, KFold(), random, CancellationToken())
    knn, fuzzy, masks = SCORERS["knn"].build(task), SCORERS["fuzzy"].build(task), np.ones((SUBSETS, COLUMNS), bool)
    rough, index, forest = (
        Neighbourhoods(data, 0.25, 0.8),
        Discrimination(data, 0.25, runner),
        Forest.of(data, runner),
    )
    # Two operations for each column of each pair of rows. The nearest neighbours skip half, and their own fold.
    distances = 2 * ROWS**2 * COLUMNS / LANES
    shared = 3 * index.relations.size * (COLUMNS + 1) / LANES  # and, count and add, for each pair of columns
    split = TREES * DEPTH * (1 - 1 / np.e) * ROWS * np.sqrt(COLUMNS)  # a tree draws that share of the rows
    kernels = {
        "nearest neighbours": ("vector operations", rate(0.4 * distances, lambda: knn(masks[:1]))),
        "class counts": ("vector operations", rate(distances, lambda: rough.measures(masks[:1]))),
        "ReliefF": ("vector operations", rate(distances, lambda: list(relief_weights(data, 10, runner)))),
        "discrimination index": ("vector operations", rate(shared, index.shared_pairs)),
        "fuzzy and Bayes scorers": ("bytes read", rate(4 * SUBSETS * ROWS * COLUMNS, lambda: fuzzy(masks))),
        "forest": ("histogram updates", rate(split, lambda: forest.grow(random, runner, TREES, DEPTH))),
    }
    print_header("kernel", "work", "10⁹ a second", "bare loop", "share")
    for title, (work, reached) in kernels.items():
        print_row([title, work, f"{reached:.2f}", f"{limits[work]:.2f}", f"{reached / limits[work]:.0%}"])


if __name__ == "__main__":
    main()
