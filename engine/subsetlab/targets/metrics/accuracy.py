"""Accuracy."""

from subsetlab.arrays import Doubles
from subsetlab.targets.metrics.base import RowMean
from subsetlab.targets.predictions import Predictions


class Accuracy(RowMean):
    id = name = "accuracy"
    meaning = "is the share of rows that are predicted correctly"
    reads_outputs = False

    def row_scores(self, predictions: Predictions) -> Doubles:
        return (predictions.actual == predictions.predicted).astype(float)
