"""What the window remembers between launches: its layout, its theme and the recent files."""

from pathlib import Path

from platformdirs import user_config_path
from PySide6.QtCore import QByteArray, QSettings

_MAX_RECENT = 8


class Preferences:
    def __init__(self) -> None:
        path = user_config_path("subsetlab", appauthor=False) / "window.ini"
        self._stored = QSettings(str(path), QSettings.Format.IniFormat)

    def layout(self, key: str) -> QByteArray:
        value = self._stored.value(key)
        return value if isinstance(value, QByteArray) else QByteArray()

    def text(self, key: str, default: str = "") -> str:
        return str(self._stored.value(key, default))

    def remember(self, key: str, value: str | QByteArray) -> None:
        self._stored.setValue(key, value)

    @property
    def recent(self) -> list[Path]:
        """Newest first. Missing files stay listed, because checking a disconnected drive could hang the window."""
        return [Path(line) for line in self.text("recent").split("\n") if line]

    def add_recent(self, path: Path) -> None:
        listed = dict.fromkeys([path.absolute(), *self.recent])
        self.remember("recent", "\n".join(map(str, list(listed)[:_MAX_RECENT])))
