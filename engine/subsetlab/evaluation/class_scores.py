"""Held-out predictions, class by class."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from subsetlab.targets.predictions import Predictions

_MAX_POINTS = 200


class ClassScore(NamedTuple):
    """A rate is None where it would divide by zero."""

    label: str
    rows: int
    #: The true positive rate.
    recall: float | None
    precision: float | None
    false_positive_rate: float | None


@dataclass(frozen=True)
class Confusion:
    classes: tuple[str, ...]
    #: [true class][predicted class]
    counts: tuple[tuple[int, ...], ...]

    @classmethod
    def of(cls, classes: Sequence[str], predictions: Predictions) -> "Confusion":
        size, labels, predicted = len(classes), predictions.actual, predictions.predicted
        counts = np.bincount(labels * size + predicted, minlength=size * size).reshape(size, size)
        return cls(tuple(classes), tuple(map(tuple, counts.tolist())))

    @property
    def by_class(self) -> list[ClassScore]:
        counts = np.array(self.counts)
        totals = zip(
            *(each.tolist() for each in (counts.diagonal(), counts.sum(axis=1), counts.sum(axis=0))), strict=True
        )
        return [
            ClassScore(label, rows, _rate(hits, rows), _rate(hits, said), _rate(said - hits, int(counts.sum()) - rows))
            for label, (hits, rows, said) in zip(self.classes, totals, strict=True)
        ]


def _rate(count: int, total: int) -> float | None:
    return count / total if total else None


@dataclass(frozen=True)
class Roc:
    positive: str
    area: float
    false_positive_rates: tuple[float, ...]
    true_positive_rates: tuple[float, ...]

    @classmethod
    def of(cls, classes: Sequence[str], predictions: Predictions) -> "Roc | None":
        """For the rarer of two classes; None unless the rows hold exactly two."""
        counts = np.bincount(predictions.actual, minlength=len(classes))
        if len(classes) != 2 or counts.min() == 0 or predictions.outputs is None:
            return None
        from sklearn.metrics import auc, roc_curve  # slow to import

        positive = int(counts[1] <= counts[0])
        false, true, _ = roc_curve(
            predictions.actual == positive, predictions.outputs[:, positive], drop_intermediate=False
        )
        shown = np.linspace(0, len(true) - 1, min(len(true), _MAX_POINTS)).round().astype(int)
        return cls(
            classes[positive], float(auc(false, true)), tuple(false[shown].tolist()), tuple(true[shown].tolist())
        )
