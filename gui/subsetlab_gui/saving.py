"""Asking where to save, and saving off the window's thread."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from subsetlab_gui.preferences import Preferences
from subsetlab_gui.session import Session


class Saver:
    def __init__(self, owner: QWidget, session: Session) -> None:
        self._owner, self._session = owner, session
        self._folder: Path | None = None

    @property
    def folder(self) -> Path:
        """Where the user last saved, or else last opened a file."""
        return self._folder or Path(Preferences().text("folder", str(Path.home())))

    @folder.setter
    def folder(self, folder: Path) -> None:
        self._folder = folder

    def ask_file(self, title: str, file_name: str, kinds: Sequence[str]) -> Path | None:
        """A path that ends in one of the kinds."""
        filters = {f"{kind.upper()} (*.{kind})": kind for kind in kinds}
        start = str(self.folder / file_name)
        chosen, picked = QFileDialog.getSaveFileName(self._owner, title, start, ";;".join(filters))
        if not chosen:
            return None
        path = Path(chosen)
        self.folder = path.parent
        if path.suffix[1:].lower() in kinds:
            return path
        path = path.with_name(f"{path.name}.{filters.get(picked, kinds[0])}")  # the dialog has not asked about this one
        return path if not path.exists() or self._may_replace([path.name]) else None

    def ask_folder(self, file_names: Iterable[str]) -> Path | None:
        """A folder into which these files may be written."""
        chosen = QFileDialog.getExistingDirectory(self._owner, "Export into a folder", str(self.folder))
        if not chosen:
            return None
        self.folder = Path(chosen)
        existing = [name for name in file_names if (self.folder / name).exists()]
        return self.folder if not existing or self._may_replace(existing) else None

    def write(self, task: Callable[[], object], confirmation: str) -> None:
        self.work("Saving…", task, lambda _: self._session.activity.emit(confirmation))

    def work(self, activity: str, task: Callable[[], object], done: Callable[..., object]) -> None:
        """Shows `activity` in the status bar until the task has ended, and reports its error if it fails."""
        session = self._session

        def ended(then: Callable[..., object], outcome: object) -> None:
            session.activity.emit("")
            then(outcome)

        session.activity.emit(activity)
        session.workers.start(task, partial(ended, done), partial(ended, session.failed.emit))

    def _may_replace(self, names: list[str]) -> bool:
        buttons = QMessageBox.StandardButton
        question = f"This folder already has {', '.join(names)}. Replace {'it' if len(names) == 1 else 'them'}?"
        answer = QMessageBox.question(self._owner, "Replace?", question, buttons.Yes | buttons.No, buttons.No)
        return answer == buttons.Yes
