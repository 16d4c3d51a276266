"""Asking where to save, and saving off the window's thread."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from subsetlab.io.writing.folder import Survey
from subsetlab_gui.state.preferences import Preferences
from subsetlab_gui.state.session import Session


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
        return path if not path.exists() or self._may_replace(Survey([path.name], [], [])) else None

    def ask_folder(self, survey: Callable[[Path], Survey], then: Callable[[Path], object]) -> None:
        """Calls `then` with a folder, once the user has agreed to what an export would replace and remove there."""
        chosen = QFileDialog.getExistingDirectory(self._owner, "Export into a folder", str(self.folder))
        if not chosen:
            return
        self.folder = folder = Path(chosen)

        def surveyed(found: Survey) -> None:
            if not (found.replaced or found.removed) or self._may_replace(found):
                then(folder)

        self._session.workers.start(partial(survey, folder), surveyed, activity="Checking the folder…")

    def write(self, task: Callable[[], object], confirmation: str) -> None:
        self._session.workers.start(task, lambda _: self._session.activity.emit(confirmation), activity="Saving…")

    def _may_replace(self, survey: Survey) -> bool:
        buttons = QMessageBox.StandardButton
        answer = QMessageBox.question(self._owner, "Replace?", _question(survey), buttons.Yes | buttons.No, buttons.No)
        return answer == buttons.Yes


def _question(survey: Survey) -> str:
    replaced, removed, changed = map(", ".join, survey)
    parts = [
        changed and f"Your own work may be lost: {changed} may have been edited, or come from another program.",
        replaced and f"This replaces {replaced}.",
        removed and f"It removes what is left of the earlier export: {removed}.",
        "Continue?",
    ]
    return "\n\n".join(filter(None, parts))
