"""A target as the responses that the members of a blend learn."""

from typing import NamedTuple

import numpy as np

from subsetlab.arrays import Doubles, Ints
from subsetlab.models.blend.losses import LOGISTIC, POISSON, SQUARED
from subsetlab.targets.base import Target
from subsetlab.targets.classes import Classes
from subsetlab.targets.quantity import Quantity

# A number that is never negative gets a log link if its deviation is at least this share of its mean.
_LEAST_VARIATION = 0.1
# A predicted number may go this share of the training rows' range beyond it.
_EXTRAPOLATION = 0.1
# The logit of a class that no training row has.
_ABSENT = -30.0


class Response(NamedTuple):
    loss: int
    #: [output, row]
    values: Doubles
    #: [output, class]: what each output adds to each class's logit. For a number, [[1]].
    loadings: Doubles


class Responses(NamedTuple):
    #: None if the target is constant.
    main: Response | None
    #: Ordered classes as a number, which tilts the logits towards one end.
    grades: Response | None
    #: [response, row]: the values by which categories are encoded.
    encoded_for: Doubles
    #: What the blend's weights are fitted to: the main response, or each row's index among the classes with rows.
    stacked_on: Doubles | Ints
    #: From the blend's results on that scale to those for every class, or in the target's units.
    scale: Doubles
    origins: Doubles
    #: The range of a predicted number.
    limits: tuple[float, float] | None


def responses_of(target: Target) -> Responses:
    assert isinstance(target, Classes | Quantity)
    return _of_number(target) if isinstance(target, Quantity) else _of_classes(target)


def _of_classes(target: Classes) -> Responses:
    """Each class against the others."""
    has_rows = np.bincount(target.values, minlength=len(target.stratum_names)) > 0
    present = np.flatnonzero(has_rows)
    loadings = np.eye(len(present))[1 if len(present) == 2 else 0 :]
    main, grades = Response(LOGISTIC, 1.0 * (target.values == present[-len(loadings) :, None]), loadings), None
    if target.ordered and len(present) > 2:
        mean, deviation = target.values.mean(), target.values.std()
        grades = Response(SQUARED, (target.values[None] - mean) / deviation, 2 * (present[None] - mean) / deviation)
    labels, scale = (np.cumsum(has_rows) - 1)[target.values], np.eye(len(has_rows))[present]
    origins = np.where(has_rows, 0.0, _ABSENT)
    return Responses(main if len(present) > 1 else None, grades, main.values, labels, scale, origins, None)


def _of_number(target: Quantity) -> Responses:
    """Prices and counts mostly change by factors. The Poisson loss fits that, allows zeros, and unlike a model of the
    logarithm it predicts the mean."""
    values, one = target.winsorised, np.ones((1, 1))
    low, high, mean = float(values.min()), float(values.max()), float(values.mean())
    deviation = (high - low) * float((values / ((high - low) or 1)).std())
    factors = low >= 0 and deviation >= _LEAST_VARIATION * mean > 0
    origin, unit = (0.0, mean) if factors else (mean, deviation or 1.0)
    main, reach = (
        Response(POISSON if factors else SQUARED, (values[None] - origin) / unit, one),
        _EXTRAPOLATION * (high - low),
    )
    limits = max(low - reach, 0.0) if low >= 0 else low - reach, high + reach
    return Responses(
        main if low < high else None,
        None,
        target.standardised[None],
        main.values[0],
        unit * one,
        np.array([origin]),
        limits,
    )
