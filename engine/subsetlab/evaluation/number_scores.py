"""Held-out predictions of a number, band by band."""

from typing import NamedTuple

import numpy as np

from subsetlab.arrays import Bools
from subsetlab.targets.bins import bin_indices, quantile_cuts
from subsetlab.targets.predictions import Predictions
from subsetlab.targets.quantity import Quantity

_FEWEST_ROWS_A_BAND = 10


class PredictionBand(NamedTuple):
    """The rows whose predictions are above the band before, and at most `highest`."""

    highest: float
    rows: int
    mean_predicted: float
    mean_actual: float
    mean_absolute_error: float


def wild_rows(predictions: Predictions) -> Bools:
    """Judged among the held-out values themselves, since those are what a score sums over."""
    return Quantity.of(predictions.actual).wild


def prediction_bands(predictions: Predictions, most: int) -> list[PredictionBand]:
    """Quantile bands of the predicted value. Rows with a wild actual value are left out."""
    kept = ~wild_rows(predictions)
    actual, predicted = predictions.actual[kept], predictions.predicted[kept]
    count = min(most, len(actual) // _FEWEST_ROWS_A_BAND)
    bands = bin_indices(predicted, quantile_cuts(predicted, count) if count > 1 and np.ptp(predicted) else ())
    parts = ((predicted[bands == band], actual[bands == band]) for band in np.unique(bands))
    return [
        PredictionBand(float(said.max()), len(said), *(float(each.mean()) for each in (said, true, abs(true - said))))
        for said, true in parts
    ]
