"""The first view: open a table, or try an example."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QGridLayout, QPushButton, QWidget

from subsetlab_gui.widgets import STRETCH, button, column, label, row, tooltip
from subsetlab_resources import EXAMPLES, ICON, Example


class Welcome(QWidget):
    open_requested = Signal()
    paste_requested = Signal()
    compare_requested = Signal()
    example_chosen = Signal(object)

    def __init__(self) -> None:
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
        for place, card in enumerate(self.example_buttons.values()):
            grid.addWidget(card, place // 4, place % 4)

        pitch = "Find the few columns that matter, with an honest score and rules you can read."
        content = column(
            row(icon, column(label("SubsetLab", "hero"), label(pitch, "muted"), spacing=2), STRETCH, spacing=16),
            row(
                self.open_button,
                self.paste_button,
                label("or drop a file here: CSV, Excel, ARFF, MATLAB and more", "muted"),
                STRETCH,
                self.compare_button,
                spacing=16,
            ),
            column(label("OR TRY AN EXAMPLE", "section"), grid, spacing=10),
            spacing=36,
        )
        self.setLayout(column(STRETCH, row(STRETCH, content, STRETCH), STRETCH))

    def _card(self, example: Example) -> QPushButton:
        card = button("", lambda: self.example_chosen.emit(example), "example")
        card.setAccessibleName(example.title)
        card.setToolTip(tooltip(example.credit))
        card.setFixedSize(224, 72)
        question = label(example.question, "muted", wrap=True)
        question.setAlignment(Qt.AlignmentFlag.AlignTop)
        card.setLayout(column(label(example.title, "strong"), (question, 1), spacing=4, margin=14))
        return card
