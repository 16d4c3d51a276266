"""Fitting the headline model: for the answer, and inside each fold for its held-out score."""

from dataclasses import replace

from subsetlab.data.dataset import Dataset
from subsetlab.data.sample import Sample
from subsetlab.data.scaling import Scaling
from subsetlab.data.table import Table
from subsetlab.evaluation.fold import from_outputs
from subsetlab.models.base import ModelOptions
from subsetlab.models.blend.fitted import KINDS
from subsetlab.models.blend.fitting import BlendFitter
from subsetlab.models.predictor import Input, Predictor
from subsetlab.parameters import Choice, Number, Settings
from subsetlab.streams import Stream, stream
from subsetlab.targets.predictions import Predictions
from subsetlab.tasks import TaskRunner

PARAMETERS = (
    Choice(
        "model", "Model", "auto",
        "The model that gives the held-out score, and that model.json holds. Automatic blends the three, by weights "
        "that are chosen inside the training rows.",
        {"auto": "Automatic"} | {key: name.capitalize() for key, name in KINDS.items()},
    ),
    Number(
        "model_rows", "Rows for the model", None,
        "The model learns from a stratified sample of this size, which is quicker and less accurate.",
        10, 10**9, unset="all", advanced=True, step=1000,
    ),
)  # fmt: skip


def headline_model(settings: Settings) -> str:
    """Its key in `MODELS`."""
    return "blend" if settings["model"] == "auto" else str(settings["model"])


def fit_predictor(
    dataset: Dataset, sample: Sample, settings: Settings, runner: TaskRunner, fold: int | None = None
) -> Predictor:
    """On `sample`'s columns, from its rows alone: the data set only lends its names."""
    generator, table = stream(settings, Stream.MODEL, fold), dataset.table
    # Sampled in the table's own proportions, so that the probabilities are the table's.
    unweighted = replace(sample, target=replace(sample.target, balanced=False))
    training = unweighted.subsample(settings["model_rows"] or 0, generator)
    scaling, kinds = Scaling(training), tuple(KINDS) if settings["model"] == "auto" else (settings["model"],)

    def described(column: int, index: int) -> Input:
        if not training.is_nominal(column):
            learned = scaling.means[column], scaling.deviations[column], *scaling.limits[column]
            mean, deviation, low, high = map(float, learned)
            return Input(table.names[index], mean, deviation, low, high)
        categories = tuple(table.spell(index, value) for value in scaling.seen_categories(column).tolist())
        return Input(table.names[index], categories=categories)

    return Predictor(
        dataset.target,
        dataset.classes,
        tuple(described(*each) for each in enumerate(training.columns.tolist())),
        BlendFitter(scaling.apply(training), ModelOptions(generator, runner), kinds).fit(),
        tuple(sample.target.stratum_weights.tolist()) if dataset.classes else (),
        table.origin.options.missing,
    )


def predictions_of(predictor: Predictor, table: Table, test: Sample, runner: TaskRunner) -> Predictions:
    """By the very code that scores a new file."""
    outputs = predictor.outputs(table, test.rows, runner)
    return replace(from_outputs(test, outputs, keep=True), predicted=predictor.decide(outputs))
