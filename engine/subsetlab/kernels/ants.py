"""Ants that walk a ring of columns, selecting or skipping each."""

import numpy as np

from subsetlab.arrays import Doubles, Ints, RandomState, Singles
from subsetlab.kernels.compiler import helper, kernel
from subsetlab.kernels.rng import below, uniform


@helper
def _redundancy(neighbours: Ints, strengths: Singles, earlier: Singles, column: int, carrier: Ints, ant: int) -> float:
    """The mean of the largest similarities to selected columns: this ant's, and the `earlier` ones."""
    total, found, rank, index = 0.0, 0, 0, 0
    for _ in range(earlier.shape[1]):
        known = earlier[column, index]
        while (
            rank < neighbours.shape[1] and strengths[column, rank] > known and carrier[neighbours[column, rank]] != ant
        ):
            rank += 1
        if rank < neighbours.shape[1] and strengths[column, rank] > known:
            total, found, rank = total + strengths[column, rank], found + 1, rank + 1
        elif known >= 0:
            total, found, index = total + known, found + 1, index + 1
    return total / max(found, 1)


@kernel
def walk_rings(
    rings: Ints, starts: Ints, states: RandomState, relevance: Doubles, neighbours: Ints, strengths: Singles,
    earlier: Singles, most_ants: int, greed: float, power: float, evaporation: float, pheromone: Doubles,
) -> None:  # fmt: skip
    """One iteration of the colony on each ring: rings[starts[r]:starts[r + 1]], with the random state states[r].

    `pheromone` is [column, (select, skip)]. `earlier` has each column's largest similarities to the columns that
    were chosen before, falling, and -1 where there are too few.
    """
    carrier, picks, ant = np.zeros(len(relevance), np.int64), np.zeros(len(relevance), np.int64), 0
    for ring in range(len(starts) - 1):
        first, size, state = starts[ring], starts[ring + 1] - starts[ring], states[ring : ring + 1]
        ants = min(size, most_ants)
        for _ in range(ants):
            ant += 1
            index, stride = below(state, size), 1 if uniform(state) < 0.5 else size - 1
            for _ in range(size):
                column, index = rings[first + index], index + stride - size * (index + stride >= size)
                redundancy = _redundancy(neighbours, strengths, earlier, column, carrier, ant)
                appeal = min(relevance[column] * (1.0 - redundancy), 1.0)
                select, skip = (appeal, 1.0 - appeal) if power == 1.0 else (appeal**power, (1.0 - appeal) ** power)
                select, skip = select * pheromone[column, 0], skip * pheromone[column, 1]
                if select > skip if uniform(state) < greed else uniform(state) * (select + skip) < select:
                    carrier[column] = ant
                    picks[column] += 1
        for column in rings[first : first + size]:
            pheromone[column, 0] = (1.0 - evaporation) * pheromone[column, 0] + picks[column] / ants
            pheromone[column, 1] = (1.0 - evaporation) * pheromone[column, 1] + 1.0 - picks[column] / ants
