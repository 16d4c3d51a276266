"""The registry of rule learners. A new kind of rules is a `RuleSet`, a function that learns it, and a line here."""

from collections.abc import Callable
from typing import NamedTuple

from numpy.random import Generator

from subsetlab.data.dataset import Dataset
from subsetlab.data.sample import Sample
from subsetlab.parameters import Choice, Parameter, Settings
from subsetlab.rules.clusters import learner as clusters
from subsetlab.rules.linguistic import learner as linguistic
from subsetlab.rules.model import RuleSet
from subsetlab.rules.sugeno import learner as sugeno
from subsetlab.targets.base import Target
from subsetlab.tasks import CancellationToken


class RuleLearner(NamedTuple):
    name: str
    parameters: tuple[Parameter, ...]
    #: Learns from the sample alone: the data set only lends its names. The flag asks for the model path too.
    learn: Callable[[Dataset, Sample, Settings, Generator, CancellationToken, bool], RuleSet]
    #: How many columns it can take with a number of rows, if there is a limit.
    column_limit: Callable[[int], int] | None = None


RULE_LEARNERS = {
    "linguistic": RuleLearner("Short rules in words", linguistic.PARAMETERS, linguistic.learn, linguistic.column_limit),
    "clusters": RuleLearner("Fuzzy clusters", clusters.PARAMETERS, clusters.learn),
}
#: A number has no classes to cluster, so it gets these rules whatever the setting says.
_FOR_A_NUMBER = RuleLearner("Short rules in words", linguistic.PARAMETERS, sugeno.learn, linguistic.column_limit)
RULE_PARAMETERS = (
    Choice(
        "rule_model", "Kind of rules", "linguistic",
        "Linguistic rules are short and in words. The cluster model, from the memory-search paper, has one rule for "
        "each cluster of a class, which mentions every chosen column.",
        {key: learner.name for key, learner in RULE_LEARNERS.items()},
    ),
    *(parameter for learner in RULE_LEARNERS.values() for parameter in learner.parameters),
)  # fmt: skip


def choose_learner(settings: Settings, target: Target) -> RuleLearner:
    return _FOR_A_NUMBER if target.kind == "number" else RULE_LEARNERS[settings["rule_model"]]


def rule_notices(settings: Settings, target: Target) -> list[str]:
    if target.kind == "number" and settings["rule_model"] == "clusters":
        return ["Cluster rules describe classes, so this number has short rules in words instead."]
    return []
