"""Boosters that grow side by side. Each leaves out one inner fold."""

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints, Singles
from subsetlab.data.sample import category_offsets
from subsetlab.kernels.boosting import UNUSED, WEIGHT, Binned, Growth, boost
from subsetlab.kernels.rng import new_state
from subsetlab.kernels.routing import COLUMN, LEFT, Nodes
from subsetlab.models.blend.losses import link, row_losses
from subsetlab.models.blend.tree_sum import TreeSum
from subsetlab.tasks import TaskRunner

# Cells of a table between two checks for Stop.
_TASK_CELLS = 20_000_000


class Boosters:
    def __init__(
        self, data: Binned, features: Ints, loss: int, targets: Doubles, ends: Ints, growth: Growth, leaves: int,
        generator: np.random.Generator, unused: Bools | None = None,
    ) -> None:  # fmt: skip
        """A booster leaves out the rows between two neighbouring `ends`, which start at 0.

        The `unused` features must repay the price in `growth`. The first booster to use one pays for all.
        """
        (width, rows), bags = data.by_column.shape, len(ends) - 1
        self._fixed, self._growth = (data, features, loss, targets.astype(np.float32)), growth
        self._loss, self._targets, self._ends, self._capacity = loss, targets, ends.tolist(), 2 * leaves - 1
        self._unused = np.zeros(width, bool) if unused is None else unused
        self._dither = generator.random(2 * rows + 1000, np.float32)
        self._states = [new_state(generator) for _ in range(bags)]
        self._grown: list[tuple[Nodes, Singles]] = []
        self.rounds = 0
        self.base = link(loss, float(targets.mean()))
        #: [booster, row]
        self.scores = np.full((bags, rows), self.base, np.float32)
        #: Each booster's ledger, as kernels/boosting.py describes it.
        self.ledgers = np.zeros((bags, WEIGHT + 1, width))

    def grow(self, rounds: int, runner: TaskRunner) -> None:
        batch = max(1, _TASK_CELLS // (self.scores.shape[1] * (self._growth.columns + 20)))

        def grow_one(bag: int) -> tuple[Nodes, Singles]:
            nodes = np.zeros((rounds, self._capacity, LEFT + 1), np.int32)
            values = np.empty((rounds, self._capacity), np.float32)
            for start in range(0, rounds, batch):
                runner.token.checkpoint()
                boost(
                    *self._fixed, self._ends[bag], self._ends[bag + 1], self._growth, self._dither, self._states[bag],
                    self.scores[bag], nodes[start : start + batch], values[start : start + batch], self.ledgers[bag],
                    self._unused,
                )  # fmt: skip
            return nodes, values

        # On several threads, which booster paid for a feature would depend on their timing.
        self._grown += (runner.serial() if self._unused.any() else runner).map(grow_one, range(len(self.scores)))
        self.rounds += rounds

    def trees(self, rounds: int) -> TreeSum:
        """The mean of the boosters, as they were after an earlier call of `grow`."""
        bags = len(self.scores)
        nodes, values = (np.concatenate(each)[: rounds * bags] for each in zip(*self._grown, strict=True))
        used = nodes[:, :, COLUMN] != UNUSED
        outputs, starts = np.zeros(used.sum(), np.int32), category_offsets(used.sum(axis=1))
        return TreeSum(np.array([self.base]), nodes[used], values[used] / np.float32(bags), outputs, starts)

    def left_out(self) -> tuple[float, Doubles]:
        """The mean loss of the left-out rows, and each one's score from the booster that left it out."""
        parts = [own[first:end] for own, first, end in zip(self.scores, self._ends, self._ends[1:], strict=False)]
        pooled = np.concatenate(parts, dtype=float)
        return float(row_losses(self._loss, pooled, self._targets[: len(pooled)]).mean()), pooled
