"""The terms of the fuzzy classifier, and of naive Bayes, which has the same shape."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from subsetlab.arrays import Doubles, Ints
from subsetlab.data.sample import Prepared
from subsetlab.kernels.columns import describe_groups
from subsetlab.rules.clusters.cmeans import Clusters

#: No term is narrower than this share of its column's deviation.
NARROWEST = 0.1
#: The log firing of a rule with no rows. Finite, so that differences of two stay numbers.
LOG_ZERO = -1e30


class GroupStatistics(NamedTuple):
    """Arrays are [column, group], except `counts`, which is [category, group]."""

    sizes: Doubles
    centres: Doubles
    deviations: Doubles
    counts: Doubles

    @classmethod
    def of(cls, data: Prepared, clusters: Clusters) -> "GroupStatistics":
        groups, offsets = len(clusters.starts) - 1, data.offsets
        sizes, centres, deviations = np.empty((3, len(data.levels), groups))
        found = cls(sizes, centres, deviations, np.zeros((offsets[-1], groups)))
        describe_groups(data.values, offsets, *clusters, *found)
        return found


@dataclass(frozen=True)
class Terms:
    """On a z-score, a rule's term has the log `log_weight - ((z - centre) / width)²`. Arrays are [column, rule]."""

    centres: Doubles
    widths: Doubles
    log_weights: Doubles
    #: [category, rule]
    category_logs: Doubles
    #: One for each rule.
    log_priors: Doubles


def fuzzy_terms(data: Prepared, clusters: Clusters, weighted: bool, smoothing: float = 0.1) -> Terms:
    found = GroupStatistics.of(data, clusters)
    # With √2, a term has the shape of the cluster's normal density, and the weight supplies that density's height.
    widths = np.maximum(np.sqrt(2) * found.deviations, NARROWEST)
    totals = np.repeat(found.sizes + smoothing * data.levels[:, None], data.levels, axis=0)
    return Terms(
        centres=found.centres,
        widths=widths,
        log_weights=-np.log(widths) if weighted else np.zeros_like(widths),
        category_logs=np.log((found.counts + smoothing) / totals),
        log_priors=np.where(np.diff(clusters.starts) > 0, 0.0, LOG_ZERO),
    )


def bayes_terms(data: Prepared, rows: Ints) -> Terms:
    """Gaussian naive Bayes, with Laplace smoothing for categories."""
    classes = Clusters.of_classes(data, rows)
    terms = fuzzy_terms(data, classes, weighted=True, smoothing=1.0)
    if data.target.balanced:
        return terms
    return replace(terms, log_priors=terms.log_priors + np.log(np.maximum(np.diff(classes.starts), 1) / len(rows)))
