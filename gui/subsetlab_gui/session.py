"""What is open and what has been run. Panels change it through its methods and follow it through its signals."""

from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from subsetlab.data.dataset import Dataset
from subsetlab.data.findings import Change, Finding, Mendable
from subsetlab.data.readers import open_table
from subsetlab.data.recipe import Recipe
from subsetlab.data.roles import SINGLE_ROLES, Role
from subsetlab.data.table import Table
from subsetlab.errors import InputError
from subsetlab.runs.run import Run
from subsetlab.runs.warm_up import covering_plans, rehearse
from subsetlab_gui.workers import Workers

_FRAME_MILLISECONDS = 40


class Session(QObject):
    #: A table was opened; carries its name.
    opened = Signal(str)
    #: The table, target or roles changed.
    data_changed = Signal()
    run_started = Signal(object)
    #: Many times a second while a run is active, and once after it has ended.
    run_changed = Signal(object)
    failed = Signal(object)
    #: A line for the status bar.
    activity = Signal(str)

    def __init__(self, parent: QObject, workers: Workers) -> None:
        super().__init__(parent)
        self.workers = workers
        #: The open table with the user's choices about it.
        self.recipe: Recipe | None = None
        #: None, with the reason in `problem`, if the target and roles do not make a usable data set.
        self.dataset: Dataset | None = None
        self.problem: Finding | None = None
        self.active: Run | None = None
        #: Oldest first.
        self.runs: list[Run] = []

        # Only the newest request of each kind is heeded: an older one may finish later.
        self._opening: Path | None = None
        self._open_requests = self._role_requests = 0
        self._applying_roles = False
        self._unrehearsed = covering_plans()
        self._waiting: Run | None = None
        # The window looks at the run on its own beat, so a fast search can never flood it with updates.
        self._frames = QTimer(self, interval=_FRAME_MILLISECONDS)
        self._frames.timeout.connect(self._show_frame)

    @property
    def table(self) -> Table | None:
        return self.recipe.table if self.recipe else None

    @property
    def target(self) -> str | None:
        return self.recipe.target if self.recipe else None

    @property
    def roles(self) -> Mapping[str, Role]:
        return self.recipe.roles if self.recipe else {}

    @property
    def can_run(self) -> bool:
        return self.dataset is not None and self.active is None and self._opening is None and not self._applying_roles

    def open(self, path: Path, target: str | None = None) -> None:
        """If the file cannot be read, the table that is open stays so."""
        self._open_requests += 1
        request, self._opening = self._open_requests, path

        def read() -> tuple[Recipe, Dataset | InputError]:
            recipe = Recipe(open_table(path), target)
            return recipe, _assemble(recipe)

        def finish(outcome: tuple[Recipe, Dataset | InputError] | BaseException) -> None:
            if request != self._open_requests:
                return
            self._opening = None
            if isinstance(outcome, BaseException):
                self.failed.emit(outcome)
                self.data_changed.emit()
            else:
                self._role_requests += 1
                self.recipe = outcome[0]
                self._adopt(self._role_requests, outcome[1])
                self.opened.emit(path.name)
            self._announce()

        self.workers.start(read, finish, finish)
        self._announce()
        self.data_changed.emit()

    def set_target(self, name: str) -> None:
        self.apply(Change(target=name))

    def set_role(self, names: Iterable[str], role: Role | None) -> None:
        """None leaves the columns to the automatic check again."""
        chosen = [name for name in names if name != self.target]
        self.apply(Change(roles=dict.fromkeys(chosen[:1] if role in SINGLE_ROLES else chosen, role)))

    def apply(self, change: Change) -> None:
        if self.recipe is not None:
            self.recipe = self.recipe.changed(change)
            self._reassemble(self.recipe)

    def start(self, run: Run) -> None:
        """Does nothing while another run is active."""
        if self.active is not None:
            return
        self.active = self._waiting = run
        self.runs.append(run)
        if self._unrehearsed:
            # A rehearsal that fails is no loss: the run will meet the same error, and report it.
            self.workers.start(partial(rehearse, run.plan), lambda _: self._execute(run), lambda _: self._execute(run))
        else:
            self._execute(run)
        self._frames.start()
        self.run_started.emit(run)

    def remove(self, run: Run) -> None:
        if run is not self.active:
            self.runs.remove(run)

    def toggle_pause(self) -> None:
        if self.active is not None:
            control = self.active.control
            control.resume() if control.paused else control.pause()
            self._show_frame()

    def stop(self) -> None:
        if self.active is not None:
            self.active.control.stop()
            self._execute(self.active)  # a run that is still waiting for the compiler ends at its first checkpoint
            self._show_frame()

    def close(self) -> None:
        self._frames.stop()
        if self.active is not None:
            self.active.control.stop()

    def warm_up(self) -> None:
        """Compile or load the kernels, a plan at a time, while the user picks a file."""

        def next_plan(_: object) -> None:
            del self._unrehearsed[0]
            self.warm_up()

        if self._unrehearsed:
            self.workers.start(partial(rehearse, self._unrehearsed[0]), next_plan, next_plan)
        self._announce()

    def _announce(self) -> None:
        if self._opening is not None:
            self.activity.emit(f"Opening {self._opening.name}…")
        else:
            self.activity.emit("Preparing the fast code for this computer…" if self._unrehearsed else "")

    def _reassemble(self, recipe: Recipe) -> None:
        self._role_requests += 1
        self._applying_roles = True
        adopt = partial(self._adopt, self._role_requests)
        self.workers.start(recipe.build, adopt, adopt)
        self.data_changed.emit()

    def _adopt(self, request: int, outcome: Dataset | BaseException) -> None:
        if request != self._role_requests:
            return
        self._applying_roles = False
        if isinstance(outcome, Dataset):
            self.dataset, self.problem, self.recipe = outcome, None, Recipe.of(outcome)
        else:
            text = str(outcome) if isinstance(outcome, InputError) else f"Something went wrong: {outcome!r}"
            self.dataset, self.problem = None, Finding(text, outcome.changes if isinstance(outcome, Mendable) else ())
        self.data_changed.emit()

    def _execute(self, run: Run) -> None:
        if run is self._waiting:
            self._waiting = None
            self.workers.start(run.execute, self._end_run, self._end_run)

    def _end_run(self, outcome: object) -> None:
        self._frames.stop()
        run, self.active = self.active, None
        if isinstance(outcome, BaseException):
            self.failed.emit(outcome)
        self.run_changed.emit(run)

    def _show_frame(self) -> None:
        if self.active is not None:
            self.run_changed.emit(self.active)


def _assemble(recipe: Recipe) -> Dataset | InputError:
    """The data set, or why there is none. The user can mend that in the panel, so it is not raised."""
    try:
        return recipe.build()
    except InputError as error:
        return error
