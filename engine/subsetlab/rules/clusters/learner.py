"""Learning cluster rules: fuzzy c-means within each class, and a rule for each cluster."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.random import Generator

from subsetlab.arrays import Ints
from subsetlab.data.dataset import Dataset
from subsetlab.data.sample import Prepared, Sample
from subsetlab.data.scaling import Scaling
from subsetlab.errors import InputError
from subsetlab.parameters import Number, Parameter, Settings, Switch
from subsetlab.phrases import suggestion
from subsetlab.rules.classes import ClassRule
from subsetlab.rules.clusters.cmeans import find_clusters
from subsetlab.rules.clusters.conditions import CategoryTerm, NumberColumn, NumberTerm
from subsetlab.rules.clusters.model import ClusterRules
from subsetlab.rules.clusters.terms import LOG_ZERO, Terms, fuzzy_terms
from subsetlab.tasks import CancellationToken

_CLUSTERS = Number(
    "clusters", "Clusters a class", 1,
    "For the fuzzy scorer and the cluster model: how many fuzzy clusters, and so rules, describe each class.", 1, 20,
)  # fmt: skip
PARAMETERS = (
    _CLUSTERS,
    Parameter(
        "class_clusters", "Except for", "", "Another number of clusters for some classes, such as: yes=3, no=1",
        advanced=True,
    ),
    Switch(
        "rule_weight", "Weigh clusters", True,
        "Give a narrow cluster more weight than a wide one. Without it, the most spread-out class wins too often.",
    ),
)  # fmt: skip


@dataclass(frozen=True)
class ClusterLearner:
    per_class: Ints
    weighted: bool

    @classmethod
    def from_settings(cls, settings: Settings, classes: Sequence[str]) -> Self:
        per_class = [settings["clusters"]] * len(classes)
        for entry in filter(str.strip, settings["class_clusters"].split(",")):
            label, equals, count = (part.strip() for part in entry.rpartition("="))
            if not equals:
                raise InputError(f"The setting 'class_clusters' takes CLASS=NUMBER pairs, not '{entry.strip()}'.")
            if label not in classes:
                raise InputError(f"The setting 'class_clusters' names no class '{label}'. {suggestion(label, classes)}")
            per_class[classes.index(label)] = replace(_CLUSTERS, key="class_clusters").parse(count)
        return cls(np.array(per_class, np.int64), settings["rule_weight"])

    def fit_terms(self, data: Prepared, rows: Ints, generator: Generator, token: CancellationToken) -> Terms:
        return fuzzy_terms(data, find_clusters(data, rows, self.per_class, generator, token), self.weighted)


def learn(
    dataset: Dataset, training: Sample, settings: Settings, generator: Generator, token: CancellationToken, _: bool
) -> ClusterRules:
    learner, scaling = ClusterLearner.from_settings(settings, dataset.classes), Scaling(training)
    data = scaling.apply(training)
    terms = learner.fit_terms(data, np.arange(len(training.rows)), generator, token)
    table, offsets = dataset.table, data.offsets

    def term(column: int, rule: int) -> NumberTerm | CategoryTerm:
        index = int(training.columns[column])
        if training.is_nominal(column):
            names = [table.spell(index, value) for value in scaling.seen_categories(column).tolist()]
            shares = np.exp(terms.category_logs[offsets[column] : offsets[column + 1], rule])
            return CategoryTerm(table.names[index], dict(zip(names, shares.tolist(), strict=True)))
        return NumberTerm(
            table.names[index],
            centre=float(scaling.means[column] + scaling.deviations[column] * terms.centres[column, rule]),
            width=float(scaling.deviations[column] * terms.widths[column, rule]),
            weight=float(np.exp(terms.log_weights[column, rule])),
        )

    rules = tuple(
        ClassRule(
            dataset.classes[label], conditions=tuple(term(column, rule) for column in range(len(training.columns)))
        )
        for rule, label in enumerate(np.repeat(np.arange(len(learner.per_class)), learner.per_class))
        if terms.log_priors[rule] > LOG_ZERO
    )
    numbers = {}
    for column, index in enumerate(training.columns.tolist()):
        if not training.is_nominal(column):
            mean, deviation, name = scaling.means[column], scaling.deviations[column], table.names[index]
            values = table.values[index, training.rows].clip(*(mean + deviation * scaling.limits[column]))
            low, high = np.nanmin(values, initial=mean), np.nanmax(values, initial=mean)
            two_valued = bool(low < high and not ((low < values) & (values < high)).any())
            numbers[name] = NumberColumn(name, float(low), float(high), float(mean), float(deviation), two_valued)
    missing = table.origin.options.missing
    return ClusterRules(target=dataset.target, classes=dataset.classes, rules=rules, numbers=numbers, missing=missing)
