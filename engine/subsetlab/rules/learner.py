"""Fitting the fuzzy classifier on a chosen subset, and the settings that shape it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from subsetlab.arrays import Ints
from subsetlab.control import Control
from subsetlab.data.dataset import Dataset
from subsetlab.data.sample import Prepared, Sample, Scaling
from subsetlab.errors import InputError
from subsetlab.parameters import Number, Parameter, Settings, Switch
from subsetlab.phrases import suggestion
from subsetlab.rules.clusters import find_clusters
from subsetlab.rules.model import CategoryTerm, NumberColumn, NumberTerm, Rule, RuleSet
from subsetlab.rules.terms import NEVER, Terms, fuzzy_terms

_CLUSTERS = Number("clusters", "Rules a class", 1, "How many fuzzy clusters, and so rules, describe each class.", 1, 20)
PARAMETERS = (
    _CLUSTERS,
    Parameter(
        "class_clusters", "Except for", "", "Another number of rules for some classes, such as: yes=3, no=1",
        advanced=True,
    ),
    Switch(
        "rule_weight", "Weigh rules", True,
        "Give a narrow rule more weight than a wide one. Without it, the most spread-out class wins too often.",
    ),
)  # fmt: skip


@dataclass(frozen=True)
class FuzzyLearner:
    per_class: Ints
    weighted: bool

    @classmethod
    def from_settings(cls, settings: Settings, classes: Sequence[str]) -> "FuzzyLearner":
        per_class = [settings["clusters"]] * len(classes)
        for entry in filter(str.strip, settings["class_clusters"].split(",")):
            label, equals, count = (part.strip() for part in entry.rpartition("="))
            if not equals:
                raise InputError(f"The setting 'class_clusters' takes CLASS=NUMBER pairs, not '{entry.strip()}'.")
            if label not in classes:
                raise InputError(f"The setting 'class_clusters' names no class '{label}'. {suggestion(label, classes)}")
            per_class[classes.index(label)] = replace(_CLUSTERS, key="class_clusters").parse(count)
        return cls(np.array(per_class, np.int64), settings["rule_weight"])

    def fit_terms(self, data: Prepared, rows: Ints, generator: np.random.Generator, control: Control) -> Terms:
        return fuzzy_terms(data, find_clusters(data, rows, self.per_class, generator, control), self.weighted)

    def fit_rules(
        self, dataset: Dataset, training: Sample, generator: np.random.Generator, control: Control
    ) -> RuleSet:
        """Rules on all of `training`'s columns. `dataset` only lends its names."""
        scaling = Scaling(training)
        data = scaling.apply(training)
        terms = self.fit_terms(data, np.arange(len(training.rows)), generator, control)
        table, offsets = dataset.table, data.offsets

        def term(column: int, rule: int) -> NumberTerm | CategoryTerm:
            place = int(training.columns[column])
            if place in table.categories:
                names = [table.categories[place][code] for code in scaling.seen_categories(column)]
                shares = np.exp(terms.category_logs[offsets[column] : offsets[column + 1], rule])
                return CategoryTerm(table.names[place], dict(zip(names, shares.tolist(), strict=True)))
            return NumberTerm(
                table.names[place],
                centre=float(scaling.means[column] + scaling.deviations[column] * terms.centres[column, rule]),
                width=float(scaling.deviations[column] * terms.widths[column, rule]),
                weight=float(np.exp(terms.log_weights[column, rule])),
            )

        rules = tuple(
            Rule(dataset.classes[label], tuple(term(column, rule) for column in range(len(training.columns))))
            for rule, label in enumerate(np.repeat(np.arange(len(self.per_class)), self.per_class))
            if terms.log_priors[rule] > NEVER
        )
        numbers = {}
        for place, mean, deviation in zip(training.columns.tolist(), scaling.means, scaling.deviations, strict=True):
            if place not in table.categories:
                values, name = table.values[place, training.rows], table.names[place]
                low, high = np.nanmin(values, initial=mean), np.nanmax(values, initial=mean)
                two_valued = bool(low < high and not ((low < values) & (values < high)).any())
                numbers[name] = NumberColumn(name, float(low), float(high), float(mean), float(deviation), two_valued)
        return RuleSet(dataset.target, dataset.classes, rules, numbers)


def add_evidence(rules: RuleSet, dataset: Dataset, sample: Sample) -> RuleSet:
    """Note on each rule how many of these rows it decides, and how often rightly."""
    predicted, deciders = rules.decide(dataset.table, sample.rows)
    decided = np.bincount(deciders, minlength=len(rules.rules)).tolist()
    correct = np.bincount(deciders[predicted == sample.labels], minlength=len(rules.rules)).tolist()
    return replace(
        rules,
        rules=tuple(
            replace(rule, covers=count / len(sample.rows), right=hits / count if count else None)
            for rule, count, hits in zip(rules.rules, decided, correct, strict=True)
        ),
    )
