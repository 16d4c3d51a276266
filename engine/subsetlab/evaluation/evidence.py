"""Further held-out figures: other sizes, each column left out, and other judges. Each fold uses its own subset."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from subsetlab.arrays import Ints
from subsetlab.data.dataset import Dataset
from subsetlab.data.sample import Prepared, Scaling
from subsetlab.evaluation.fold import Fold
from subsetlab.evaluation.predictions import Predictions
from subsetlab.evaluation.splitters.k_fold import sample_rows
from subsetlab.models.judges import JUDGES, TrainTestSplit
from subsetlab.models.trees import TREES as FULL_FOREST
from subsetlab.models.trees import Forest, forest_importance
from subsetlab.runs.plan import Plan, Stream, stream
from subsetlab.runs.result import Evidence, HeldOut, JudgeScore, SizeScore
from subsetlab.runs.search import Search
from subsetlab.runs.validation import pool
from subsetlab.scoring.screening import screen
from subsetlab.tasks import TaskRunner

# Dozens of models are fitted in each fold, so on larger tables they get fewer rows and trees than the headline judge.
TRAINING_ROWS, TEST_ROWS, TREES = 2000, 1000, 40
_FEW_ROWS = 200
MOST_DROPPED = 30
_SIZES = 9
_OTHER_JUDGES = [judge for judge in JUDGES if judge != "forest"]


@dataclass(frozen=True)
class FoldEvidence:
    """The test rows, and each model's predicted classes for them."""

    test: Prepared
    by_size: list[Ints]
    #: With the fold's subset, and without each of its columns, by place among the features.
    whole: Ints
    without: dict[int, Ints]
    #: On the subset, and on all columns.
    by_judge: dict[str, tuple[Ints, Ints]]


def curve_sizes(size: int, width: int) -> list[int]:
    largest = min(max(2 * size, size + 6), width)
    near = (each for each in (size - 1, size, size + 1) if 1 <= each <= width)
    return sorted({*np.geomspace(1, largest, _SIZES).round().astype(int).tolist(), *near})


def rank_columns(
    data: Prepared, selected: Ints, count: int, balanced: bool, generator: np.random.Generator, runner: TaskRunner
) -> Ints:
    """The selected columns by their importance together, then the most promising others, to `count` or more in all."""

    def by_importance(columns: Ints) -> Ints:
        importance = forest_importance(data.select_columns(columns), balanced, generator, runner, TREES)
        return columns[np.argsort(-importance, kind="stable")]

    taken = np.isin(np.arange(len(data.levels)), selected)
    if count <= len(selected):
        return by_importance(selected)
    wider = by_importance(screen(data, taken, 2 * (count - len(selected)), "forest", balanced, generator, runner))
    return np.concatenate([by_importance(selected), wider[~taken[wider]]])


def examine_fold(fold: Fold, sizes: list[int], runner: TaskRunner) -> FoldEvidence:
    trial, selected = _lighter(fold.trial(runner)), fold.search.selected
    order = rank_columns(trial.training, selected, sizes[-1], trial.balanced, trial.generator, runner)
    ranked = trial.select_columns(order)
    forest, seed = (
        Forest.of(ranked.training, trial.balanced, runner, ranked.test.values),
        trial.generator.integers(2**63),
    )
    known: dict[bytes, Ints] = {}
    trees = FULL_FOREST if len(trial.training.labels) <= _FEW_ROWS else TREES

    def predict(indices: Ints) -> Ints:
        if len(indices) == 0:
            return np.full(len(trial.test.labels), np.bincount(trial.training.labels).argmax())
        if (key := indices.tobytes()) not in known:  # one seed, so that two forests differ by their columns alone
            known[key] = (
                forest.select_columns(indices).pruned_votes(np.random.default_rng(seed), runner, trees).argmax(axis=1)
            )
        return known[key]

    by_size, own = [predict(np.arange(size)) for size in sizes], np.arange(len(selected))
    fold.judged = 0.65
    without = {int(order[index]): predict(np.delete(own, index)) for index in own[:MOST_DROPPED]}
    fold.judged = 0.8
    by_judge = {
        judge: (JUDGES[judge](trial.select_columns(selected)).argmax(axis=1), JUDGES[judge](trial).argmax(axis=1))
        for judge in _OTHER_JUDGES
    }
    fold.judged = 1.0
    return FoldEvidence(trial.test.select_columns(selected[:0]), by_size, predict(own), without, by_judge)


def _lighter(trial: TrainTestSplit) -> TrainTestSplit:
    training = sample_rows(trial.training.labels, TRAINING_ROWS, trial.generator, protect_rare=trial.balanced)
    # Its own stream: how many numbers this draws depends on the test rows.
    test = sample_rows(trial.test.labels, TEST_ROWS, trial.generator.spawn(1)[0])
    return replace(trial, training=trial.training.take(training), test=trial.test.take(test))


def gather_evidence(
    dataset: Dataset, plan: Plan, answer: Search, folds: list[Fold], held_out: HeldOut, runner: TaskRunner
) -> Evidence:
    sizes, balanced = curve_sizes(len(answer.selected), len(dataset.features)), answer.balanced
    examined = runner.map(lambda fold: examine_fold(fold, sizes, runner.serial()), folds)

    def pooled(predicted: list[Ints], sources: list[FoldEvidence] = examined) -> Predictions:
        return pool([each.test.labels for each in sources], predicted, [each.test.groups for each in sources])

    curve = []
    for index, size in enumerate(sizes):
        predictions = pooled([each.by_size[index] for each in examined])
        curve.append(SizeScore(size, predictions.score(balanced), *predictions.interval(balanced)))

    droppers = defaultdict(list)
    for each in examined:
        for column in each.without:
            droppers[column].append(each)
    losses, margins = {}, {}
    for column, sources in sorted(droppers.items()):
        whole = pooled([each.whole for each in sources], sources)
        without = pooled([each.without[column] for each in sources], sources)
        losses[dataset.features[column]], margins[dataset.features[column]] = whole.lead_over(without, balanced)

    judges = []
    for judge in _OTHER_JUDGES:
        subset, everything = (pooled([each.by_judge[judge][side] for each in examined]) for side in (0, 1))
        scores = subset.accuracy, subset.balanced_accuracy, everything.accuracy, everything.balanced_accuracy
        judges.append(JudgeScore(judge, *scores))
    scores = held_out.accuracy, held_out.balanced_accuracy, held_out.all_features, held_out.all_features_balanced

    generator = stream(plan, Stream.JUDGE)
    sample = dataset.sample.take(sample_rows(dataset.sample.labels, TRAINING_ROWS, generator, protect_rare=balanced))
    ranking = rank_columns(Scaling(sample).apply(sample), answer.selected, sizes[-1], balanced, generator, runner)
    return Evidence(
        ranking=tuple(dataset.features[index] for index in ranking),
        curve=tuple(curve),
        losses=losses,
        loss_margins=margins,
        judges=(*judges, JudgeScore("forest", *scores)),
        sampled=any(len(fold.search.sample.rows) > TRAINING_ROWS or len(fold.test.rows) > TEST_ROWS for fold in folds),
    )
