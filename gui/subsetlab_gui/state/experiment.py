"""The experiment that is running, or whose results are shown."""

from functools import partial
from pathlib import Path
from time import perf_counter

from platformdirs import user_data_path
from PySide6.QtCore import QObject, Qt, Signal

from subsetlab.errors import InputError
from subsetlab.experiments.comparison import Comparison
from subsetlab.experiments.design import DatasetSpec, Experiment
from subsetlab.experiments.results import INDEX_NAME, Cell, Results, load_results, save_index
from subsetlab.phrases import counted, duration
from subsetlab.reporting.experiment.report import ExperimentReport
from subsetlab.runs.run import Run
from subsetlab_gui.state.data import DataState
from subsetlab_gui.state.jobs import JobControl
from subsetlab_gui.state.runs import RunState
from subsetlab_gui.state.workers import Workers

_FRAME_MILLISECONDS = 150
#: A frame lasts at least this many times as long as drawing it took, so large tables cannot hog the window.
_DRAWING_SHARE = 8


def store_folder() -> Path:
    """Where the window stores every cell, and the index of the latest experiment."""
    return user_data_path("subsetlab", appauthor=False) / "experiments"


class ExperimentController(JobControl[Comparison]):
    #: Another experiment's results are now shown.
    replaced = Signal()
    #: Several times a second while an experiment runs, and once after it has ended.
    changed = Signal()
    #: Stored results were opened; carries their experiment.
    opened = Signal(object)

    def __init__(self, parent: QObject, workers: Workers, data: DataState, runs: RunState) -> None:
        super().__init__(parent, workers, _FRAME_MILLISECONDS)
        self._data, self._runs = data, runs
        #: On a snapshot of the results, which no other thread changes.
        self.report: ExperimentReport | None = None
        self._followed: Results | None = None
        self._ending, self._start_time, self._restoring = "", 0.0, False
        self.started.connect(self._show_frame)
        self.progressed.connect(self._follow)

    @property
    def status(self) -> str:
        if self.active is not None:
            return self.active.status
        if self.report is None:
            return ""
        results = self.report.results
        parts = [f"{len(results.outcomes):,} of {counted(len(results.keys), 'run')} finished", self._ending]
        parts += [f"{len(results.failures):,} failed" if results.failures else ""]
        parts += ["press Run to resume" if results.ended < len(results.keys) else ""]
        return " · ".join(filter(None, parts))

    def run(self, experiment: Experiment, scheduler: str | None, fresh: bool = False) -> None:
        self.start(Comparison(experiment, store_folder(), scheduler, fresh=fresh))

    def restore(self) -> None:
        """Show the latest experiment, so that an interrupted one can be resumed."""
        if (store_folder() / INDEX_NAME).exists():
            self._restoring = True
            self._workers.start(partial(load_results, store_folder() / INDEX_NAME), self._restored)

    def cancel_restoring(self) -> None:
        """The user has chosen something else to look at."""
        self._restoring = False

    def open_results(self, index: Path) -> None:
        def read() -> Results:
            results = load_results(index)
            results.copy_cells(store_folder())
            save_index(results, store_folder())
            return results

        self._workers.start(read, self._adopt)

    def open_run(self, cell: Cell) -> None:
        if self._runs.active is not None:
            self._workers.failed.emit(InputError("Another run is under way. Stop it, or wait for it to end."))
        elif self.report is not None:
            results = self.report.results
            source = results.experiment.datasets[cell.dataset]
            self._workers.start(partial(results.run_of, cell), partial(self._show_run, source))

    def _show_run(self, source: DatasetSpec, run: Run) -> None:
        """Opens the run's table in the Dataset panel, unless the user has one open already."""
        if self._data.table is not None or source.reading:
            self._runs.start(run)
            return

        def start() -> None:
            if self._data.table is not None and self._data.table.name == source.path.name:
                self._runs.start(run)

        self._data.opened.connect(start, Qt.ConnectionType.SingleShotConnection)
        self._data.open(source.path, source.target)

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

    def _prepare(self, job: Comparison) -> None:
        self._start_time = job.token.clock()
        self._execute(job)

    def _follow(self, job: Comparison) -> None:
        if job is not self.active:
            parts = [f"{job.reused:,} were stored already"] if job.reused else []
            took = "stopped" if job.token.stopped else duration(job.token.clock() - self._start_time)
            self._ending = " · ".join([*parts, took]) if job.results else ""
        started = perf_counter()
        self._show(job.results)
        self._frames.setInterval(max(_FRAME_MILLISECONDS, round(1000 * _DRAWING_SHARE * (perf_counter() - started))))
