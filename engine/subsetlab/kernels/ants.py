"""Ant colony optimisation: each ant walks a ring of columns, and selects or skips each."""

import numpy as np

from subsetlab.arrays import Doubles, Ints, RandomState, Singles
from subsetlab.kernels.compiler import helper, kernel
from subsetlab.kernels.rng import below, uniform


@helper
def _redundancy(neighbours: Ints, strengths: Singles, earlier: Singles, column: int, last_ant: Ints, ant: int) -> float:
    """The mean of the largest similarities to selected columns: this ant's, and the `earlier` ones."""
    total, found, rank, index, kept = 0.0, 0, 0, 0, neighbours.shape[1]
    for _ in range(earlier.shape[1]):
        known = earlier[column, index]
        while rank < kept and strengths[column, rank] > known and last_ant[neighbours[column, rank]] != ant:
            rank += 1
        if rank < kept and strengths[column, rank] > known:
            total, found, rank = total + strengths[column, rank], found + 1, rank + 1
        elif known >= 0:
            total, found, index = total + known, found + 1, index + 1
    return total / max(found, 1)


@kernel
def walk_rings(
    rings: Ints, starts: Ints, states: RandomState, relevance: Doubles, neighbours: Ints, strengths: Singles,
    earlier: Singles, max_ants: int, greed: float, power: float, evaporation: float, pheromone: Doubles,
) -> None:  # fmt: skip
    """One iteration of the colony on each ring: rings[starts[r]:starts[r + 1]], with the random state states[r].

    `pheromone` is [column, (select, skip)]. `earlier` has each column's largest similarities to the columns that
    were chosen before, in descending order, and -1 where there are too few.
    """
    last_ant, selections, ant = np.zeros(len(relevance), np.int64), np.zeros(len(relevance), np.int64), 0
    for ring in range(len(starts) - 1):
        first, size, state = starts[ring], starts[ring + 1] - starts[ring], states[ring : ring + 1]
        ants = min(size, max_ants)
        for _ in range(ants):
            ant += 1
            index, stride = below(state, size), 1 if uniform(state) < 0.5 else size - 1
            for _ in range(size):
                column, index = rings[first + index], index + stride - size * (index + stride >= size)
                redundancy = _redundancy(neighbours, strengths, earlier, column, last_ant, ant)
                heuristic = min(relevance[column] * (1.0 - redundancy), 1.0)
                select, skip = heuristic, 1.0 - heuristic
                if power != 1.0:
                    select, skip = select**power, skip**power
                select, skip = select * pheromone[column, 0], skip * pheromone[column, 1]
                if select > skip if uniform(state) < greed else uniform(state) * (select + skip) < select:
                    last_ant[column] = ant
                    selections[column] += 1
        for column in rings[first : first + size]:
            pheromone[column, 0] = (1.0 - evaporation) * pheromone[column, 0] + selections[column] / ants
            pheromone[column, 1] = (1.0 - evaporation) * pheromone[column, 1] + 1.0 - selections[column] / ants
