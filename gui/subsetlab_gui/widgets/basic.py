"""Small building blocks. `look` picks a rule in the style sheet."""

from collections.abc import Callable
from html import escape
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QMargins, QMimeData, QSize, Qt
from PySide6.QtGui import QAction, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QDialog,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

#: In a row or a column, the space that is left over.
STRETCH = None
Widget = TypeVar("Widget", bound=QWidget)


def named(widget: Widget, name: str) -> Widget:
    """Gives it the name that a screen reader announces."""
    widget.setAccessibleName(name)
    return widget


def label(text: str = "", look: str = "", wrap: bool = False) -> QLabel:
    """Always plain text: a column called `<b>` must read as that."""
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("look", look)
    if wrap:
        made.setMinimumWidth(1)  # or one long word would widen the whole panel
    return made


def button(text: str, clicked: Callable[[], object] | None = None, look: str = "", tip: str = "") -> QPushButton:
    made = QPushButton(text)
    made.setProperty("look", look)
    made.setCursor(Qt.CursorShape.PointingHandCursor)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if tip:
        made.setToolTip(tooltip(tip))
    if clicked is not None:
        made.clicked.connect(lambda: clicked())
    return made


def menu_button(text: str, menu: QMenu, tip: str = "") -> QPushButton:
    made = button(text, look="menu", tip=tip)
    made.setMenu(menu)
    return made


def add_action(
    owner: QWidget, text: str, triggered: Callable[[], object], keys: QKeySequence.StandardKey | str = ""
) -> QAction:
    action = owner.addAction(text)
    action.setShortcut(keys)
    action.triggered.connect(lambda: triggered())
    return action


def restyle(widget: QWidget, look: str) -> None:
    widget.setProperty("look", look)
    widget.style().polish(widget)


def local_files(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]


def tooltip(*lines: str) -> str:
    """Plain lines as a tooltip that wraps, and that Qt will not read as markup."""
    return f"<qt>{'<br>'.join(map(escape, lines))}</qt>"


Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
#: The same on every side, or left, top, right and bottom.
Margin = int | tuple[int, int, int, int]


def row(*parts: Part, spacing: int = 8, margin: Margin = 0) -> QBoxLayout:
    """A part may come with its stretch factor, as a pair."""
    return _fill(QHBoxLayout(), parts, spacing, margin)


def column(*parts: Part, spacing: int = 8, margin: Margin = 0) -> QBoxLayout:
    return _fill(QVBoxLayout(), parts, spacing, margin)


def _fill(layout: QBoxLayout, parts: tuple[Part, ...], spacing: int, margin: Margin) -> QBoxLayout:
    layout.setSpacing(spacing)
    layout.setContentsMargins(QMargins() + margin if isinstance(margin, int) else QMargins(*margin))
    for part in parts:
        item, stretch = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item, stretch)
        else:
            layout.addWidget(item, stretch)
    return layout


class Frame(QFrame):
    def __init__(self, look: str = "", layout: QLayout | None = None) -> None:
        super().__init__()
        self.setProperty("look", look)
        if layout is not None:
            self.setLayout(layout)


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
    area.setWidget(content)
    return area


def stack(*pages: QWidget) -> QStackedWidget:
    made = QStackedWidget()
    for page in pages:
        made.addWidget(page)
    return made


class Dialog(QDialog):
    """Deleted once it is closed."""

    def __init__(self, parent: QWidget | None, title: str, width: int, height: int) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(width, height)


class ShortLabel(QLabel):
    """One line of plain text that is cut short, rather than widening its panel."""

    def __init__(self, text: str = "", look: str = "") -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        self.setProperty("look", look)

    def minimumSizeHint(self) -> QSize:
        return QSize(30, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width() + 1)
        QPainter(self).drawText(self.rect(), self.alignment(), text)
