"""The neighbourhood discrimination index, in natural logs."""

import numpy as np
from numpy.typing import NDArray

from subsetlab.arrays import Doubles, Ints, Singles
from subsetlab.data.sample import Prepared
from subsetlab.errors import InputError
from subsetlab.kernels.relations import WORD, count_shared, count_within, relate, words_for
from subsetlab.kernels.vectors import aligned_zeros, padded
from subsetlab.scoring.rough_set import RADIUS_SLACK
from subsetlab.tasks import TaskRunner

_MAX_BYTES = 750_000_000
_TASK_WORDS = 20_000_000


class Discrimination:
    """Each column relates the pairs of rows that it leaves within a radius. A subset relates those that all do."""

    def __init__(self, data: Prepared, radius: float, runner: TaskRunner) -> None:
        self._runner, (self.width, self._rows) = runner, data.values.shape
        words = words_for(self._rows)
        if self.width * (8 * words + 4 * self.width) > _MAX_BYTES or self._rows >= 2**16:
            raise InputError(
                f"The discrimination index of {self._rows:,} rows and {self.width:,} columns would need over "
                f"{_MAX_BYTES // 10**6} MB. Lower the setting 'screen' or 'search_rows'."
            )
        self.relations = self._relate(data.in_unit_range(), radius, words)
        self._classes = self._relate(data.labels[None].astype(np.float32), 0.5, words)[0]
        #: The relation of no columns at all.
        self.everything = self._relate(np.zeros((1, self._rows), np.float32), 0.5, words)[0]

    def entropy_with(self, relation: Ints, columns: Ints) -> Doubles:
        """H(D | B + a) for each column a, where `relation` is that of B."""
        counts = np.empty((2, len(columns)), np.int64)
        count_within(self.relations, columns, relation, self._classes, counts)
        return np.log(self._size(counts[0]) / self._size(counts[1]))

    def entropy(self, relation: Ints) -> float:
        """The conditional discrimination index H(D | B), which plays the part of conditional entropy."""
        related, same_class = (
            np.bitwise_count(bits.view(np.uint64)).sum() for bits in (relation, relation & self._classes)
        )
        return float(np.log(self._size(related) / self._size(same_class)))

    def relevance(self) -> Doubles:
        """I(D; a) for each column."""
        return self.entropy(self.everything) - self.entropy_with(self.everything, np.arange(self.width))

    def shared_pairs(self) -> NDArray[np.int32]:
        """How many pairs two columns both relate. Only the upper triangle is whole."""
        counts = np.zeros((self.width, self.width), np.int32)
        step = 32 * max(1, _TASK_WORDS // (32 * self.relations.size))  # each task reads every relation from memory
        self._runner.map_blocks(lambda at: count_shared(self.relations, at.start, at.stop, counts), self.width, step)
        return counts

    def mutual(self, shared: NDArray[np.int32], column: int) -> Doubles:
        """I(column; a) for each column a, from `shared_pairs`."""
        sizes, both = self._size(shared.diagonal()), np.concatenate([shared[:column, column], shared[column, column:]])
        return np.log(self._rows**2 * self._size(both) / (sizes[column] * sizes))

    def _size(self, pairs: NDArray[np.integer]) -> Doubles:
        """The formulas count pairs in both orders, and each row with itself."""
        return 2.0 * pairs + self._rows

    def _relate(self, values: Singles, radius: float, words: int) -> Ints:
        values, relations = padded(values, WORD), aligned_zeros((len(values), 2 * words)).view(np.int64)
        step, limit = _TASK_WORDS // (10 * words), (radius + RADIUS_SLACK) ** 2
        self._runner.map_blocks(lambda at: relate(values[at], self._rows, limit, relations[at]), len(values), step)
        return relations
