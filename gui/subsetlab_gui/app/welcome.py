"""The first view: open a table, or try an example."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QGridLayout, QPushButton, QWidget

from subsetlab_gui.app.commands import Commands
from subsetlab_gui.widgets.basic import STRETCH, button, column, label, row
from subsetlab_resources import EXAMPLES, ICON, Example

_MAX_RECENT = 5
_CARDS_IN_A_ROW = 3


class Welcome(QWidget):
    def __init__(self, commands: Commands, recent: Sequence[Path]) -> None:
        super().__init__()
        self._commands = commands
        icon = label()
        icon.setPixmap(QIcon(str(ICON)).pixmap(56, 56))
        self.open_button = button("Open a table…", commands.choose_file, "primary")
        self.open_button.setMinimumSize(170, 38)
        self.paste_button = button("Paste", commands.paste, tip="Open the cells that you copied in a spreadsheet.")
        tip = "Run several methods on several tables, with statistics."
        self.compare_button = button("Compare methods…", commands.show_compare, tip=tip)
        for plain in (self.paste_button, self.compare_button):
            plain.setMinimumHeight(38)
        self.example_buttons = {example.id: self._card(example) for example in EXAMPLES}
        grid = QGridLayout()
        grid.setSpacing(12)
        for index, card in enumerate(self.example_buttons.values()):
            grid.addWidget(card, *divmod(index, _CARDS_IN_A_ROW))

        self.recent_buttons = [self._recent_link(path) for path in recent[:_MAX_RECENT]]
        tour = button("Take the five-minute tour", partial(commands.show_manual, "tour"), "link")
        pitch = "Find the few columns that matter, with an honest score and rules you can read."
        drop = label("or drop a file here: CSV, Excel, ARFF, MATLAB and more", "muted")
        content = column(
            row(icon, column(label("SubsetLab", "hero"), label(pitch, "muted"), spacing=2), STRETCH, tour, spacing=16),
            row(self.open_button, self.paste_button, drop, STRETCH, self.compare_button, spacing=16),
            *([row(label("RECENT", "section"), *self.recent_buttons, STRETCH, spacing=18)] if recent else []),
            column(label("OR TRY AN EXAMPLE", "section"), grid, spacing=10),
            spacing=36,
        )
        self.setLayout(column(STRETCH, row(STRETCH, content, STRETCH), STRETCH))

    def _recent_link(self, path: Path) -> QPushButton:
        name = self.fontMetrics().elidedText(path.name, Qt.TextElideMode.ElideMiddle, 160)
        return button(name.replace("&", "&&"), partial(self._commands.open_file, path), "link", str(path))

    def _card(self, example: Example) -> QPushButton:
        card = button("", partial(self._commands.open_file, example.path, example.target), "example", example.credit)
        card.setAccessibleName(example.title)
        card.setFixedSize(290, 68)
        question = label(example.question, "muted", wrap=True)
        question.setAlignment(Qt.AlignmentFlag.AlignTop)
        card.setLayout(column(label(example.title, "strong"), (question, 1), spacing=4, margin=14))
        return card
