"""Spreading the work on a large table over the cores."""

from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor

from subsetlab.tasks import Item, Outcome, available_threads

_MAX_THREADS = 8
#: Below this many cells or bytes, starting threads costs more than it saves.
_LARGE = 4_000_000


def parallel_map(task: Callable[[Item], Outcome], items: Iterable[Item], size: int) -> list[Outcome]:
    """`map`, on threads if the work is large. Items are drawn only a little ahead, so drawing them tracks progress."""
    threads = min(available_threads(), _MAX_THREADS)
    if size < _LARGE or threads == 1:
        return list(map(task, items))
    outcomes, running = [], deque[Future[Outcome]]()
    with ThreadPoolExecutor(threads) as pool:
        for item in items:
            running.append(pool.submit(task, item))
            if len(running) > threads + 1:
                outcomes.append(running.popleft().result())
    return outcomes + [future.result() for future in running]
