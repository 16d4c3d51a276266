"""Where cells run. cluster.py has the other executor."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from threading import Lock

from subsetlab.data.dataset import Dataset
from subsetlab.experiments.cell import Job, Outcome, run_cell, warm_up_once
from subsetlab.tasks import CancellationToken, TaskRunner, available_threads, thread_pool


class Executor(ABC):
    #: How many cells to keep under way.
    capacity: int

    @abstractmethod
    def submit(self, dataset: Dataset, job: Job) -> Future[Outcome]: ...

    @abstractmethod
    def prepare(self, job: Job) -> None:
        """Called for each kind of job before any is submitted."""

    def check(self) -> str | None:
        """Why no cell can run at present, if so. Raises `InputError` if none can run again."""
        return None


class _Threads(Executor):
    """Each cell has a thread that only hands its folds to the task runner and waits for them."""

    def __init__(self, runner: TaskRunner, cells: ThreadPoolExecutor, capacity: int) -> None:
        self._runner, self._cells, self.capacity = runner, cells, capacity
        self._lock = Lock()  # each experiment has its own, so that pausing one cannot hold up another

    def prepare(self, job: Job) -> None:
        warm_up_once(job)

    def submit(self, dataset: Dataset, job: Job) -> Future[Outcome]:
        return self._cells.submit(run_cell, dataset, job, self._runner, self._lock)


@contextmanager
def local_threads(token: CancellationToken, threads: int | None = None) -> Iterator[Executor]:
    """None asks for every core."""
    count = available_threads() if threads is None else threads
    capacity = count + 1 if count > 1 else 1  # one more, so that no thread waits for the next cell to start
    with thread_pool(count) as pool, ThreadPoolExecutor(capacity, thread_name_prefix="subsetlab-cell") as cells:
        yield _Threads(TaskRunner(token, pool), cells, capacity)
