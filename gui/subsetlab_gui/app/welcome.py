"""The first view: open a table, or try an example."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QGridLayout, QPushButton, QWidget

from subsetlab_gui.widgets.basic import STRETCH, button, column, label, row, tooltip
from subsetlab_resources import EXAMPLES, ICON, Example

_MOST_RECENT = 5


class Welcome(QWidget):
    open_requested = Signal()
    paste_requested = Signal()
    compare_requested = Signal()
    example_chosen = Signal(object)
    file_chosen = Signal(object)
    tour_requested = Signal()

    def __init__(self, recent: Sequence[Path]) -> None:
        super().__init__()
        icon = label()
        icon.setPixmap(QIcon(str(ICON)).pixmap(56, 56))
        self.open_button = button("Open a table…", self.open_requested.emit, "primary")
        self.open_button.setMinimumSize(170, 38)
        self.paste_button = button("Paste", self.paste_requested.emit)
        self.paste_button.setToolTip("Open the cells that you copied in a spreadsheet.")
        self.compare_button = button("Compare methods…", self.compare_requested.emit)
        self.compare_button.setToolTip("Run several methods on several tables, with statistics.")
        for plain in (self.paste_button, self.compare_button):
            plain.setMinimumHeight(38)
        self.example_buttons = {example.id: self._card(example) for example in EXAMPLES}
        grid = QGridLayout()
        grid.setSpacing(12)
        for index, card in enumerate(self.example_buttons.values()):
            grid.addWidget(card, index // 4, index % 4)

        self.recent_buttons = [self._recent_link(path) for path in recent[:_MOST_RECENT]]
        tour = button("Take the five-minute tour", self.tour_requested.emit, "link")
        pitch = "Find the few columns that matter, with an honest score and rules you can read."
        content = column(
            row(icon, column(label("SubsetLab", "hero"), label(pitch, "muted"), spacing=2), STRETCH, tour, spacing=16),
            row(
                self.open_button,
                self.paste_button,
                label("or drop a file here: CSV, Excel, ARFF, MATLAB and more", "muted"),
                STRETCH,
                self.compare_button,
                spacing=16,
            ),
            *([row(label("RECENT", "section"), *self.recent_buttons, STRETCH, spacing=18)] if recent else []),
            column(label("OR TRY AN EXAMPLE", "section"), grid, spacing=10),
            spacing=36,
        )
        self.setLayout(column(STRETCH, row(STRETCH, content, STRETCH), STRETCH))

    def _recent_link(self, path: Path) -> QPushButton:
        name = self.fontMetrics().elidedText(path.name, Qt.TextElideMode.ElideMiddle, 160)
        link = button(name.replace("&", "&&"), lambda: self.file_chosen.emit(path), "link")
        link.setToolTip(tooltip(str(path)))
        return link

    def _card(self, example: Example) -> QPushButton:
        card = button("", lambda: self.example_chosen.emit(example), "example")
        card.setAccessibleName(example.title)
        card.setToolTip(tooltip(example.credit))
        card.setFixedSize(224, 72)
        question = label(example.question, "muted", wrap=True)
        question.setAlignment(Qt.AlignmentFlag.AlignTop)
        card.setLayout(column(label(example.title, "strong"), (question, 1), spacing=4, margin=14))
        return card
