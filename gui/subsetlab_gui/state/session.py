"""The window's whole state: the project's data, plan and runs, and the experiment."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from subsetlab.errors import InputError
from subsetlab.runs.run import Run
from subsetlab.storage.project.record import Project
from subsetlab_gui.state.data import Assembly, DataState
from subsetlab_gui.state.experiment import ExperimentController
from subsetlab_gui.state.plan import PlanState
from subsetlab_gui.state.runs import RunState
from subsetlab_gui.state.warm_up import WarmUp
from subsetlab_gui.state.workers import Workers


class Session(QObject):
    #: Something that a project stores may have changed.
    changed = Signal()

    def __init__(self, parent: QObject | None, workers: Workers) -> None:
        super().__init__(parent)
        self.workers, self.failed, self.activity = workers, workers.failed, workers.activity
        self.data, self.plan, self.warm_up = DataState(self, workers), PlanState(self), WarmUp(self, workers)
        self.runs = runs = RunState(self, workers, self.warm_up)
        self.experiment = ExperimentController(self, workers, self.data, runs)
        self.data.changed.connect(self._follow_target)
        self.data.opening_changed.connect(self._show_activity)
        self.warm_up.progressed.connect(self._show_activity)
        for signal in (self.data.changed, self.plan.changed, runs.progressed, runs.replaced, runs.removed, runs.edited):
            signal.connect(self.changed)

    @property
    def can_run(self) -> bool:
        return self.data.ready and self.runs.active is None

    def run(self) -> None:
        if (dataset := self.data.dataset) is not None:
            with self.reporting():
                self.runs.start(Run(dataset, self.plan.build(), test=self.data.test if self.data.target else None))

    def run_again(self, run: Run) -> None:
        """A stored run's retired settings play no part in the new run, so they are not recorded for it."""
        with self.reporting():
            self.runs.start(Run(run.dataset, replace(run.plan, retired={}), test=run.test))

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Shows an `InputError` to the user instead of raising it."""
        try:
            yield
        except InputError as error:
            self.failed.emit(error)

    def as_project(self) -> Project:
        runs = (run for run in self.runs.all if run.state.ended and run.result is not None)
        return Project(self.data.recipe, self.plan.last_valid, self.data.test, tuple(runs))

    def restore(self, project: Project, assembly: Assembly | None) -> None:
        """`assembly` is the project's recipe, built on a worker."""
        self.runs.stop()
        self.data.restore(assembly, project.test)
        self.runs.restore(project.runs)
        self.plan.restore(project.plan)

    def close(self) -> None:
        """A closing window waits for its workers, so they must be stopped first."""
        self.data.cancel_opening()
        self.runs.close()
        self.experiment.close()

    def _follow_target(self) -> None:
        if self.data.dataset is not None:
            self.plan.follow_target(self.data.dataset.sample.target)

    def _show_activity(self) -> None:
        if self.data.opening is not None:
            self.activity.emit(f"Opening {self.data.opening.source.name}…")
        else:
            self.activity.emit("Preparing the methods for this computer…" if self.warm_up.pending else "")
