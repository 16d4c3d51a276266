"""What a method is: a generator of steps, with its declared settings."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from subsetlab.arrays import Bools, Doubles
from subsetlab.data.sample import Prepared, Sample
from subsetlab.evaluation.splitters.base import Splitter
from subsetlab.methods.report import Report
from subsetlab.parameters import Number, Parameter, Settings
from subsetlab.scoring.budget import Budget
from subsetlab.scoring.objective import Candidate, Objective
from subsetlab.tasks import TaskRunner

#: What the subset of a step is, in each phase of a search.
PHASES = {
    "search": "Best so far",
    "polish": "After polishing",
    "prune": "After dropping noise columns",
    "rank": "Leading so far",
    "grow": "After adding columns",
    "shrink": "After dropping columns",
    "sweep": "At one radius",
    "whales": "The best whale",
    "reduct": "The reduct",
    "choose": "Chosen",
    "confirm": "Confirmed by the folds",
}
_NO_TRACES: Mapping[str, float] = MappingProxyType({})


class Family(Enum):
    """The headings under which methods are listed."""

    AUTO = "Recommended"
    PAPER = "Published methods"
    SEARCH = "Other searches"
    FILTER = "Filters and rankings"


class Step(NamedTuple):
    """The state of a search after one iteration. Its arrays are never changed afterwards."""

    phase: str
    #: The subset that the method is looking at, which the plots show.
    current: Candidate
    #: What a stop here returns: the fittest subset seen, or since the method last settled on one by a test of its own.
    best: Candidate
    mean_fitness: float
    #: From 0 to 1 for each column: memory, pheromone or whatever guides the method.
    weights: Doubles
    #: The share of the search that is done.
    progress: float
    #: Measures of the method's own, by the name under which they are plotted.
    traces: Mapping[str, float] = _NO_TRACES


Steps = Iterator[Step]


class OwnRating(NamedTuple):
    """A subset as a method's own model rates it."""

    #: On rows that the model left out: accuracy, balanced accuracy where the target is balanced, or R².
    score: float
    #: The penalised criterion that the method maximises.
    fitness: float


@dataclass(frozen=True)
class Problem:
    """All that a method sees: training rows only, already screened."""

    data: Prepared
    objective: Objective
    settings: Settings
    generator: np.random.Generator
    splitter: Splitter
    #: Long work goes through this, in tasks of a few milliseconds.
    runner: TaskRunner
    report: Report
    #: The rows of the whole table. A method that goes by its size then acts alike in every fold.
    table_rows: int = 0
    #: False inside a fold, whose steps nobody sees.
    watched: bool = True

    @property
    def budget(self) -> Budget:
        return self.objective.budget

    def step(self, phase: str, mean_fitness: float, weights: Doubles, progress: float) -> Step:
        """A step that shows the fittest subset so far."""
        return Step(phase, self.objective.best, self.objective.best, mean_fitness, weights, progress)

    def plot_step(
        self, phase: str, mask: Bools, weights: Doubles, progress: float, traces: Mapping[str, float] = _NO_TRACES
    ) -> Steps:
        """A step that scores a subset only for the plots. Nothing is yielded if the budget is short."""
        if self.budget.has_room:
            yield self.rate(phase, mask, weights, progress)._replace(traces=traces)

    def rate(self, phase: str, mask: Bools, weights: Doubles, progress: float) -> Step:
        """A step on a subset whose score the method needs. The caller has made sure of one evaluation."""
        current = self.objective.rate_one(mask)
        return Step(phase, current, self.objective.best, current.fitness, weights, progress)

    def own_step(self, phase: str, mask: Bools, rating: OwnRating, weights: Doubles, progress: float) -> Step:
        """A step on a subset that the method rated itself. The caller has made sure of one evaluation.

        It shows the fittest subset so far, and has this one's fitness as its `mean_fitness`.
        """
        offered = self.objective.offer(mask, *rating)
        self.report.show_size(offered, self.objective.best)
        return self.step(phase, offered.fitness, weights, progress)

    def final_step(self, phase: str, mask: Bools, weights: Doubles) -> Step:
        """As `rate`, but this subset becomes the answer even if a fitter one has been seen."""
        self.objective.best = self.objective.rate_one(mask)
        return self.step(phase, self.objective.best.fitness, weights, 1.0)


@dataclass(frozen=True)
class Method:
    id: str
    name: str
    family: Family
    #: One plain sentence on when to pick it.
    summary: str
    #: What `Step.weights` means, as the heat map's title.
    weights_title: str
    search: Callable[[Problem], Steps]
    parameters: tuple[Parameter, ...] = ()
    #: Shared settings for which this method has another default.
    defaults: Mapping[str, Any] = field(default_factory=dict)
    presets: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    #: How many rows it gets unless told otherwise. None is as many as its scorer takes.
    usual_rows: int | None = None
    #: In place of that, where it depends on the table's number of rows and on the rows and columns to be searched.
    rows_for: Callable[[int, Sample], int] | None = None
    #: The kinds of target that it takes.
    targets: tuple[str, ...] = ("classes", "number")
    #: On a number, it then reads the quantile bands as classes, and the result says so.
    needs_classes: bool = False
    #: Scorers' settings that the method itself reads, whichever scorer is chosen.
    always_uses: tuple[str, ...] = ()
    #: Rates any subset, for a method that has a model of its own. It then gets no scorer, and yields `own_step`s.
    rate: Callable[[Problem, Bools], OwnRating] | None = None
    #: Whether a validated run drops the columns that no fold chose from the answer. This needs `rate`.
    confirmed_by_folds: bool = False


POPULATION = Number("population", "Population", 20, "How many subsets are tried in each iteration.", 1, 1000)
ITERATIONS = Number("iterations", "Iterations", 100, "How many rounds the search runs.", 1, 20_000, step=50)

#: Turns off what no paper has: class weights, a size penalty and screening.
PLAIN_ACCURACY = {"metric": "accuracy", "size_penalty": 0.0, "screen": 0}

#: The memory-search paper's protocol, under which it also ran the methods that it compares.
TRAINING_ACCURACY_PROTOCOL = {
    **PLAIN_ACCURACY,
    "scorer": "fuzzy",
    "inner_folds": 1,
    "rule_model": "clusters",
    "rule_weight": False,
    "search_rows": 0,
}
