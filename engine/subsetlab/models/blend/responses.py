"""A target as the responses that the members of a blend learn."""

from typing import NamedTuple

import numpy as np

from subsetlab.arrays import Doubles, Ints
from subsetlab.models.blend.losses import LOGISTIC, POISSON, SQUARED
from subsetlab.targets.classes import Classes
from subsetlab.targets.quantity import Quantity

# A number that is never negative gets a log link if its deviation is at least this share of its mean.
_LEAST_VARIATION = 0.1


class Response(NamedTuple):
    loss: int
    #: [output, row]
    values: Doubles
    #: [output, class]: what each output adds to each class's logit. For a number, [[1]].
    loadings: Doubles


def class_responses(target: Classes, present: Ints) -> list[Response]:
    """Each class against the others. Grades are also learned as a number, which tilts the logits of adjacent ones."""
    loadings = np.eye(len(present))[1 if len(present) == 2 else 0 :]
    responses = [Response(LOGISTIC, 1.0 * (target.values == present[-len(loadings) :, None]), loadings)]
    if target.ordered and len(present) > 2:
        mean, deviation = target.values.mean(), target.values.std()
        grades = (target.values[None] - mean) / deviation
        responses.append(Response(SQUARED, grades, 2 * (present[None] - mean) / deviation))
    return responses


def number_response(target: Quantity) -> tuple[Response, float, float]:
    """Also the origin and the unit of the response, in the target's units.

    Prices and counts mostly change by factors. The Poisson loss fits that, allows zeros, and unlike a model of the
    logarithm it predicts the mean.
    """
    values, span = target.winsorised, float(np.ptp(target.winsorised))
    mean, deviation = float(values.mean()), span * float((values / span).std())
    if values.min() >= 0 and deviation >= _LEAST_VARIATION * mean:
        return Response(POISSON, values[None] / mean, np.ones((1, 1))), 0.0, mean
    return Response(SQUARED, (values[None] - mean) / deviation, np.ones((1, 1))), mean, deviation
