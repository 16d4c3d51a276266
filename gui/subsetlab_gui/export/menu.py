"""The Export menu, for a run or for an experiment."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Generic, TypeVar

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from subsetlab.io.writing.atomic import write_file
from subsetlab.reporting.exports import Export, HasSources
from subsetlab_gui.export.rendering import PICTURE_FORMATS, Picture
from subsetlab_gui.export.saving import Saver
from subsetlab_gui.widgets.basic import add_action

Subject = TypeVar("Subject", bound=HasSources)
#: Whether an entry has anything to save for a subject. None means that it always has.
Suits = Callable[[Subject], object] | None


class ExportMenu(QMenu, Generic[Subject]):
    def __init__(self, parent: QWidget, saver: Saver, subject: Callable[[], Subject | None]) -> None:
        """`subject` gives what is to be exported now, if anything."""
        super().__init__("&Export", parent)
        self._saver, self._subject = saver, subject
        self.offers: dict[QAction, Suits[Subject]] = {}
        self.aboutToShow.connect(self.refresh)

    def refresh(self) -> None:
        subject = self._subject()
        self.menuAction().setEnabled(subject is not None)
        for action, suits in self.offers.items():
            action.setEnabled(subject is not None and (suits is None or bool(suits(subject))))

    def add(
        self, text: str, save: Callable[[Subject], object], suits: Suits[Subject] = None, submenu: QMenu | None = None
    ) -> QAction:
        action = add_action(submenu or self, text, lambda: save(subject) if (subject := self._subject()) else None)
        self.offers[action] = suits
        return action

    def add_file(self, export: Export[Subject], submenu: QMenu | None = None) -> None:
        def save(subject: Subject) -> None:
            if path := self._saver.ask_file(export.title, export.file_name, [Path(export.file_name).suffix[1:]]):
                self._saver.write(partial(export.write, subject, path), f"Saved {path}")

        self.add(f"{export.title}…", save, export.suits, submenu)

    def add_picture(self, name: str, picture: Picture[Subject], submenu: QMenu | None = None) -> None:
        def save(subject: Subject) -> None:
            if path := self._saver.ask_file(picture.title, name, PICTURE_FORMATS):
                content = picture.render(subject, path.suffix[1:].lower())
                self._saver.write(partial(write_file, path, content), f"Saved {path}")

        self.add(f"{picture.title}…", save, picture.suits, submenu)
