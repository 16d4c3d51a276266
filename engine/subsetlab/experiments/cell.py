"""One cell: a method on a data set, with one seed."""

import threading
import time
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from subsetlab.arrays import Ints
from subsetlab.data.dataset import Dataset
from subsetlab.evaluation.evaluate import evaluate
from subsetlab.evaluation.fold import Fold
from subsetlab.evaluation.splitters import choose_splitter
from subsetlab.experiments.design import HELD_OUT, TRAINING
from subsetlab.experiments.variants import ALL_METHODS, BASELINE
from subsetlab.methods.base import Step
from subsetlab.models import MODELS
from subsetlab.parameters import Settings
from subsetlab.runs.plan import Plan
from subsetlab.runs.search import Search
from subsetlab.runs.warm_up import for_task, warm_up
from subsetlab.targets.metrics import metrics_for
from subsetlab.targets.predictions import Predictions
from subsetlab.tasks import TaskRunner

#: Under the training protocol no model is fitted, and the search's own score is stored under this name.
OWN_SCORE = "search"

_NO_LOCK = nullcontext()
_warming_up = threading.Lock()
_warmed_up: set[tuple[object, ...]] = set()


@dataclass(frozen=True)
class Job:
    """All that decides a cell's result, but for the data. It is plain, so that it can go to another machine."""

    method: str
    settings: Settings
    protocol: str
    models: tuple[str, ...]
    neighbours: int
    #: The kind of target, whose kernels must be warmed up.
    task: str

    @property
    def plan(self) -> Plan:
        return Plan(ALL_METHODS[self.method], None, self.settings)


@dataclass(frozen=True)
class SearchResult:
    """What one search found. For the baseline, which keeps every column, `columns` is empty."""

    columns: list[str]
    size: int
    seconds: float
    evaluations: int
    cut_short: bool
    #: The convergence curve: each number of evaluations at which the search's own score changed, and the new score.
    spent: list[int]
    scores: list[float]


@dataclass(frozen=True)
class Outcome:
    #: By the metric's key, then by model.
    scores: dict[str, dict[str, float]]
    #: One for each fold, or one in all where the protocol searches all rows.
    searches: list[SearchResult]
    #: Processor time of the whole cell, models included.
    work: float

    def mean(self, field: str) -> float:
        return fmean(getattr(search, field) for search in self.searches)


def run_cell(
    dataset: Dataset, job: Job, runner: TaskRunner, lock: AbstractContextManager[object] = _NO_LOCK
) -> Outcome:
    """The runner shares out whole folds, so that the threads stay busy however few the cells are.

    A search that is mostly Python holds `lock` while it runs, since two at once would contend for the GIL.
    Times are the processor time of one thread, so other cells and pauses do not add to them.
    """
    splitter, metrics = choose_splitter(dataset), metrics_for(dataset.sample.target)
    by_fold: dict[int, SearchResult] = {}
    fitting: list[float] = []

    def select(fold: Fold | None, runner: TaskRunner) -> Ints:
        search = Search(dataset, job.plan, splitter, fold)
        by_fold[search.fold or 0], columns = _search(search, dataset.features, job, runner, lock)
        return columns

    def procedure(fold: Fold, runner: TaskRunner) -> dict[str, Predictions]:
        columns = select(fold, runner) if on_all_rows is None else on_all_rows
        started = time.thread_time()
        predictions = {model: fold.predict(MODELS[model], runner, columns, job.neighbours) for model in job.models}
        fitting.append(time.thread_time() - started)
        return predictions

    [on_all_rows] = [None] if job.protocol == HELD_OUT else runner.map(lambda _: select(None, runner.serial()), [0])
    if job.protocol == TRAINING:
        scores: dict[str, dict[str, float]] = {each.key: {} for each in metrics}
        scores[metrics[0].key][OWN_SCORE] = by_fold[0].scores[-1]
    else:
        evaluation = evaluate(procedure, splitter.outer_folds(dataset, job.settings), runner)
        pooled = {model: evaluation[model] for model in job.models}
        scores = {each.key: {model: each.score(pooled[model]) for model in pooled} for each in metrics}
    searches = [by_fold[number] for number in sorted(by_fold)]
    return Outcome(scores, searches, sum(fitting) + sum(each.seconds for each in searches))


def _search(
    search: Search, names: tuple[str, ...], job: Job, runner: TaskRunner, lock: AbstractContextManager[object]
) -> tuple[SearchResult, Ints]:
    baseline = job.method == BASELINE.id
    if baseline and job.protocol != TRAINING:
        return SearchResult([], len(names), 0.0, 0, False, [], []), np.arange(len(names))
    started, problem = time.thread_time(), search.prepare(runner)
    spent: list[int] = []
    scores: list[float] = []

    def record_step(step: Step) -> None:
        if not scores or step.best.score != scores[-1]:
            spent.append(problem.budget.spent)
            scores.append(step.best.score)

    # A search with a time limit never waits for the lock, since the wait would count against the limit.
    population, timed = job.settings.get("population"), job.settings["max_seconds"]
    with lock if population and problem.objective.is_quick(population) and not timed else _NO_LOCK:
        search.run(runner, problem, record_step)
    seconds, columns = time.thread_time() - started, search.selected
    if job.protocol == TRAINING and job.plan.method.rate:  # this protocol compares every method by one scorer
        spent, scores = [search.evaluations], [search.value_by_scorer(runner)]
    chosen = [] if baseline else [names[index] for index in columns]
    return SearchResult(chosen, len(columns), seconds, search.evaluations, search.cut_short, spent, scores), columns


def warm_up_once(job: Job) -> None:
    """Once for each kind of job, so that no method's time includes compiling and importing."""

    def work(dataset: Dataset, plan: Plan) -> None:
        for screen in (0,) if job.settings["screen"] == 0 else (0, 1):
            with suppress(Exception):  # a real fault recurs in the cell, and is reported there
                run_cell(dataset, replace(job, settings={**plan.settings, "screen": screen}), TaskRunner())

    choices = [value for value in job.settings.values() if isinstance(value, str | bool)]
    with _warming_up:
        if (kind := (job.method, job.task, job.models, job.settings["clusters"] > 1, *choices)) not in _warmed_up:
            warm_up(for_task(job.plan, job.task), work)
            _warmed_up.add(kind)
