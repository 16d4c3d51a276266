"""Repair and fitness of populations of subsets, held as [subset, column] masks."""

from subsetlab.arrays import Bools, Bytes, Doubles, Ints, RandomState
from subsetlab.kernels.compiler import helper, kernel
from subsetlab.kernels.rng import below


@helper
def list_columns(masks: Bools, subset: int, wanted: bool, columns: Ints) -> int:
    """Write the columns whose bit equals `wanted` into `columns`, and count them."""
    count = 0
    for column in range(masks.shape[1]):
        columns[count] = column  # written always and kept by the count: no branch to mispredict
        count += masks[subset, column] == wanted
    return count


@kernel
def constrain(masks: Bools, required: Bools, limit: int, state: RandomState, sizes: Ints, keys: Bytes) -> None:
    """Repair each subset in place: it holds the required columns, at least one, and at most `limit`.

    Fills in each subset's size, and its bits packed as a key.
    """
    width = masks.shape[1]
    for subset in range(masks.shape[0]):
        size = 0
        for column in range(width):
            masks[subset, column] |= required[column]
            size += masks[subset, column]
        if size == 0:
            masks[subset, below(state, width)] = True
            size = 1
        if size > limit:
            optional = size
            for column in range(width):
                optional -= required[column]
            for column in range(width):
                if masks[subset, column] and not required[column]:
                    if below(state, optional) < size - limit:
                        masks[subset, column] = False
                        size -= 1
                    optional -= 1
        sizes[subset] = size
        for byte in range(keys.shape[1]):
            bits = 0
            for bit in range(min(8, width - 8 * byte)):
                bits |= masks[subset, 8 * byte + bit] << bit
            keys[subset, byte] = bits


@kernel
def rate(scores: Doubles, sizes: Ints, penalty: float, fitness: Doubles) -> tuple[int, float]:
    """Fill in the fitness. Returns the fittest subset (the smaller on a tie) and the mean fitness."""
    leader, total = 0, 0.0
    for subset in range(len(scores)):
        fitness[subset] = scores[subset] - penalty * sizes[subset]
        total += fitness[subset]
        if fitness[subset] > fitness[leader] or (fitness[subset] == fitness[leader] and sizes[subset] < sizes[leader]):
            leader = subset
    return leader, total / len(scores)
