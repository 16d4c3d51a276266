"""Compiling or loading the kernels in the background, a plan at a time, while the user picks a file."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal

from subsetlab.methods import DEFAULT_METHOD
from subsetlab.runs.plan import Plan
from subsetlab.runs.warm_up import covering_plans, warm_up, without_evidence
from subsetlab_gui.state.workers import Workers


class WarmUp(QObject):
    #: A plan has been compiled, or the first has been started.
    progressed = Signal()
    finished = Signal()

    def __init__(self, parent: QObject, workers: Workers) -> None:
        super().__init__(parent)
        self._workers = workers
        self.pending = covering_plans()
        self._run_is_active = self._suspended = False

    def start(self) -> None:
        """Compiling holds the GIL, so other methods' plans wait until the active run has ended."""
        plan = next(iter(self.pending), None)
        self._suspended = self._run_is_active and plan is not None and plan.method.id != DEFAULT_METHOD
        if plan and not self._suspended:
            self._workers.start(partial(warm_up, plan), self._start_next, self._start_next)
        self.progressed.emit()
        if plan is None:
            self.finished.emit()

    def before_run(self, plan: Plan, then: Callable[[], object]) -> None:
        """Calls `then` once this plan's kernels are ready. An error is left for the run to meet and report."""
        self._run_is_active = True
        if self.pending:
            self._workers.start(partial(warm_up, without_evidence(plan)), lambda _: then(), lambda _: then())
        else:
            then()

    def after_run(self) -> None:
        self._run_is_active = False
        if self._suspended:
            self.start()

    def _start_next(self, _: object) -> None:
        del self.pending[0]
        self.start()
