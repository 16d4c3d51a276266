"""The experiment that is running or on show. Views follow it through its signals."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

from platformdirs import user_data_path
from PySide6.QtCore import QObject, Qt, QTimer, Signal

from subsetlab.errors import InputError
from subsetlab.experiments.comparison import Comparison
from subsetlab.experiments.design import DatasetSpec, Experiment
from subsetlab.experiments.results import INDEX_NAME, Cell, Results, load_results, save_index
from subsetlab.phrases import counted, duration
from subsetlab.reporting.experiment.report import ExperimentReport
from subsetlab.runs.run import Run
from subsetlab_gui.state.session import Session

_FRAME_MILLISECONDS = 150
#: Drawing takes at most one part in this many of the time, however large the tables are.
_DRAWING_SHARE = 8


def store_folder() -> Path:
    """Where the window stores every cell, and the index of the latest experiment."""
    return user_data_path("subsetlab", appauthor=False) / "experiments"


class ExperimentController(QObject):
    #: Another experiment's results are on show, or none.
    replaced = Signal()
    #: Several times a second while an experiment runs, and once after it has ended.
    changed = Signal()
    #: Stored results were opened; carries their experiment.
    opened = Signal(object)

    def __init__(self, parent: QObject, session: Session) -> None:
        super().__init__(parent)
        self.session = session
        self.active: Comparison | None = None
        #: On a snapshot of the results, which no other thread changes.
        self.report: ExperimentReport | None = None
        self._followed: Results | None = None
        self._ending, self._started, self._restoring = "", 0.0, False
        self._frames = QTimer(self, interval=_FRAME_MILLISECONDS)
        self._frames.timeout.connect(self._show_frame)

    @property
    def status(self) -> str:
        if self.active is not None:
            return self.active.status
        if self.report is None:
            return ""
        results = self.report.results
        parts = [f"{len(results.outcomes):,} of {counted(len(results.keys), 'run')} finished", self._ending]
        parts += [f"{len(results.failures):,} failed" if results.failures else ""]
        parts += ["Run goes on from here" if results.ended < len(results.keys) else ""]
        return " · ".join(filter(None, parts))

    def start(self, experiment: Experiment, scheduler: str | None, fresh: bool = False) -> None:
        if self.active is None:
            self.active = Comparison(experiment, store_folder(), scheduler, fresh=fresh)
            self._started = self.active.token.clock()
            self.session.workers.start(self.active.execute, self._end, self._end)
            self._frames.start()
            self._show_frame()

    def toggle_pause(self) -> None:
        if self.active is not None:
            token = self.active.token
            token.resume() if token.paused else token.pause()
            self._show_frame()

    def stop(self) -> None:
        if self.active is not None:
            self.active.token.stop()
            self._show_frame()

    def restore(self) -> None:
        """Show the latest experiment, so that one that was cut off can go on."""
        if (store_folder() / INDEX_NAME).exists():
            self._restoring = True
            self._in_background(partial(load_results, store_folder() / INDEX_NAME), self._restored)

    def give_up_restoring(self) -> None:
        """The user has chosen something else to look at."""
        self._restoring = False

    def open_results(self, index: Path) -> None:
        def read() -> Results:
            results = load_results(index)
            results.copy_cells(store_folder())
            save_index(results, store_folder())
            return results

        self._in_background(read, self._adopt)

    def open_run(self, cell: Cell) -> None:
        if self.session.active is not None:
            self.session.failed.emit(InputError("Another run is under way. Stop it, or wait for it to end."))
        elif self.report is not None:
            results = self.report.results
            source = results.experiment.datasets[cell.dataset]
            self._in_background(partial(results.run_of, cell), partial(self._show_run, source))

    def _show_run(self, source: DatasetSpec, run: Run) -> None:
        """A table that the user has open stays so. With none, the run's own fills the Dataset panel."""
        session = self.session
        if session.table is not None or source.reading:
            session.start(run)
            return

        def start() -> None:
            if session.table is not None and session.table.name == source.path.name:
                session.start(run)

        session.opened.connect(start, Qt.ConnectionType.SingleShotConnection)
        session.open(source.path, source.target)

    def _in_background(self, task: Callable[[], Any], done: Callable[[Any], None]) -> None:
        self.session.workers.start(task, done, self.session.failed.emit)

    def _restored(self, results: Results) -> None:
        if self._restoring and self.report is None:
            self._adopt(results)

    def _adopt(self, results: Results) -> None:
        if self.active is None:
            self._ending = ""
            self.opened.emit(results.experiment)
            self._show(results)

    def _show(self, results: Results | None) -> None:
        is_new = results is not None and results is not self._followed
        if results is not None and (is_new or self.report is None or results.ended != self.report.results.ended):
            self._followed, self.report = results, ExperimentReport(results.snapshot())
        if is_new:
            self.replaced.emit()
        self.changed.emit()

    def _show_frame(self) -> None:
        if self.active is not None:
            started = perf_counter()
            self._show(self.active.results)
            self._frames.setInterval(
                max(_FRAME_MILLISECONDS, round(1000 * _DRAWING_SHARE * (perf_counter() - started)))
            )

    def _end(self, outcome: object) -> None:
        self._frames.stop()
        ended, self.active = self.active, None
        if isinstance(outcome, BaseException):
            self.session.failed.emit(outcome)
        if ended is not None:
            parts = [f"{ended.recalled:,} were stored already"] if ended.recalled else []
            took = "stopped" if ended.token.stopped else duration(ended.token.clock() - self._started)
            self._ending = " · ".join([*parts, took]) if ended.results else ""
            self._show(ended.results)
