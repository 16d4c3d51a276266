"""The measures of a cell, and their means and standard deviations over the repeats."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.evaluation.rank_tests import DIGITS
from subsetlab.experiments.cell import OWN_SCORE, Outcome
from subsetlab.experiments.design import PROTOCOL, TRAINING
from subsetlab.experiments.results import DatasetInfo, Results
from subsetlab.models import MODELS
from subsetlab.targets.metrics import METRICS
from subsetlab.targets.metrics.base import Metric

Figures = TypeVar("Figures", float, Doubles)


@dataclass(frozen=True)
class Measure:
    #: Its column in results.csv.
    key: str
    title: str
    #: From an outcome and the number of columns that its data set has.
    read: Callable[[Outcome, int], float]
    more_is_better: bool
    #: "%" stands for a share, which is shown times 100.
    unit: str = ""
    #: For a score, its metric. Only some data sets may have it.
    metric: Metric | None = None
    #: Whether it is the plain metric of a kind of target, whose tests are reported.
    is_plain: bool = False

    def covers(self, dataset: DatasetInfo) -> bool:
        return self.metric is None or self.metric.key in dataset.metrics

    @property
    def in_target_units(self) -> bool:
        """Such values cannot be averaged over data sets."""
        return self.metric is not None and self.metric.in_target_units

    @property
    def heading(self) -> str:
        return f"{self.title}, {self.unit}" if self.unit else self.title

    def decimals(self, largest: float) -> int:
        if self.unit == "s" or self.in_target_units:  # three digits
            return int(np.clip(2 - np.floor(np.log10(max(largest, 1e-12))), 0, 4 if self.unit else 12))
        return 3 if self.metric and not self.unit else 1

    def shown(self, value: Figures) -> Figures:
        return 100 * value if self.unit == "%" else value

    def spell(self, mean: float, spread: float = np.nan) -> str:
        numbers = [f"{self.shown(each):,.{self.decimals(mean)}f}" for each in (mean, spread) if not np.isnan(each)]
        return " ± ".join(numbers)


SIZE = Measure("size", "Columns kept", lambda outcome, _: outcome.mean("size"), False)
REDUCTION = Measure("reduction", "Reduction", lambda outcome, width: 1 - outcome.mean("size") / width, True, "%")
SECONDS = Measure("seconds", "Time of a search", lambda outcome, _: outcome.mean("seconds"), False, "s")
EVALUATIONS = Measure("evaluations", "Evaluations", lambda outcome, _: outcome.mean("evaluations"), False)


def measures_of(results: Results) -> list[Measure]:
    """The headline score comes first: accuracy, or R² if every target is a number."""
    protocol, first = results.experiment.protocol, results.models[0]
    plain = {info.metrics[0] for info in results.datasets}

    def scored(metric: Metric, model: str, title: str) -> Measure:
        def read(outcome: Outcome, _: int) -> float:
            return outcome.scores.get(metric.key, {}).get(model, np.nan)

        key, unit = metric.key if model == first else f"{metric.key}_{model}", "%" if metric.is_share else ""
        return Measure(key, title, read, metric.higher_is_better, unit, metric, metric.key in plain)

    if protocol == TRAINING:
        scores = [
            scored(metric, OWN_SCORE, f"Training {metric.name} (optimistic)")
            for metric in METRICS.values()
            if metric.key in plain
        ]
    else:
        scores = [
            scored(metric, model, f"{MODELS[model].name} {metric.name}, {PROTOCOL.options[protocol].lower()}")
            for metric in METRICS.values()
            if any(metric.key in info.metrics for info in results.datasets)
            for model in results.models
        ]
    return [*scores, SIZE, REDUCTION, SECONDS, EVALUATIONS]


@dataclass(frozen=True, eq=False)
class Summary:
    """[data set, variant] figures. A mean is NaN with no finished repeat, and a spread with fewer than two."""

    measure: Measure
    means: Doubles
    spreads: Doubles
    #: The variants that have finished a data set, and the data sets that all of those have finished, copies aside.
    #: Only these are averaged and tested, so that no method gains from the sets on which it failed.
    variants: Ints
    datasets: Ints

    @classmethod
    def of(cls, results: Results, measure: Measure) -> "Summary":
        values = np.full((len(results.datasets), len(results.variants), results.experiment.repeats), np.nan)
        for cell, outcome in results.outcomes.items():
            values[cell] = measure.read(outcome, results.datasets[cell.dataset].columns)
        return cls.of_values(results, measure, values)

    @classmethod
    def of_values(cls, results: Results, measure: Measure, values: Doubles) -> "Summary":
        """From [data set, variant, repeat] values, NaN where a cell has not finished."""
        counts = (~np.isnan(values)).sum(axis=2)
        means = np.nansum(values, axis=2) / np.where(counts > 0, counts, np.nan)
        squares = np.nansum((values - means[..., None]) ** 2, axis=2)
        whole = counts == values.shape[2]
        variants = np.flatnonzero(whole.any(axis=0))
        datasets = np.flatnonzero(whole[:, variants].all(axis=1) & (len(variants) > 0))
        datasets = np.setdiff1d(datasets, list(results.copies))
        return cls(measure, means, np.sqrt(squares / np.where(counts > 1, counts - 1, np.nan)), variants, datasets)

    @property
    def scores(self) -> Doubles:
        """What the tests take: the finished part, signed so that more is better.

        Values in a target's units are relative to their data set's mean, or the largest units would outweigh the rest.
        """
        scores = self.means[np.ix_(self.datasets, self.variants)]
        if self.measure.in_target_units and scores.size:
            usual = scores.mean(axis=1, keepdims=True)
            scores = scores / np.where(usual > 0, usual, 1)
        return scores * (1 if self.measure.more_is_better else -1)

    @property
    def has_mean(self) -> bool:
        return len(self.datasets) == 1 or (len(self.datasets) > 1 and not self.measure.in_target_units)

    @property
    def overall(self) -> Doubles:
        """Each variant's mean over `datasets`."""
        overall = np.full(self.means.shape[1], np.nan)
        if self.has_mean:
            overall[self.variants] = self.means[np.ix_(self.datasets, self.variants)].mean(axis=0)
        return overall


def best_of(row: Doubles, more_is_better: bool) -> Bools:
    """Marks every value that equals the best, unless all values are equal."""
    signed = row.round(DIGITS) * (1 if more_is_better else -1)
    return signed == np.nanmax(signed) if len(np.unique(signed[~np.isnan(row)])) > 1 else np.zeros(len(row), bool)
