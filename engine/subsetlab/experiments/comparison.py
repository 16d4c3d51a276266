"""Running an experiment: load the cells that are stored, and run and store the others."""

from collections import defaultdict, deque
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace
from math import ceil
from pathlib import Path
from statistics import fmean

from subsetlab.data.dataset import Dataset
from subsetlab.errors import InputError
from subsetlab.experiments.cell import Job, Outcome
from subsetlab.experiments.cluster import dask_cluster
from subsetlab.experiments.design import TRAINING, Experiment
from subsetlab.experiments.executors import Executor, local_threads
from subsetlab.experiments.results import Cell, DatasetInfo, Results, save_index
from subsetlab.experiments.sources import read_sources
from subsetlab.experiments.store import Store, cell_key
from subsetlab.experiments.variants import expand_variants, plan_for
from subsetlab.models import MODELS
from subsetlab.phrases import counted, duration
from subsetlab.targets.metrics import choose_metric
from subsetlab.tasks import CancellationToken, Stopped

MAX_CELLS = 100_000
_SECONDS_BETWEEN_CHECKS = 0.1


class Comparison:
    """One thread calls `execute`. Any other may use `token`, and read the results, progress and status."""

    def __init__(
        self, experiment: Experiment, folder: Path, scheduler: str | None = None, threads: int | None = None,
        fresh: bool = False, indexed: bool = True,
    ) -> None:  # fmt: skip
        """`fresh` runs again the cells that are stored in the folder. `indexed` keeps an index of them there."""
        self.token = CancellationToken()
        #: None until the data sets have been read.
        self.results: Results | None = None
        #: How many cells came from the store.
        self.reused = 0
        self.running: tuple[Cell, ...] = ()
        self._experiment, self._folder, self._store = experiment, folder, Store(folder)
        self._scheduler, self._threads, self._fresh = scheduler, threads, fresh
        self._indexed = indexed
        self._variants = expand_variants(experiment)
        self._check_size(len(experiment.datasets))
        self._jobs: dict[tuple[int, int], Job] = {}
        #: Why no cell is running yet, or at present.
        self._delay: str | None = "Reading the data sets"
        self._started, self._work_done = 0.0, 0.0

    @property
    def progress(self) -> float:
        return self.results.ended / len(self.results.keys) if self.results else 0.0

    @property
    def seconds_left(self) -> float | None:
        """A cell is taken to cost what its other repeats did; failing that, what others on its data set did."""
        if self.results is None or not self._work_done:
            return None
        results = self.results.snapshot()
        costs = defaultdict(list)
        for cell, outcome in results.outcomes.items():
            for group in (cell[:2], cell[:1], ()):
                costs[group].append(outcome.work)
        usual = {group: fmean(works) for group, works in costs.items()}
        waiting = results.keys.keys() - results.outcomes.keys() - results.failures.keys()
        left = sum(usual.get(cell[:2], usual.get(cell[:1], usual[()])) for cell in waiting)
        return left * (self.token.clock() - self._started) / self._work_done

    @property
    def status(self) -> str:
        if self.token.stopped:
            return "Stopping…"
        if self.results is None or (self._delay and not self.token.paused):
            return f"{self._delay}…"
        done = f"{self.results.ended:,} of {counted(len(self.results.keys), 'run')}"
        if self.token.paused:
            return f"Paused at {done}"
        left = self.seconds_left
        return done if left is None else f"{done} · about {duration(ceil(left))} left"

    def execute(self) -> Results | None:
        """After a stop, the cells that had finished; None if the data had not been read."""
        try:
            results, datasets = self._prepare()
            # A repeat at a time, so that the whole table soon has a first answer.
            waiting = sorted(results.keys.keys() - results.outcomes.keys(), key=lambda cell: (cell.repeat, cell))
            if waiting:
                self._delay = f"Connecting to {self._scheduler}" if self._scheduler else "Starting"
                where = dask_cluster(self._scheduler) if self._scheduler else local_threads(self.token, self._threads)
                with where as executor:
                    self._work(executor, deque(waiting), results, datasets)
        except Stopped:
            pass
        if self._indexed and self.results and self.results.failures:
            save_index(self.results, self._folder)
        return self.results

    def _check_size(self, datasets: int) -> None:
        if (count := datasets * len(self._variants) * self._experiment.repeats) > MAX_CELLS:
            raise InputError(f"This experiment has {count:,} runs, and one may have at most {MAX_CELLS:,}.")

    def _prepare(self) -> tuple[Results, list[Dataset]]:
        sources, datasets, notices = read_sources(self._experiment.datasets, self.token)
        self._check_size(len(datasets))
        experiment = replace(self._experiment, datasets=tuple(sources))
        models = () if experiment.protocol == TRAINING else experiment.models
        infos = [DatasetInfo.of(str(source.name), dataset) for source, dataset in zip(sources, datasets, strict=True)]
        results = Results(experiment, infos, self._variants, {}, notices)
        for cell in results.cells():
            self.token.checkpoint()
            variant, info = self._variants[cell.variant], infos[cell.dataset]
            if cell.repeat == 0:
                settings = plan_for(experiment, variant, sources[cell.dataset].settings, info.columns).settings
                job = Job(variant.method, settings, experiment.protocol, models, experiment.judge_neighbours, info.task)
                _check_suits(job, datasets[cell.dataset], info.name)
                self._jobs[cell.dataset, cell.variant] = job
            results.keys[cell] = cell_key(info.identity, self._job(cell))
        self._store.prepare()
        if self._indexed:
            save_index(results, self._folder)
        if not self._fresh:
            results.load_outcomes(self._store)
        self.results, self.reused = results, len(results.outcomes)
        return results, datasets

    def _job(self, cell: Cell) -> Job:
        first = self._jobs[cell.dataset, cell.variant]
        return replace(first, settings={**first.settings, "seed": first.settings["seed"] + cell.repeat})

    def _work(self, executor: Executor, waiting: deque[Cell], results: Results, datasets: list[Dataset]) -> None:
        running: dict[Future[Outcome], Cell] = {}
        self._delay = "Preparing the fast code"
        for where in dict.fromkeys(cell[:2] for cell in waiting):
            self.token.checkpoint()
            executor.prepare(self._jobs[where])
        self._started = self.token.clock()
        try:
            while waiting or running:
                if self.token.stopped or not running:
                    self.token.checkpoint()
                self._delay = executor.check()
                while waiting and len(running) < max(executor.capacity, 1) and not self.token.paused:
                    cell = waiting.popleft()
                    running[executor.submit(datasets[cell.dataset], self._job(cell))] = cell
                self.running = tuple(running.values())
                for future in wait(running, _SECONDS_BETWEEN_CHECKS, FIRST_COMPLETED).done:
                    self._collect(running.pop(future), future, executor, results)
        except BaseException:
            self.token.stop()  # or the executor would wait for the cells under way
            raise
        finally:
            self.running = ()

    def _collect(self, cell: Cell, future: Future[Outcome], executor: Executor, results: Results) -> None:
        try:
            outcome = future.result()
        except Stopped:
            return
        except Exception as error:
            executor.check()  # a lost scheduler is not the cell's fault
            results.failures[cell] = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
            return
        results.outcomes[cell] = outcome
        self._work_done += outcome.work
        self._store.put(results.keys[cell], outcome)


def _check_suits(job: Job, dataset: Dataset, name: str) -> None:
    """Refuses at once what would fail in every run on this data set."""
    for model in job.models:
        if dataset.task not in MODELS[model].targets:
            raise InputError(f"{name}: the judge '{model}' cannot predict its kind of target ({dataset.task}).")
    try:
        choose_metric(job.settings["metric"], dataset.sample.target)
    except InputError as error:
        raise InputError(f"{name}: {error} Set 'metric' only for the data sets that it suits.") from error
