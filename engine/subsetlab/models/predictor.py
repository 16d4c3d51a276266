"""The headline model, with all that it needs to read a table: plain data, in the user's column names."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from subsetlab.arrays import Doubles, Ints
from subsetlab.data.table import Table
from subsetlab.kernels.columns import Z_LIMIT
from subsetlab.models.blend.fitted import KINDS, FittedBlend
from subsetlab.models.blend.stacking import fit_temperature
from subsetlab.targets.predictions import Predictions
from subsetlab.tasks import TaskRunner


class Input(NamedTuple):
    """A column, and how it was prepared in training: as a z-score, or as an index among the known categories."""

    name: str
    mean: float = 0.0
    deviation: float = 1.0
    #: The z-scores at which values are clipped.
    low: float = -Z_LIMIT
    high: float = Z_LIMIT
    categories: tuple[str, ...] | None = None

    def read(self, table: Table, rows: Ints) -> Doubles:
        if self.categories is not None:
            return table.look_up(self.name, rows, {category: code for code, category in enumerate(self.categories)})
        with np.errstate(over="ignore"):
            return ((table.values[table.find(self.name), rows] - self.mean) / self.deviation).clip(self.low, self.high)


@dataclass(frozen=True, eq=False)
class Predictor:
    """A table that is given to it has its columns, as numbers or categories: see `data.matching`."""

    target: str
    #: Empty for a number.
    classes: tuple[str, ...]
    columns: tuple[Input, ...]
    blend: FittedBlend
    #: The class with the largest probability times its weight is predicted. Balanced weights favour rare classes.
    class_weights: tuple[float, ...]
    #: The cells, such as -999, that the user called blanks in the training file. They are blanks in any other too.
    missing: tuple[str, ...] = ()

    @property
    def inputs(self) -> dict[str, tuple[str, ...] | None]:
        """Each column's known categories; None for numbers."""
        return {each.name: each.categories for each in self.columns}

    @property
    def weights(self) -> Mapping[str, float]:
        """The share of each kind of member, the largest first. Empty if none was of any use."""
        return self.blend.weights

    @property
    def name(self) -> str:
        """For a sentence, without an article."""
        *others, last = [KINDS[kind] for kind in self.weights] or ["constant guess"]
        return f"blend of {', '.join(others)} and {last}" if others else last

    def outputs(self, table: Table, rows: Ints, runner: TaskRunner | None = None) -> Doubles:
        """Calibrated [row, class] probabilities, or each row's number."""
        values = np.zeros((len(self.columns), len(rows)), np.float32)
        for column in self.blend.columns:
            values[column] = self.columns[column].read(table, rows)
        return self.blend.outputs(values, runner or TaskRunner())

    def decide(self, outputs: Doubles) -> NDArray[Any]:
        """Each row's index among the classes, or its number."""
        return (outputs * self.class_weights).argmax(axis=1) if self.classes else outputs

    def recalibrated(self, held_out: Predictions) -> Self:
        """Columns that were chosen on the training rows look better there than they are, so the inner folds leave the
        probabilities too sure. Temperature scaling on the outer folds mends that, and changes no predicted class."""
        if not self.classes or held_out.outputs is None:
            return self
        neutral = -np.log(self.class_weights)
        factor, blend = fit_temperature(held_out.outputs, neutral, held_out.actual), self.blend
        members = tuple(replace(each, loadings=factor * each.loadings) for each in blend.members)
        intercepts = neutral + factor * (blend.intercepts - neutral)
        return replace(self, blend=replace(blend, members=members, intercepts=intercepts))
