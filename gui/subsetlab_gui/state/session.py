"""What is open and what has been run. Panels change it through its methods and follow it through its signals."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from subsetlab.data.dataset import Dataset
from subsetlab.data.opening import Pasted
from subsetlab.data.recipe import Recipe
from subsetlab.data.table import Table
from subsetlab.errors import InputError
from subsetlab.findings import Change, Finding, FixableInputError
from subsetlab.io.origin import ReadOptions
from subsetlab.methods import DEFAULT_METHOD
from subsetlab.roles import SINGLE_ROLES, Kind, Role
from subsetlab.runs.run import Run
from subsetlab.runs.warm_up import covering_plans, warm_up, without_evidence
from subsetlab_gui.state.opening import Opening
from subsetlab_gui.state.workers import Workers

_FRAME_MILLISECONDS = 40
#: A recipe with its data set, or with the reason why there is none.
Assembly = tuple[Recipe, Dataset | BaseException]


class Session(QObject):
    opened = Signal()
    #: A file could not be opened; carries its `Opening`.
    refused = Signal(object)
    #: The table, target or roles changed, or an opening began or ended.
    data_changed = Signal()
    run_started = Signal(object)
    #: A project brought its own runs.
    runs_replaced = Signal()
    #: Many times a second while a run is active, and once after it has ended.
    run_changed = Signal(object)
    failed = Signal(object)
    #: A line for the status bar.
    activity = Signal(str)
    #: Every kernel has been compiled or loaded.
    warmed_up = Signal()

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

        #: The reading that is under way, and the one that gave the open table.
        self.opening: Opening | None = None
        self.last_opened: Opening | None = None

        # Only the newest request is heeded: an older one may finish later.
        self._role_requests = 0
        self._new_kinds: dict[str, Kind] = {}
        self._applying_roles = False
        self._unrehearsed = covering_plans()
        self._warm_up_rests = False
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
        return self.dataset is not None and self.active is None and self.opening is None and not self._applying_roles

    def open(self, source: Path | Pasted, target: str | None = None, options: ReadOptions | None = None) -> None:
        """If the file cannot be read, the table that is open stays so."""
        self._open(
            Opening(source, options or ReadOptions(), previewed=options is not None),
            lambda table: Recipe(table, target),
        )

    def reopen(self, options: ReadOptions) -> None:
        """Read the open table's file another way. The choices about columns that are still there are kept."""
        if self.recipe is not None and self.last_opened is not None and options != self.last_opened.options:
            self._open(Opening(self.last_opened.source, options, previewed=True), self.recipe.moved_to)

    def cancel_opening(self) -> None:
        if self.opening is not None:
            self.opening.token.stop()
            self._set_opening(None)

    def set_target(self, name: str) -> None:
        self.apply(Change(target=name))

    def set_role(self, names: Iterable[str], role: Role | None) -> None:
        """None leaves the columns to the automatic check again."""
        chosen = [name for name in names if name != self.target]
        self.apply(Change(roles=dict.fromkeys(chosen[:1] if role in SINGLE_ROLES else chosen, role)))

    def apply(self, change: Change) -> None:
        if self.recipe is not None:
            self._new_kinds |= change.kinds  # left to the worker, since it copies the table
            self.recipe = self.recipe.changed(replace(change, kinds={}))
            self._reassemble(self.recipe)

    def start(self, run: Run) -> None:
        """Does nothing while another run is active."""
        if self.active is not None:
            return
        self.active = self._waiting = run
        self.runs.append(run)
        if self._unrehearsed:
            # A rehearsal that fails is no loss: the run will meet the same error, and report it.
            rehearsal = partial(warm_up, without_evidence(run.plan))
            self.workers.start(rehearsal, lambda _: self._execute(run), lambda _: self._execute(run))
        else:
            self._execute(run)
        self._frames.start()
        self.run_started.emit(run)

    def restore(self, assembly: Assembly | None, runs: Iterable[Run]) -> None:
        """Replace everything with a project's content."""
        self.stop()
        self.cancel_opening()
        self.runs, self.last_opened = list(runs), None
        self._role_requests += 1
        if assembly is not None:
            self._adopt(self._role_requests, assembly)
        self.opened.emit()
        self.runs_replaced.emit()

    def insert_runs(self, index: int, runs: Iterable[Run]) -> None:
        self.runs[index:index] = runs
        self.runs_replaced.emit()

    def remove(self, run: Run) -> None:
        if run is not self.active:
            self.runs.remove(run)

    def toggle_pause(self) -> None:
        if self.active is not None:
            token = self.active.token
            token.resume() if token.paused else token.pause()
            self._show_frame()

    def stop(self) -> None:
        if self.active is not None:
            self.active.token.stop()
            self._execute(self.active)  # a run that is still waiting for the compiler ends at its first checkpoint
            self._show_frame()

    def close(self) -> None:
        self.cancel_opening()
        self._frames.stop()
        if self.active is not None:
            self.active.token.stop()

    def warm_up(self) -> None:
        """Compile or load the kernels, a plan at a time, while the user picks a file.

        Compiling holds Python's lock, so other methods' plans wait for a run to end.
        """

        def next_plan(_: object) -> None:
            del self._unrehearsed[0]
            self.warm_up()

        plan = next(iter(self._unrehearsed), None)
        self._warm_up_rests = self.active is not None and plan is not None and plan.method.id != DEFAULT_METHOD
        if plan and not self._warm_up_rests:
            self.workers.start(partial(warm_up, plan), next_plan, next_plan)
        self._announce()
        if plan is None:
            self.warmed_up.emit()

    def _announce(self) -> None:
        if self.opening is not None:
            self.activity.emit(f"Opening {self.opening.source.name}…")
        else:
            self.activity.emit("Preparing the fast code for this computer…" if self._unrehearsed else "")

    def _open(self, opening: Opening, make_recipe: Callable[[Table], Recipe]) -> None:
        def finish(outcome: Assembly | BaseException) -> None:
            if opening is not self.opening:
                return
            if isinstance(outcome, BaseException):
                self._set_opening(None)
                self.failed.emit(outcome)
                self.refused.emit(opening)
                return
            self._role_requests += 1
            self.last_opened = opening
            self._adopt(self._role_requests, outcome)
            self._set_opening(None)
            self.opened.emit()

        self.cancel_opening()
        self.workers.start(lambda: assemble(make_recipe(opening.read())), finish, finish)
        self._set_opening(opening)

    def _set_opening(self, opening: Opening | None) -> None:
        self.opening = opening
        self._announce()
        self.data_changed.emit()

    def _reassemble(self, recipe: Recipe) -> None:
        self._role_requests += 1
        self._applying_roles = True
        adopt, retyping = partial(self._adopt, self._role_requests), Change(kinds=dict(self._new_kinds))

        def refuse(error: BaseException) -> None:
            self.failed.emit(error)
            adopt((recipe, error) if not retyping.kinds else None)

        self.workers.start(lambda: assemble(recipe.changed(retyping)), adopt, refuse)
        self.data_changed.emit()

    def _adopt(self, request: int, assembly: Assembly | None) -> None:
        """None says that the new types were refused, so the other changes go ahead without them."""
        if request != self._role_requests:
            return
        self._applying_roles, self._new_kinds = False, {}
        if assembly is None:
            self.apply(Change())
            return
        self.recipe, outcome = assembly
        if isinstance(outcome, Dataset):
            self.dataset, self.problem, self.recipe = outcome, None, Recipe.of(outcome)
        else:
            changes = outcome.changes if isinstance(outcome, FixableInputError) else ()
            self.dataset, self.problem = None, Finding(str(outcome), changes)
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
        if self._warm_up_rests:
            self.warm_up()

    def _show_frame(self) -> None:
        if self.active is not None:
            self.run_changed.emit(self.active)


def assemble(recipe: Recipe) -> Assembly:
    """The user can mend an unusable choice in the panel, so its error is not raised."""
    try:
        return recipe, recipe.build()
    except InputError as error:
        return recipe, error
