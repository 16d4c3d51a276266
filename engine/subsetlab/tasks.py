"""How long work is paused, stopped and spread over threads."""

import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from subsetlab.errors import InputError

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


class Stopped(Exception):
    """Raised at a checkpoint after Stop, to unwind whatever was running."""


class CancellationToken:
    """The Pause and Stop switches of one run. Any thread may use them."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._paused_at: float | None = None
        self._paused_seconds = 0.0
        self.stopped = False

    @property
    def paused(self) -> bool:
        return self._paused_at is not None

    def pause(self) -> None:
        with self._changed:
            if not self.paused and not self.stopped:
                self._paused_at = time.perf_counter()

    def resume(self) -> None:
        with self._changed:
            if self._paused_at is not None:
                self._paused_seconds += time.perf_counter() - self._paused_at
                self._paused_at = None
            self._changed.notify_all()

    def stop(self) -> None:
        self.stopped = True
        self.resume()

    def clock(self) -> float:
        """Seconds on a clock that stands still during a pause."""
        with self._changed:
            return (self._paused_at or time.perf_counter()) - self._paused_seconds

    def checkpoint(self) -> None:
        """Wait out a pause; raise `Stopped` after a stop."""
        if self._paused_at is not None:
            with self._changed:
                self._changed.wait_for(lambda: not self.paused)
        if self.stopped:
            raise Stopped


@dataclass(frozen=True)
class TaskRunner:
    """Runs tasks in order or on a pool, with a checkpoint before each. Results never depend on which."""

    token: CancellationToken = field(default_factory=CancellationToken)
    pool: Executor | None = None

    def map(self, task: Callable[[Item], Outcome], items: Iterable[Item]) -> list[Outcome]:
        def checked(item: Item) -> Outcome:
            self.token.checkpoint()
            return task(item)

        return list(self.pool.map(checked, items) if self.pool else map(checked, items))

    def map_blocks(self, task: Callable[[slice], Outcome], count: int, size: int) -> list[Outcome]:
        """`map` over slices of `size` items, or of one, that cover `count`. A single block stays on this thread."""
        size = max(size, 1)
        blocks = [slice(start, min(start + size, count)) for start in range(0, count, size)]
        return (self if len(blocks) > 1 else self.serial()).map(task, blocks)

    def start(self, task: Callable[["TaskRunner"], Outcome]) -> Callable[[], Outcome]:
        """Begin a task beside the tasks that follow. The function that is returned waits for its outcome."""
        return self.pool.submit(task, self.serial()).result if self.pool else cache(partial(task, self))

    def serial(self) -> "TaskRunner":
        """The runner for work inside a task, which would deadlock if it waited on the pool that runs it."""
        return TaskRunner(self.token)


def available_threads() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def thread_pool(threads: int | None) -> Iterator[ThreadPoolExecutor | None]:
    """A pool for a `TaskRunner`, or none if one thread is asked for. None asks for every core."""
    count = available_threads() if threads is None else threads
    if count < 1:
        raise InputError(f"The number of threads must be at least 1, not {threads}.")
    with _ONE_BLAS_THREAD, ThreadPoolExecutor(count, "subsetlab") if count > 1 else nullcontext() as pool:
        yield pool


class _OneBlasThread:
    """While any pool is open. BLAS's own threads compete with the pool's, which can double the time of a run."""

    def __init__(self) -> None:
        self._lock, self._users = threading.Lock(), 0

    @cached_property
    def _controller(self) -> ThreadpoolController:
        return ThreadpoolController()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._limit = self._controller.limit(limits=1, user_api="blas")
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limit.restore_original_limits()


_ONE_BLAS_THREAD = _OneBlasThread()
