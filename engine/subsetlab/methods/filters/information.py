"""Information measures between the columns, discretised, and the class."""

import numpy as np
from scipy.special import chdtrc

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.data.sample import Prepared, category_offsets
from subsetlab.kernels.information import discretise, fill_bit_sets, joint_entropies, pair_with_labels
from subsetlab.tasks import TaskRunner

_SORTED_CELLS = 50_000  # few enough to stay in the processor's cache
_COUNTED_CELLS = 4_000_000
# Measures are rounded, so that equal ones tie whatever order their terms were added in.
_DECIMALS = 11
# Columns with no more bins than this are counted quicker as bit sets than row by row.
_FEW_BINS = 12
#: The level of the test that a column is relevant.
SIGNIFICANCE = 0.01


class Information:
    """Entropy and mutual information in bits. The class is one more column, after the last."""

    def __init__(self, data: Prepared, runner: TaskRunner) -> None:
        data = data.with_rare_categories_pooled()  # a joint table has a cell for each pair of categories
        width, rows = data.values.shape
        self._runner, self._block = runner, _COUNTED_CELLS // (rows + 50)
        counts = np.arange(rows + 1.0)
        self._count_logs = counts * np.log2(np.maximum(counts, 1))
        # After the class comes a constant, whose joint entropy with a column is that column's own.
        self.codes, self._bins = np.zeros((width + 2, rows), np.uint16), np.ones(width + 2, np.int64)
        self.codes[width], self._bins[width] = data.labels, data.class_count

        def code_block(block: slice) -> None:
            values, keys = data.values[block], np.empty((block.stop - block.start, rows), np.int64)
            pair_with_labels(values, data.labels, keys)
            keys.sort(axis=1)
            coded = self.codes[block], self._bins[block]
            discretise(values, data.levels[block], keys, data.class_count, self._count_logs, *coded)

        runner.map_blocks(code_block, width, _SORTED_CELLS // rows)
        self._starts = category_offsets(self._bins * (self._bins <= _FEW_BINS))
        self._bit_sets = np.empty((self._starts[-1], -(-rows // 64)), np.int64)
        codes, starts, bit_sets = self.codes, self._starts, self._bit_sets
        runner.map_blocks(lambda at: fill_bit_sets(codes[at], starts[at.start :], bit_sets), width + 2, self._block)
        varied = np.flatnonzero(self._bins[:width] > 1)
        self._entropies = np.zeros(width + 1)
        self._entropies[[*varied, width]] = self._joint(width + 1, np.append(varied, width))
        #: Each column's mutual information with the class.
        self.gains = np.zeros(width)
        self.gains[varied] = self.mutual(width, varied)
        #: Each column's symmetric uncertainty with the class.
        self.relevance = self._as_uncertainty(self.gains, self._entropies[:width] + self._entropies[width])

    def relevant(self, threshold: float | None) -> Bools:
        """The columns whose relevance is above the threshold or, without one, whose gain passes a G-test.

        Discretisation leaves a number that is noise with no gain, but a category always has some.
        """
        if threshold is not None:
            return self.relevance > threshold
        freedom = np.maximum((self._bins[:-2] - 1) * (self._bins[-2] - 1), 1)
        return chdtrc(freedom, 2 * np.log(2) * self.codes.shape[1] * np.maximum(self.gains, 0)) < SIGNIFICANCE

    def mutual(self, column: int, others: Ints) -> Doubles:
        shared = self._entropies[column] + self._entropies[others] - self._joint(column, others)
        return shared.round(_DECIMALS)

    def uncertainty(self, column: int, others: Ints) -> Doubles:
        """Symmetric uncertainty: 0 for independent columns, and 1 where each determines the other."""
        return self._as_uncertainty(self.mutual(column, others), self._entropies[column] + self._entropies[others])

    @staticmethod
    def _as_uncertainty(mutual: Doubles, entropies: Doubles) -> Doubles:
        return (2 * mutual / np.maximum(entropies, 1e-300)).round(_DECIMALS)

    def _joint(self, column: int, others: Ints) -> Doubles:
        found, coded = np.empty(len(others)), (self.codes, self._bins, self._bit_sets, self._starts)

        def count_block(block: slice) -> None:
            joint_entropies(*coded, column, others[block], self._count_logs, found[block])

        self._runner.map_blocks(count_block, len(others), self._block)
        return found
