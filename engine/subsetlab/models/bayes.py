"""Gaussian naive Bayes, with Laplace smoothing for categories.

For a number, the classes are its quantile bands, and the prediction is their means weighted by their probabilities.
"""

import numpy as np
from scipy.special import softmax

from subsetlab.arrays import Doubles
from subsetlab.data.sample import Prepared
from subsetlab.models.base import Model
from subsetlab.rules.clusters.terms import bayes_terms


class NaiveBayes(Model):
    name = "Naive Bayes"
    targets = ("classes", "number")

    def predict(self, data: Prepared) -> Doubles:
        training, probabilities = self.training, self._probabilities(data)
        if not training.predicts_number:
            return probabilities
        counts = np.bincount(training.labels, minlength=training.class_count)
        means = np.bincount(training.labels, training.quantity.winsorised, len(counts)) / np.maximum(counts, 1)
        return probabilities @ means

    def _probabilities(self, data: Prepared) -> Doubles:
        terms, numeric = bayes_terms(self.training, np.arange(self.training.row_count)), data.levels == 0
        values = data.values[numeric].astype(float)
        filled, values = ~np.isnan(values), np.nan_to_num(values)
        centres, precision = terms.centres[numeric], terms.widths[numeric] ** -2.0
        logs = terms.log_priors + filled.T @ (terms.log_weights[numeric] - precision * centres**2)
        logs += values.T @ (2 * precision * centres) - (values**2).T @ precision
        for codes, offset in zip(data.values[~numeric], data.offsets[:-1][~numeric], strict=True):
            logs[~np.isnan(codes)] += terms.category_logs[offset + codes[~np.isnan(codes)].astype(int)]
        return softmax(logs, axis=1)
