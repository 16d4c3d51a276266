"""The question when a project's file has changed on disk."""

from enum import Enum
from pathlib import Path
from typing import cast

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QMessageBox, QPushButton, QWidget


class ConflictAnswer(Enum):
    KEEP_BOTH = "Keep both"
    SAVE_AS = "Save as…"
    REPLACE = "Replace"


def ask_about_conflict(owner: QWidget, path: Path) -> ConflictAnswer | None:
    """None if the user cancels."""
    text = f"{path.name} has changed since you opened or saved it here. Another window may have saved runs in it."
    cancel = QMessageBox.StandardButton.Cancel
    box = QMessageBox(QMessageBox.Icon.Warning, "The project has changed", text, cancel, owner)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setInformativeText(
        "Keep both: save its runs and yours, with your table and settings.\n\n"
        "Save as: leave it as it is, and save under another name.\n\n"
        "Replace: save only your work. Its other runs are lost."
    )
    roles = QMessageBox.ButtonRole
    choices: dict[QAbstractButton, ConflictAnswer] = {}
    for answer in ConflictAnswer:
        role = roles.DestructiveRole if answer is ConflictAnswer.REPLACE else roles.AcceptRole
        choices[box.addButton(answer.value, role)] = answer
    box.setDefaultButton(cast(QPushButton, next(iter(choices))))
    box.exec()
    box.deleteLater()
    return choices.get(box.clickedButton())
