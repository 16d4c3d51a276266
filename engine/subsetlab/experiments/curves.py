"""Mean convergence curves and sweep curves."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from subsetlab.arrays import Doubles, Ints
from subsetlab.evaluation.rank_tests import DIGITS
from subsetlab.experiments.cell import SearchResult
from subsetlab.experiments.measures import Summary
from subsetlab.experiments.results import Results

_POINTS = 200


class MeanCurve(NamedTuple):
    title: str
    #: The first variant that it covers, which gives it its colour.
    variant: int
    x: Sequence[Any] | Ints
    means: Doubles
    spreads: Doubles


def _scores_at(search: SearchResult, spent: Ints) -> Doubles:
    """A search that has ended keeps its last score. Before its first step it has none."""
    return np.array([np.nan, *search.scores])[np.searchsorted(search.spent, spent, side="right")]


def _searches(results: Results, dataset: int, variant: int) -> list[SearchResult]:
    return [search for outcome in results.repeats(dataset, variant) for search in outcome.searches if search.scores]


def convergence(results: Results, dataset: int) -> list[MeanCurve]:
    """The search's own score against the evaluations spent, over all folds and repeats."""
    curves = []
    for index, variant in enumerate(results.variants):
        if searches := _searches(results, dataset, index):
            first, last = max(each.spent[0] for each in searches), max(each.evaluations for each in searches)
            # Denser at the start, where the score moves most.
            spent = np.unique((first + (last - first) * np.linspace(0, 1, _POINTS) ** 2).round().astype(np.int64))
            scores = np.array([_scores_at(search, spent) for search in searches])
            curves.append(MeanCurve(variant.title, index, spent, scores.mean(axis=0), scores.std(axis=0)))
    return curves


def at_first_peak(results: Results, final: Summary) -> Summary:
    """Each method's score at the moment when any method's mean curve first reaches the highest value of all."""
    values = np.full((*final.means.shape, results.experiment.repeats), np.nan)
    for dataset in final.datasets.tolist():
        searches = [_searches(results, dataset, variant) for variant in final.variants.tolist()]
        changes = np.unique([spent for each in searches for search in each for spent in search.spent])
        changes = np.unique(np.maximum(changes, max(search.spent[0] for each in searches for search in each)))
        scores = np.array([[_scores_at(search, changes) for search in each] for each in searches])
        peak = scores.mean(axis=1).round(DIGITS).max(axis=0).argmax()
        values[dataset, final.variants] = scores[:, :, peak]
    title = final.measure.title.replace(" (", " at the first peak (")
    measure = replace(final.measure, key=f"{final.measure.key}_at_peak", title=title)
    return Summary.of_values(results, measure, values)


def swept_settings(results: Results) -> list[str]:
    return list(dict.fromkeys(key for variant in results.variants for key in variant.swept))


def sweep(results: Results, summary: Summary, key: str, dataset: int | None = None) -> list[MeanCurve]:
    """A measure against one setting, averaged over the others that are swept. None averages over the data sets."""
    means = summary.overall if dataset is None else summary.means[dataset]
    spreads = np.zeros(len(means)) if dataset is None else np.nan_to_num(summary.spreads[dataset])
    series: dict[str, dict[Any, list[int]]] = defaultdict(lambda: defaultdict(list))
    for index, variant in enumerate(results.variants):
        if key in variant.swept and not np.isnan(means[index]):
            series[variant.series][variant.swept[key]].append(index)
    return [
        MeanCurve(
            title, min(map(min, points.values())), list(points),
            np.array([means[indices].mean() for indices in points.values()]),
            np.array([spreads[indices].mean() for indices in points.values()]),
        )
        for title, points in series.items()
    ]  # fmt: skip
