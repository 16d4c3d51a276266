"""The enhanced ant colony, on several rings of columns at once."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from subsetlab.arrays import Doubles, Ints, Singles
from subsetlab.data.sample import category_offsets
from subsetlab.kernels.ants import walk_rings
from subsetlab.methods.base import Problem
from subsetlab.methods.papers.communities import Graph

#: The paper's values: the first pheromone, the first chance of a mutation, and the share of a ring that it changes.
INITIAL_PHEROMONE, _MUTATION_RATE, _MUTATED_SHARE = 0.2, 0.2, 0.3
# Columns visited between two checks for Stop.
_TASK_VISITS = 50_000


class Colonies:
    """One colony for each ring. Each has its own random state, so they may run on any threads."""

    def __init__(self, problem: Problem, graph: Graph, relevance: Doubles, rings: Sequence[Ints]) -> None:
        self._problem, self._graph, self._relevance = problem, graph, relevance
        self._sizes = np.array([len(ring) for ring in rings])
        self._rings, self._starts = np.concatenate(rings), category_offsets(self._sizes)
        #: [column, (select, skip)]
        self.pheromone = np.full((len(relevance), 2), INITIAL_PHEROMONE)

    def run(self, earlier: Singles) -> Iterator[tuple[float, int]]:
        """Yields, in each iteration, the pheromone change rate and the number of colonies that mutated."""
        settings, generator, runner = self._problem.settings, self._problem.generator, self._problem.runner
        states = generator.integers(0, 2**64, len(self._sizes), np.uint64)
        visits = np.cumsum(self._sizes * np.minimum(self._sizes, settings["population"]))
        tasks = list(pairwise([0, *(np.flatnonzero(np.diff(visits // _TASK_VISITS)) + 1), len(visits)]))
        heuristics = self._relevance, self._graph.neighbours, self._graph.strengths, earlier
        parameters = settings["population"], settings["greed"], settings["heuristic_power"], settings["evaporation"]

        def walk(span: tuple[int, int]) -> None:
            first, end = span
            walk_rings(
                self._rings, self._starts[first : end + 1], states[first:end], *heuristics, *parameters, self.pheromone
            )

        before = self._change_rates()
        for iteration, draws in enumerate(generator.random((settings["iterations"], len(states))), start=1):
            (runner if len(tasks) > 1 else runner.serial()).map(walk, tasks)
            rates = self._change_rates()
            due = (rates > before) & (draws < _MUTATION_RATE * (1 - iteration / settings["iterations"]))
            mutated = sum(map(self._mutate, np.flatnonzero(due).tolist()))
            before = rates
            yield float(rates @ self._sizes / len(self._rings)), mutated

    def ranked(self, columns: Ints) -> Ints:
        """By descending select pheromone, and then relevance."""
        return columns[np.lexsort((-self._relevance[columns], -self.pheromone[columns, 0]))]

    def _change_rates(self) -> Doubles:
        select, skip = self.pheromone[self._rings].T
        return np.add.reduceat(np.abs(select - skip) / (select + skip + 1e-300), self._starts[:-1]) / self._sizes

    def _mutate(self, number: int) -> bool:
        ring, kind = self._rings[self._starts[number] : self._starts[number + 1]], self._problem.settings["mutation"]
        half = round(_MUTATED_SHARE * len(ring) / 2)
        if half == 0 or kind == "none":
            return False
        if kind == "places":
            order = np.argsort(-self.pheromone[ring, 0], kind="stable")
            extremes = np.concatenate([order[:half], order[-half:]])
            ring[extremes] = ring[extremes[::-1]]
        else:
            switched = self._problem.generator.choice(ring, 2 * half, replace=False)
            self.pheromone[switched] = self.pheromone[switched, ::-1]
        return True
