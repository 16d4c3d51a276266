"""The question when a project's file has changed on disk."""

from enum import Enum
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QMessageBox, QWidget


class ConflictAnswer(Enum):
    KEEP_BOTH = "Keep both"
    SAVE_AS = "Save as…"
    REPLACE = "Replace"


def ask_about_conflict(owner: QWidget, path: Path) -> ConflictAnswer | None:
    """None if the user cancels."""
    text = f"{path.name} has changed since you opened or saved it here. Another window may have saved runs in it."
    box = QMessageBox(
        QMessageBox.Icon.Warning, "The project has changed", text, QMessageBox.StandardButton.Cancel, owner
    )
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setInformativeText(
        "Keep both: save its runs and yours, with your table and settings.\n\n"
        "Save as: leave it as it is, and save under another name.\n\n"
        "Replace: save only your work. Its other runs are lost."
    )
    roles = QMessageBox.ButtonRole
    keep_both = box.addButton(ConflictAnswer.KEEP_BOTH.value, roles.AcceptRole)
    choices: dict[QAbstractButton, ConflictAnswer] = {
        keep_both: ConflictAnswer.KEEP_BOTH,
        box.addButton(ConflictAnswer.SAVE_AS.value, roles.AcceptRole): ConflictAnswer.SAVE_AS,
        box.addButton(ConflictAnswer.REPLACE.value, roles.DestructiveRole): ConflictAnswer.REPLACE,
    }
    box.setDefaultButton(keep_both)
    box.exec()
    box.deleteLater()
    return choices.get(box.clickedButton())
