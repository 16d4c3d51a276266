"""Light and dark colours."""

from dataclasses import asdict, dataclass
from string import Template
from typing import cast

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from subsetlab_resources import THEMES

CHOICES = ("System", "Light", "Dark")


@dataclass(frozen=True)
class Colours:
    window: str
    card: str
    border: str
    text: str
    muted: str
    faint: str
    accent: str
    button: str
    tint: str
    error: str
    error_tint: str
    #: After Okabe and Ito: told apart with any kind of colour blindness.
    series: tuple[str, ...]

    def of_class(self, index: int) -> str:
        return self.series[index % len(self.series)]


LIGHT = Colours(
    window="#f3f5f8", card="#ffffff", border="#dde2e9", text="#1b2430", muted="#5a6675", faint="#aab3bf",
    accent="#1565c0", button="#1565c0", tint="#e5effb", error="#b3261e", error_tint="#fbe4e1",
    series=("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#c98a00", "#3aa0dc", "#6b5b95", "#555555"),
)  # fmt: skip
DARK = Colours(
    window="#14181e", card="#1e242c", border="#333c48", text="#e6eaf0", muted="#9ba7b6", faint="#5b6775",
    accent="#6cb2ff", button="#2373d0", tint="#23374f", error="#ff9a90", error_tint="#4a2624",
    series=("#56b4e9", "#f0883e", "#2fc79b", "#e08fbe", "#f0e442", "#8f9dff", "#c9a27e", "#bbbbbb"),
)  # fmt: skip

_current = LIGHT


def colours() -> Colours:
    return _current


def apply(choice: str) -> None:
    global _current
    application = cast(QApplication, QApplication.instance())
    system_is_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    _current = DARK if choice == "Dark" or (choice == "System" and system_is_dark) else LIGHT

    role, palette = QPalette.ColorRole, QPalette(QColor(_current.card), QColor(_current.window))
    for colour, roles in (
        (_current.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (_current.card, (role.Base, role.ToolTipBase)),
        (_current.button, (role.Highlight,)),
        (_current.accent, (role.Link,)),
        (_current.muted, (role.PlaceholderText,)),
        ("white", (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(_current.faint))
    application.setPalette(palette)
    font = application.font()
    font.setPixelSize(13)  # the style sheet's sizes are in pixels, and must keep their proportion to this one
    application.setFont(font)
    sheet = Template((THEMES / "style.qss").read_text(encoding="utf-8"))
    application.setStyleSheet(sheet.substitute(asdict(_current), folder=THEMES.as_posix()))
