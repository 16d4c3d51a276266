"""Further held-out figures: other sizes, each column left out, and other models. Each fold uses its own subset."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from subsetlab.arrays import Ints
from subsetlab.data.sample import Sample
from subsetlab.data.scaling import Scaling
from subsetlab.evaluation.evaluate import evaluate
from subsetlab.evaluation.fold import Fold, from_guess, from_outputs
from subsetlab.evaluation.held_out import HeldOut
from subsetlab.evaluation.importance import rank_columns
from subsetlab.models import MODELS
from subsetlab.models.trees import QUICK_TREES
from subsetlab.streams import Stream, stream
from subsetlab.targets.metrics.base import Metric
from subsetlab.targets.predictions import Predictions
from subsetlab.tasks import TaskRunner

# Dozens of models are fitted in each fold, so on larger tables they get fewer rows than the headline model.
TRAINING_ROWS, TEST_ROWS = 2000, 1000
MAX_DROPPED = 30
_SIZES = 9


class SizeScore(NamedTuple):
    """With each fold's `size` best columns. `low` and `high` are the 95% interval."""

    size: int
    score: float
    low: float
    high: float


class ModelScore(NamedTuple):
    """The scores are by metric."""

    model: str
    subset: Mapping[str, float]
    all_features: Mapping[str, float]


@dataclass(frozen=True)
class Evidence:
    """The curve and the losses are held out, and in the metric that the run aimed for."""

    #: The answer's columns, the most important first, and then the most promising others.
    ranking: tuple[str, ...]
    curve: tuple[SizeScore, ...]
    #: Drop-column importance: how far the score falls without a column, in the folds that chose it.
    losses: Mapping[str, float]
    #: Half the width of each loss's 95% interval.
    loss_margins: Mapping[str, float]
    models: tuple[ModelScore, ...]
    #: Whether all but the headline model's figures come from samples of the rows.
    sampled: bool


def curve_sizes(size: int, width: int) -> list[int]:
    largest = min(max(2 * size, size + 6), width)
    near = (each for each in (size - 1, size, size + 1) if 1 <= each <= width)
    return sorted({*np.geomspace(1, largest, _SIZES).round().astype(int).tolist(), *near})


def examine_fold(sizes: list[int], models: list[str], fold: Fold, runner: TaskRunner) -> dict[Any, Predictions]:
    split = fold.split(runner)
    generator = split.options.generator
    training = split.training.subsample(TRAINING_ROWS, generator)
    # Its own stream: how many numbers this draws depends on the test rows.
    tested = split.test.target.sample(TEST_ROWS, generator.spawn(1)[0])
    split, test = replace(split, training=training, test=split.test.take(tested)), fold.test.take(tested)

    order = rank_columns(training, fold.selected, sizes[-1], QUICK_TREES, generator, runner)
    # The whole blend would take too long.
    ranked = split.select_columns(order)
    refit = MODELS[fold.leading_model].refitter(ranked.training, ranked.test, ranked.options)
    known = {b"": from_guess(test, training)}

    def predict(columns: Ints) -> Predictions:
        if (key := columns.tobytes()) not in known:
            known[key] = from_outputs(test, refit(columns))
        return known[key]

    predictions: dict[Any, Predictions] = {("size", size): predict(np.arange(size)) for size in sizes}
    fold.progress, own = 0.65, np.arange(len(fold.selected))
    for rank, column in enumerate(order[: min(len(own), MAX_DROPPED)].tolist()):
        predictions["with", column], predictions["without", column] = predict(own), predict(np.delete(own, rank))
    fold.progress = 0.8
    for model in models:
        for name, rows in (("subset", split.select_columns(fold.selected)), ("all", split)):
            predictions[name, model] = from_outputs(test, rows.fit_predict(MODELS[model]))
    fold.progress = 1.0
    return predictions


def gather_evidence(
    sample: Sample, names: Sequence[str], selected: Ints, folds: list[Fold], held_out: HeldOut, metric: Metric,
    runner: TaskRunner,
) -> Evidence:  # fmt: skip
    """`selected` is the answer, which was found on `sample`. Its columns have these `names`."""
    sizes = curve_sizes(len(selected), len(names))
    models = [
        key
        for key, model in MODELS.items()
        if key not in (held_out.model, "blend") and sample.target.kind in model.targets
    ]
    evaluation = evaluate(partial(examine_fold, sizes, models), folds, runner)

    def scores(predictions: Predictions) -> dict[str, float]:
        return {each.id: each.score(predictions) for each in held_out.metrics}

    by_size = {size: evaluation["size", size] for size in sizes}
    dropped = sorted({column for fold in evaluation.by_fold for name, column in fold if name == "without"})
    losses = {names[each]: metric.difference(evaluation["with", each], evaluation["without", each]) for each in dropped}
    others = (ModelScore(each, scores(evaluation["subset", each]), scores(evaluation["all", each])) for each in models)
    headline = ModelScore(
        held_out.model,
        {key: each.subset for key, each in held_out.scores.items()},
        {key: each.all_features for key, each in held_out.scores.items()},
    )
    generator = stream(folds[0].settings, Stream.MODEL)
    sample = sample.subsample(TRAINING_ROWS, generator)
    ranking = rank_columns(Scaling(sample).apply(sample), selected, sizes[-1], QUICK_TREES, generator, runner)
    return Evidence(
        ranking=tuple(names[index] for index in ranking),
        curve=tuple(SizeScore(size, metric.score(each), *metric.interval(each)) for size, each in by_size.items()),
        losses={name: loss for name, (loss, _) in losses.items()},
        loss_margins={name: margin for name, (_, margin) in losses.items()},
        models=(*others, headline),
        sampled=any(fold.training.row_count > TRAINING_ROWS or fold.test.row_count > TEST_ROWS for fold in folds),
    )
