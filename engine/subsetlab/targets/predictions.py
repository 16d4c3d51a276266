"""Predictions of held-out rows. Every held-out score, interval, verdict and curve is derived from these."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subsetlab.arrays import Bools, Doubles, Ints


@dataclass(frozen=True, eq=False)
class Predictions:
    #: Each row's index in its table.
    rows: Ints
    actual: NDArray[Any]
    predicted: NDArray[Any]
    #: What the model returned, such as [row, class] probabilities, where that is kept.
    outputs: Doubles | None = None
    #: Where rows come in groups, the group is the independent unit.
    groups: Ints | None = None
    #: The number of rows from each fold, in order.
    fold_sizes: tuple[int, ...] = ()

    def take(self, kept: Bools) -> "Predictions":
        """Some rows of one fold."""
        arrays = (self.rows, self.actual, self.predicted, self.outputs, self.groups)
        fields: list[Any] = [None if each is None else each[kept] for each in arrays]
        return Predictions(*fields, fold_sizes=(int(kept.sum()),))  # type: ignore[misc]

    @classmethod
    def pooled(cls, parts: Sequence["Predictions"]) -> "Predictions":
        def joined(field: str) -> Any:
            arrays = [getattr(part, field) for part in parts]
            return None if arrays[0] is None else np.concatenate(arrays)

        fields = map(joined, ("rows", "actual", "predicted", "outputs", "groups"))
        return cls(*fields, fold_sizes=tuple(len(part.rows) for part in parts))  # type: ignore[misc]
