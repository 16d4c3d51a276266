"""Saving, opening and autosaving the project, and asking before work is lost."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from subsetlab.data.recipe import Recipe
from subsetlab.errors import InputError
from subsetlab.reporting.exports import protect_source
from subsetlab.runs.run import Ending, Run, State
from subsetlab.storage import PROJECT_SUFFIX
from subsetlab.storage.project.archive import ChangedOnDisk, open_project_file, project_checksum, save_project
from subsetlab.storage.project.merging import fingerprints, new_runs
from subsetlab.storage.project.record import Project, ProjectFile
from subsetlab_gui.export.saving import Saver
from subsetlab_gui.project.conflict import ConflictAnswer, ask_about_conflict
from subsetlab_gui.project.recovery import Autosave
from subsetlab_gui.state.data import Assembly, assemble
from subsetlab_gui.state.session import Session

#: Changes within this time, such as the keystrokes of one setting, share an autosave.
_AUTOSAVE_MILLISECONDS = 1000
#: A project's content, to compare with what was saved. Empty if there is nothing to lose.
Snapshot = tuple[object, ...]


class ProjectController(QObject):
    #: The file's name, or whether there are unsaved changes, may have changed.
    changed = Signal()
    #: A project file was opened or saved; carries its path.
    used = Signal(object)
    recovered = Signal()

    def __init__(self, owner: QWidget, session: Session) -> None:
        super().__init__(owner)
        self._owner, self._session = owner, session
        self._saver, self.autosave = Saver(owner, session), Autosave()
        self._file: ProjectFile | None = None
        #: The save that is under way, then those that wait for it.
        self._saves: list[Callable[[], None]] = []
        self._saved: Snapshot = ()
        self._autosaved: Snapshot = ()
        #: The run that was still going at the last save.
        self._saved_so_far: Run | None = None
        self._source: object = None
        self._autosaving = self._warned = False
        #: A recovered file is kept until its work has been saved again.
        self._recovered: Autosave | None = None
        self._delay = QTimer(self, interval=_AUTOSAVE_MILLISECONDS, singleShot=True)
        self._delay.timeout.connect(self._autosave)
        session.changed.connect(self._follow_change)
        session.data.opened.connect(self._follow_table)
        session.runs.progressed.connect(lambda: self._autosave() if session.runs.active is None else None)

    @property
    def path(self) -> Path | None:
        return self._file.path if self._file else None

    @property
    def unsaved(self) -> bool:
        active = self._session.runs.active
        return self._snapshot() != self._saved or (
            active is not None and active.result is not None and active is not self._saved_so_far
        )

    def save(self, then: Callable[[], object] = lambda: None, ask: bool = False) -> None:
        """`then` is called only once the file is safely written."""
        table = self._session.data.table
        name = self.path.name if self.path else f"{Path(table.name).stem if table else 'project'}{PROJECT_SUFFIX}"
        path = self.path
        if path is not None:
            self._saver.folder = path.parent
        if path is None or ask:
            path = self._saver.ask_file("Save the project", name, [PROJECT_SUFFIX[1:]])
        if path is not None:
            # One at a time, or a save would mistake the previous one for another window's change.
            self._saves.append(partial(self._write, path, then))
            if len(self._saves) == 1:
                self._saves[0]()

    def open(self, path: Path, recovered: Autosave | None = None) -> None:
        def read() -> tuple[Project, ProjectFile, Assembly | None]:
            project, file = open_project_file(path)
            return project, file, assemble(project.recipe) if project.recipe else None

        def opened(project: Project, file: ProjectFile, assembly: Assembly | None) -> None:
            if self._file is not before and self.path is not None and self.path.resolve() == path.resolve():
                self.open(path)  # the work that is being left was saved into this very file
                return
            self._session.restore(project, assembly)
            self._file, self._recovered = project.autosave_of if recovered else file, recovered
            self._saved = () if recovered else self._snapshot()
            self.recovered.emit() if recovered else self.used.emit(path)
            self._autosave()

        before = self._file
        # Read first, so that nobody gives up their work for a file that will not open.
        activity = f"Opening {path.name}…"
        self._session.workers.start(read, lambda parts: self.leave(partial(opened, *parts)), activity=activity)

    def leave(self, then: Callable[[], object]) -> None:
        """Call `then` once the work is saved or given up, and never if the user would rather stay."""
        if not self.unsaved:
            then()
            return
        buttons = QMessageBox.StandardButton
        answer = QMessageBox.question(
            self._owner, "Save your work?", "Save the table, its settings and the runs as a project?",
            buttons.Save | buttons.Discard | buttons.Cancel, buttons.Save,
        )  # fmt: skip
        if answer == buttons.Save:
            self.save(then)
        elif answer == buttons.Discard:
            then()

    def leave_table(self, then: Callable[[], object]) -> None:
        """Runs are kept when another table opens, so this asks only if there are choices that no run has used."""
        recipe = self._session.data.recipe
        held = recipe is None or any(Recipe.of(run.dataset) == recipe for run in self._session.runs.all)
        self.leave(then) if not held and self._has_choices() else then()

    def close(self) -> None:
        """After the workers have ended. The user has saved the work, or given it up."""
        self._delay.stop()
        self._drop_autosaves()

    def _write(self, path: Path, then: Callable[[], object]) -> None:
        session, table, known = self._session, self._session.data.table, self._file
        project, snapshot, active = self._session.as_project(), self._snapshot(), session.runs.active
        if active is not None and active.result is not None and not active.state.ended:
            ending = Ending(State.STOPPED, active.seconds, active.result)
            so_far = Run(active.dataset, active.plan, test=active.test, ending=ending)
            project = replace(project, runs=(*project.runs, so_far))

        def write() -> ProjectFile:
            protect_source(table.source if table else None, path)
            return save_project(project, path, known)

        def saved(file: ProjectFile) -> None:
            self._file, self._saved, self._saved_so_far = file, snapshot, active
            session.activity.emit(f"Saved {path}")
            self.used.emit(path)
            self._autosave()
            del self._saves[0]
            if self._saves:
                self._saves[0]()
            then()

        def failed(error: BaseException) -> None:
            self._saves.clear()
            if known is not None and isinstance(error, ChangedOnDisk):
                self._resolve_conflict(known, then)
            else:
                session.failed.emit(error)

        session.workers.start(write, saved, failed, "Saving…")

    def _resolve_conflict(self, known: ProjectFile, then: Callable[[], object]) -> None:
        def save_over(file: ProjectFile, stored: Sequence[Run] = ()) -> None:
            if self._file is not known:  # other work has been opened meanwhile
                return
            own = fingerprints(self._session.as_project().runs)
            # A run that was in the file before, and was removed or edited here, does not come back.
            if added := new_runs(stored, (*known.runs, *own)):
                self._session.runs.insert(sum(each in known.runs for each in own), added)
            self._file = file
            self.save(then)

        choice = ask_about_conflict(self._owner, known.path)
        start = partial(self._session.workers.start, activity="Saving…")
        if choice is ConflictAnswer.KEEP_BOTH:
            start(partial(open_project_file, known.path), lambda read: save_over(read[1], read[0].runs))
        elif choice is ConflictAnswer.REPLACE:
            start(lambda: replace(known, checksum=project_checksum(known.path)), save_over)
        elif choice is ConflictAnswer.SAVE_AS:
            self.save(then, ask=True)

    def _follow_change(self) -> None:
        self.changed.emit()
        if not self._delay.isActive():
            self._delay.start()

    def _follow_table(self) -> None:
        """Another table starts another project, so that Save does not overwrite the saved one with it."""
        opening = self._session.data.last_opened
        if opening is not None and opening.source != self._source:
            self._file, self._saved = None, self._saved if self._session.runs.all else ()
        self._source = opening and opening.source

    def _has_choices(self) -> bool:
        recipe = self._session.data.recipe
        return recipe is not None and bool(recipe.roles or recipe.table.kinds or recipe.table.source is None)

    def _snapshot(self) -> Snapshot:
        project = self._session.as_project()
        if not (project.runs or self._has_choices() or self.path):
            return ()
        return project.recipe, project.plan, project.test, *((run, run.result) for run in project.runs)

    def _autosave(self) -> None:
        self.changed.emit()
        snapshot = self._snapshot()
        snapshot = () if snapshot == self._saved else snapshot
        if self._autosaving or snapshot == self._autosaved:
            return
        self._autosaved = snapshot
        if not snapshot:
            self._drop_autosaves()
            return

        def ended(outcome: object) -> None:
            self._autosaving = False
            if isinstance(outcome, BaseException) and not self._warned:
                self._warned = True
                self._session.failed.emit(InputError(f"Autosave failed, so save your work yourself. {outcome}"))
            elif isinstance(outcome, ProjectFile) and self._recovered is not None:
                self._recovered.discard()
                self._recovered = None
            self._autosave()

        self._autosaving = True
        self.autosave.claim()
        project = replace(self._session.as_project(), autosave_of=self._file)
        self._session.workers.start(partial(save_project, project, self.autosave.path), ended, ended)

    def _drop_autosaves(self) -> None:
        for autosave in filter(None, (self.autosave, self._recovered)):
            autosave.discard()
        self._recovered = None
