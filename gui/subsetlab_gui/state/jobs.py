"""Run, Pause and Stop for one long job at a time: a run or an experiment."""

from functools import partial
from typing import Generic, Protocol, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from subsetlab.tasks import CancellationToken
from subsetlab_gui.state.workers import Workers


class CancellableJob(Protocol):
    token: CancellationToken

    def execute(self) -> object: ...


JobT = TypeVar("JobT", bound=CancellableJob)


class JobControl(QObject, Generic[JobT]):
    #: Carries the job.
    started = Signal(object)
    #: Carries the job: on every frame while it is active, and once after it has ended.
    progressed = Signal(object)

    def __init__(self, parent: QObject, workers: Workers, frame_milliseconds: int) -> None:
        super().__init__(parent)
        self._workers = workers
        self.active: JobT | None = None
        self._waiting: JobT | None = None
        # Progress is read on a timer, so that a fast job cannot flood the window with updates.
        self._frames = QTimer(self, interval=frame_milliseconds)
        self._frames.timeout.connect(self._show_frame)

    def start(self, job: JobT) -> None:
        """Does nothing while another job is active."""
        if self.active is None:
            self.active = self._waiting = job
            self._frames.start()
            self._prepare(job)
            self.started.emit(job)

    def toggle_pause(self) -> None:
        if self.active is not None:
            token = self.active.token
            token.resume() if token.paused else token.pause()
            self._show_frame()

    def stop(self) -> None:
        if self.active is not None:
            self.active.token.stop()
            self._execute(self.active)  # a job that is still waiting for the compiler ends at its first checkpoint
            self._show_frame()

    def close(self) -> None:
        self._frames.stop()
        if self.active is not None:
            self.active.token.stop()

    def _prepare(self, job: JobT) -> None:
        """Must lead to `_execute`, now or later."""
        self._execute(job)

    def _execute(self, job: JobT) -> None:
        if job is self._waiting:
            self._waiting, end = None, partial(self._end, job)
            self._workers.start(job.execute, end, end)

    def _end(self, job: JobT, outcome: object) -> None:
        self._frames.stop()
        self.active = None
        if isinstance(outcome, BaseException):
            self._workers.failed.emit(outcome)
        self.progressed.emit(job)

    def _show_frame(self) -> None:
        if self.active is not None:
            self.progressed.emit(self.active)
