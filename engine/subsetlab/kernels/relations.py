"""Neighbourhood relations as bit sets. A relation holds one bit for each pair of different rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from subsetlab.arrays import Ints, Singles
from subsetlab.kernels.compiler import helper, kernel
from subsetlab.kernels.vectors import LANES, add_square, bits_less, load, load_one, popcount, splat

WORD = 64
# Words of each relation that are worked on at once, and the relations whose pieces stay in the cache meanwhile.
_PIECE, _BLOCK = 512, 32


def words_for(rows: int) -> int:
    """Whole vectors of words, so that no loop over them has a slow remainder."""
    words = int((-(-np.arange(rows) // WORD)).sum())
    return words + -words % 8


@kernel
def relate(values: Singles, rows: int, squared_radius: float, relations: Ints) -> None:
    """Set the bit of each pair that is within the radius. Columns are padded to whole words."""
    limit = splat(squared_radius)
    for column in range(values.shape[0]):
        origin, word = column * values.shape[1], np.uint64(0)
        for first in range(0, rows, WORD):
            for row in range(first + 1, rows):
                own, bits = load_one(values, origin + row), 0
                for lane in range(0, WORD, LANES):
                    bits |= bits_less(add_square(splat(0), load(values, origin + first + lane) - own), limit) << lane
                relations[column, word] = bits if row - first >= WORD else bits & ((1 << (row - first)) - 1)
                word += np.uint64(1)


@helper
def _shared_by_four(relations: Ints, a: int, b: int, c: int, d: int, other: int, start: int, end: int) -> Any:
    w, x, y, z = 0, 0, 0, 0
    for word in range(np.uint64(start), np.uint64(end)):  # unsigned indices let the loop be vectorised
        bits = relations[other, word]
        w += popcount(bits & relations[a, word])
        x += popcount(bits & relations[b, word])
        y += popcount(bits & relations[c, word])
        z += popcount(bits & relations[d, word])
    return w, x, y, z


@kernel
def count_shared(relations: Ints, first: int, end: int, counts: NDArray[np.int32]) -> None:
    """Add to counts[a, b] the pairs that two relations share, for a from `first` to `end`, and at least each b ≥ a."""
    for start in range(0, relations.shape[1], _PIECE):
        stop = min(start + _PIECE, relations.shape[1])
        for block in range(first, len(relations), _BLOCK):
            for a in range(first, min(end, block + _BLOCK), 4):
                b, c, d = min(a + 1, end - 1), min(a + 2, end - 1), min(a + 3, end - 1)
                for other in range(max(a, block), min(block + _BLOCK, len(relations))):
                    shared = _shared_by_four(relations, a, b, c, d, other, start, stop)
                    for index in range(min(4, end - a)):
                        counts[a + index, other] += shared[index]


@kernel
def count_within(relations: Ints, columns: Ints, outer: Ints, classes: Ints, counts: Ints) -> None:
    """For each column: the pairs of `outer` that it relates too, and how many of those `classes` relates."""
    for index in range(len(columns)):
        related, same_class = 0, 0
        for word in range(len(outer)):
            bits = relations[columns[index], word] & outer[word]
            related += popcount(bits)
            same_class += popcount(bits & classes[word])
        counts[0, index], counts[1, index] = related, same_class
