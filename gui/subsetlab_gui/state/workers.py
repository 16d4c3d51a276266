"""Work off the window's thread."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, QThread, Signal, Slot

#: numba's compiler recurses deeply, and on macOS a QThread has 512 KB unless it asks for more.
STACK_BYTES = 16 * 2**20
Task = Callable[[], Any]
Callback = Callable[[Any], object]


class _Worker(QThread):
    def __init__(self, parent: QObject, task: Task, done: Callback, failed: Callback, activity: str) -> None:
        super().__init__(parent)
        self.setStackSize(STACK_BYTES)
        self.task, self.done, self.failed, self.activity = task, done, failed, activity
        self.outcome: Any = None
        self.error: BaseException | None = None

    def run(self) -> None:
        try:
            self.outcome = self.task()
        except BaseException as error:  # whatever happens, the window must be told that the work has ended
            self.error = error


class Workers(QObject):
    """Runs each task on its own QThread, then calls exactly one of its callbacks on the window's thread."""

    #: Carries an error to show to the user.
    failed = Signal(object)
    #: A line for the status bar.
    activity = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._running: list[_Worker] = []
        self._closed = False

    @property
    def idle(self) -> bool:
        return not self._running

    def start(self, task: Task, done: Callback, failed: Callback | None = None, activity: str = "") -> None:
        """Without `failed`, the task's error is shown to the user. `activity` is shown until the task has ended."""
        if self._closed:
            return
        if activity:
            self.activity.emit(activity)
        worker = _Worker(self, task, done, failed or self.failed.emit, activity)
        worker.finished.connect(self._report)
        self._running.append(worker)
        worker.start()

    def close(self) -> None:
        """Wait for every task and report none. Leaving with a QThread still running would abort the process."""
        self._closed = True
        for worker in self._running:
            worker.wait()
        self._running.clear()

    @Slot()
    def _report(self) -> None:
        worker = self.sender()
        if not isinstance(worker, _Worker) or worker not in self._running:
            return
        worker.wait()
        self._running.remove(worker)
        worker.deleteLater()
        if worker.activity:
            self.activity.emit("")
        if worker.error is None:
            worker.done(worker.outcome)
        else:
            worker.failed(worker.error)
