"""One cell: a method on a data set, with one seed."""

import threading
import time
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from statistics import fmean
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from subsetlab.arrays import Ints
from subsetlab.data.dataset import Dataset
from subsetlab.evaluation.fold import Fold, make_folds
from subsetlab.evaluation.predictions import Predictions
from subsetlab.experiments.design import HELD_OUT, TRAINING
from subsetlab.experiments.variants import BASELINE, ENTRANTS
from subsetlab.methods.base import Problem, Step
from subsetlab.models.judges import JUDGES
from subsetlab.parameters import Settings
from subsetlab.runs.plan import Plan
from subsetlab.runs.search import Search
from subsetlab.runs.warm_up import tiny_dataset
from subsetlab.tasks import CancellationToken, TaskRunner

#: Under the training protocol this stands in for the judges.
OWN_SCORE = "search"

# Searches that are mostly Python take turns: side by side, passing Python's lock to and fro makes both slower.
# Each experiment has its own turn, so that pausing one cannot hold up another.
_turns: WeakKeyDictionary[CancellationToken, threading.Lock] = WeakKeyDictionary()
_rehearsing = threading.Lock()
_rehearsed: set[tuple[object, ...]] = set()


@dataclass(frozen=True)
class Job:
    """All that decides a cell's result, but for the data. It is plain, so that it can go to another machine."""

    method: str
    settings: Settings
    protocol: str
    judges: tuple[str, ...]
    neighbours: int


class Found(NamedTuple):
    """What one search found. The baseline of all columns lists none of them."""

    columns: list[str]
    size: int
    seconds: float
    evaluations: int
    cut_short: bool
    #: The evaluations after which the search's own score changed, and that score.
    spent: list[int]
    scores: list[float]


@dataclass(frozen=True)
class Outcome:
    #: By judge.
    accuracy: dict[str, float]
    balanced_accuracy: dict[str, float]
    #: One for each fold, or one in all where the protocol searches all rows.
    searches: list[Found]
    #: Processor time of the whole cell, judges included.
    work: float

    def mean(self, field: str) -> float:
        return fmean(getattr(search, field) for search in self.searches)


def run_cell(dataset: Dataset, job: Job, runner: TaskRunner) -> Outcome:
    """The crew shares out whole folds, so that the threads stay busy however few the cells are."""
    cell = _Cell(dataset, job, runner.serial())
    if job.protocol == HELD_OUT:
        folds = make_folds(dataset, cell.plan)
        searches, verdicts = zip(*runner.map(cell.search_and_judge, folds), strict=True)
    else:
        [(found, columns)] = runner.map(cell.search, [Search(dataset, cell.plan)])
        if job.protocol == TRAINING:
            return Outcome({OWN_SCORE: found.scores[-1]}, {}, [found], found.seconds)
        folds, searches = make_folds(dataset, cell.plan), (found,)
        verdicts = tuple(runner.map(lambda fold: cell.judge(fold, columns), folds))
    labels = np.concatenate([fold.test.labels for fold in folds])
    pooled = {
        judge: Predictions(labels, np.concatenate([verdict.predicted[judge] for verdict in verdicts]))
        for judge in job.judges
    }
    return Outcome(
        accuracy={judge: each.accuracy for judge, each in pooled.items()},
        balanced_accuracy={judge: each.balanced_accuracy for judge, each in pooled.items()},
        searches=list(searches),
        work=sum(each.seconds for each in (*searches, *verdicts)),
    )


def rehearse_once(job: Job) -> None:
    """Run each kind of job on a tiny table first, so that no method's time pays for compiling and importing."""
    choices = [value for value in job.settings.values() if isinstance(value, str | bool)]
    kind = (job.method, job.judges, job.settings["clusters"] > 1, *choices)
    with _rehearsing:
        if kind in _rehearsed:
            return
        dataset = tiny_dataset()
        brief = {"iterations": 2, "population": 2, "folds": 2, "class_clusters": "", "max_seconds": None}
        for screen in (0,) if job.settings["screen"] == 0 else (0, 1):
            with suppress(Exception):  # a real fault will meet the cell too, and be reported there
                run_cell(dataset, replace(job, settings={**job.settings, **brief, "screen": screen}), TaskRunner())
        _rehearsed.add(kind)


class _Verdict(NamedTuple):
    predicted: dict[str, Ints]
    seconds: float


class _Cell:
    """Times are the processor time of one thread, which other cells and pauses leave alone."""

    def __init__(self, dataset: Dataset, job: Job, runner: TaskRunner) -> None:
        self._dataset, self._job, self._runner = dataset, job, runner
        self._method = ENTRANTS[job.method]
        #: The evaluations and the score at each change of score, by the identity of the search's report.
        self._trails: dict[int, tuple[list[int], list[float]]] = {}
        self.plan = Plan(replace(self._method, search=self._followed), None, job.settings)

    def search_and_judge(self, fold: Fold) -> tuple[Found, _Verdict]:
        found, columns = self.search(fold.search)
        return found, self.judge(fold, columns)

    def search(self, search: Search) -> tuple[Found, Ints]:
        width = len(self._dataset.features)
        if self._method is BASELINE and self._job.protocol != TRAINING:
            return Found([], width, 0.0, 0, False, [], []), np.arange(width)
        started = time.thread_time()
        search.run(self._runner)
        seconds, columns = time.thread_time() - started, search.selected
        names = [] if self._method is BASELINE else [self._dataset.features[index] for index in columns]
        trail = self._trails[id(search.report)]
        return Found(names, len(columns), seconds, search.evaluations, search.cut_short, *trail), columns

    def judge(self, fold: Fold, columns: Ints) -> _Verdict:
        started, predicted = time.thread_time(), {}
        for judge in self._job.judges:
            trial = replace(fold.trial(self._runner, columns), neighbours=self._job.neighbours)
            predicted[judge] = JUDGES[judge](trial).argmax(axis=1)
        return _Verdict(predicted, time.thread_time() - started)

    def _followed(self, problem: Problem) -> Iterator[Step]:
        """The method's own steps. A fold keeps only its latest, so the curve is noted as they pass."""
        spent, scores = self._trails.setdefault(id(problem.report), ([], []))
        population, timed = problem.settings.get("population"), problem.settings["max_seconds"]
        waits = population and problem.objective.is_quick(population) and not timed  # waiting would spend its seconds
        with _turns.setdefault(self._runner.token, threading.Lock()) if waits else nullcontext():
            for step in self._method.search(problem):
                if not scores or step.best.score != scores[-1]:
                    spent.append(problem.budget.spent)
                    scores.append(step.best.score)
                yield step
