"""The user's log folder: a file for each session that met an unexpected error or ended in a crash."""

import faulthandler
import os
import platform
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from platformdirs import user_log_path
from PySide6.QtCore import QLockFile, qVersion

from subsetlab.version import __version__

_LOGS_KEPT = 20


@dataclass(frozen=True)
class LogEntry:
    text: str
    #: None if the log could not be written.
    path: Path | None


class ErrorLog:
    """A folder that cannot be written never stops the program: the dialog still has the details."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder or user_log_path("subsetlab", appauthor=False)
        self._path = self._folder / f"{datetime.now():%Y-%m-%d-%H%M%S}-{os.getpid()}.log"

    def write(self, details: str) -> LogEntry:
        return self._append(self._path, details, datetime.now())

    @contextmanager
    def watching_for_crash(self) -> Iterator[None]:
        """A crash leaves no time for a dialog. The stack of each thread goes to a file that the next launch finds."""
        trace = self._path.with_suffix(".crash")
        with ExitStack() as undo:
            with suppress(OSError):
                self._folder.mkdir(parents=True, exist_ok=True)
                undo.enter_context(_claim(trace))
                file = trace.open("w")
                undo.callback(trace.unlink, missing_ok=True)
                faulthandler.enable(undo.enter_context(file))
                undo.callback(faulthandler.disable)
            yield

    def take_crash(self) -> LogEntry | None:
        """Move the crashes of earlier sessions into their logs, and give the latest."""
        latest = None
        for trace in sorted(self._folder.glob("*.crash")):
            with suppress(OSError), _claim(trace):
                if details := trace.read_text(encoding="utf-8", errors="replace"):  # a killed session leaves none
                    when = datetime.fromtimestamp(trace.stat().st_mtime)
                    latest = self._append(trace.with_suffix(".log"), details, when)
                trace.unlink()
        return latest

    def _append(self, path: Path, details: str, when: datetime) -> LogEntry:
        versions = f"SubsetLab {__version__}, Python {platform.python_version()}, Qt {qVersion()}"
        text = f"{versions}\n{platform.platform()}\n{when:%Y-%m-%d %H:%M:%S}\n\n{details}"
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            for old in sorted(set(self._folder.glob("*.log")) - {path})[: 1 - _LOGS_KEPT]:
                old.unlink()
            with path.open("a", encoding="utf-8", errors="backslashreplace") as file:
                file.write(f"{text}\n")
        except OSError:
            return LogEntry(text, None)
        return LogEntry(text, path)


@contextmanager
def _claim(trace: Path) -> Iterator[None]:
    """Raises OSError if the file belongs to a window that is still open."""
    lock = QLockFile(str(trace.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # stale once its process has ended, however long that takes
    if not lock.tryLock(0):
        raise OSError(f"{trace} is in use.")
    try:
        yield
    finally:
        lock.unlock()
