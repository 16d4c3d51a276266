"""The runs: the active one, the earlier ones, and the user's edits to their results."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import QObject, Signal

from subsetlab.reporting.rules.summary import with_rules
from subsetlab.rules.model import RuleSet
from subsetlab.runs.result import Result
from subsetlab.runs.run import Run
from subsetlab.runs.warm_up import for_task
from subsetlab.tasks import CancellationToken
from subsetlab_gui.state.jobs import JobControl
from subsetlab_gui.state.warm_up import WarmUp
from subsetlab_gui.state.workers import Workers

_FRAME_MILLISECONDS = 40


class RunState(JobControl[Run]):
    #: The list was replaced or added to by a project's runs.
    replaced = Signal()
    #: Carries the run.
    removed = Signal(object)
    #: Carries a run whose rules were edited, or for which a subset was picked or refused.
    edited = Signal(object)

    def __init__(self, parent: QObject, workers: Workers, warm_up: WarmUp) -> None:
        super().__init__(parent, workers, _FRAME_MILLISECONDS)
        self._warm_up = warm_up
        #: Oldest first.
        self.all: list[Run] = []
        self._picking: dict[Run, CancellationToken] = {}

    def restore(self, runs: Iterable[Run]) -> None:
        self.all = list(runs)
        self.replaced.emit()

    def insert(self, index: int, runs: Iterable[Run]) -> None:
        self.restore([*self.all[:index], *runs, *self.all[index:]])

    def remove(self, run: Run) -> None:
        if run is not self.active:
            self.all.remove(run)
            self.removed.emit(run)

    def pick(self, run: Run, names: Iterable[str]) -> None:
        """Make these columns the subset of a run that has ended. A newer pick for it cancels this one."""
        if not run.state.ended:
            return
        if run in self._picking:
            self._picking[run].stop()
        self._picking[run] = token = CancellationToken()

        def finish(outcome: Result | BaseException) -> None:
            if not token.stopped:
                del self._picking[run]
                run.adopt(outcome) if isinstance(outcome, Result) else self._workers.failed.emit(outcome)
                self.edited.emit(run)

        self._workers.start(partial(run.pick, list(names), token), finish, finish)

    def edit_rules(self, run: Run, rules: RuleSet) -> None:
        """The summary and the exports follow, since they read the run's result."""
        run.result = with_rules(run.answer, rules)
        self.edited.emit(run)

    def _prepare(self, job: Run) -> None:
        self.all.append(job)
        self._warm_up.before_run(for_task(job.plan, job.dataset.task), partial(self._execute, job))

    def _end(self, job: Run, outcome: object) -> None:
        super()._end(job, outcome)
        self._warm_up.after_run()
