"""Some rows to learn from, and other rows that test what was learned."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from subsetlab.arrays import Doubles, Ints
from subsetlab.data.sample import Prepared, Sample
from subsetlab.data.scaling import Scaling
from subsetlab.data.table import Table
from subsetlab.models.base import Model, ModelOptions
from subsetlab.parameters import Settings
from subsetlab.streams import Stream, stream
from subsetlab.targets.metrics import choose_metric, metrics_for
from subsetlab.targets.predictions import Predictions
from subsetlab.tasks import TaskRunner


@dataclass(frozen=True)
class TrainTestSplit:
    """Training rows, and test rows that were scaled as they were."""

    training: Prepared
    test: Prepared
    options: ModelOptions

    def select_columns(self, columns: Ints) -> "TrainTestSplit":
        return replace(self, training=self.training.select_columns(columns), test=self.test.select_columns(columns))

    def fit_predict(self, model: type[Model]) -> Doubles:
        training = self.training.subsample(model.max_rows, self.options.generator)
        return model(training, self.options).predict(self.test)


@dataclass(eq=False)
class Fold:
    number: int
    training: Sample
    held_out: Sample
    #: The table that `held_out` is a view of.
    table: Table
    settings: Settings
    #: False if the search is repeated here only to see how stable it is.
    scored: bool = True
    #: What the user should know about the held-out rows.
    notices: tuple[str, ...] = ()
    #: The columns that were chosen on the training rows, once that is known.
    selected: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    #: The key in `MODELS` of the member that has most weight in this fold's headline model.
    leading_model: str = "forest"
    #: The share of the model fitting that is done.
    progress: float = 0.0

    @cached_property
    def test(self) -> Sample:
        """The held-out rows, or a sample of them."""
        return self.held_out.subsample(self.settings["judge_rows"], stream(self.settings, Stream.FOLDS, self.number))

    @property
    def selected_names(self) -> tuple[str, ...]:
        return tuple(self.table.names[index] for index in self.held_out.columns[self.selected])

    def split(self, runner: TaskRunner, columns: Ints | None = None, neighbours: int = 5) -> TrainTestSplit:
        """The training and test rows, in these columns or all, ready for a model."""
        training, test = self.training, self.test
        if columns is not None:
            training, test = training.select_columns(columns), test.select_columns(columns)
        generator = stream(self.settings, Stream.MODEL, self.number)
        training = training.weighted_for(choose_metric(self.settings["metric"], training.target))
        training = training.subsample(self.settings["judge_rows"], generator)
        scaling = Scaling(training)
        return TrainTestSplit(scaling.apply(training), scaling.apply(test), ModelOptions(generator, runner, neighbours))

    def predict(
        self, model: type[Model], runner: TaskRunner, columns: Ints | None = None, neighbours: int = 5
    ) -> Predictions:
        return from_outputs(self.test, self.split(runner, columns, neighbours).fit_predict(model), keep=True)


def from_outputs(test: Sample, outputs: Doubles, keep: bool = False) -> Predictions:
    """The outputs themselves are kept only on request, or for a metric that reads them."""
    target = test.supervised
    kept = outputs if keep or any(metric.reads_outputs for metric in metrics_for(target)) else None
    return Predictions(test.rows, target.values, target.decide(outputs), kept, test.groups, (len(test.rows),))


def from_guess(test: Sample, training: Sample | Prepared) -> Predictions:
    prior = training.supervised.prior
    return from_outputs(test, np.broadcast_to(prior, (len(test.rows), *prior.shape)))
