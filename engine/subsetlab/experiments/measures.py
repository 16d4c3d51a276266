"""The measures of a cell, and their means and standard deviations over the repeats."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from subsetlab.arrays import Bools, Doubles, Ints
from subsetlab.evaluation.rank_tests import DIGITS
from subsetlab.experiments.cell import OWN_SCORE, Outcome
from subsetlab.experiments.design import PROTOCOL, TRAINING
from subsetlab.experiments.results import Results
from subsetlab.models import MODELS
from subsetlab.targets.classes import Classes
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

    @property
    def heading(self) -> str:
        return f"{self.title}, {self.unit}" if self.unit else self.title

    def decimals(self, largest: float) -> int:
        return 1 if self.unit != "s" else int(np.clip(2 - np.floor(np.log10(max(largest, 1e-9))), 0, 4))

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
    """The headline accuracy comes first."""
    protocol, first = results.experiment.protocol, results.models[0]

    def scored(metric: Metric, model: str, title: str) -> Measure:
        key = metric.key if model == first else f"{metric.key}_{model}"
        return Measure(key, title, lambda outcome, _: outcome.scores.get(metric.key, {}).get(model, np.nan), True, "%")

    if protocol == TRAINING:
        scores = [scored(METRICS["accuracy"], OWN_SCORE, "Training accuracy (optimistic)")]
    else:
        scores = [
            scored(metric, model, f"{MODELS[model].name} {metric.name}, {PROTOCOL.options[protocol].lower()}")
            for metric in METRICS.values()
            if Classes.kind in metric.targets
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
        """What the tests take: the finished part, signed so that more is better."""
        return self.means[np.ix_(self.datasets, self.variants)] * (1 if self.measure.more_is_better else -1)

    @property
    def overall(self) -> Doubles:
        """Each variant's mean over `datasets`."""
        overall = np.full(self.means.shape[1], np.nan)
        if len(self.datasets):
            overall[self.variants] = self.means[np.ix_(self.datasets, self.variants)].mean(axis=0)
        return overall


def best_of(row: Doubles, more_is_better: bool) -> Bools:
    """Marks every value that equals the best, unless all values are equal."""
    signed = row.round(DIGITS) * (1 if more_is_better else -1)
    return signed == np.nanmax(signed) if len(np.unique(signed[~np.isnan(row)])) > 1 else np.zeros(len(row), bool)
