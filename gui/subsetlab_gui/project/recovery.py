"""Autosaved projects. Each window holds a lock on its own, so one that can be locked was left by a crash."""

import uuid
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path
from PySide6.QtCore import QLockFile

from subsetlab.storage import PROJECT_SUFFIX


class Autosave:
    def __init__(self, path: Path | None = None) -> None:
        self.path = path or _folder() / f"{uuid.uuid4().hex}{PROJECT_SUFFIX}"
        self._lock = QLockFile(str(self.path.with_suffix(".lock")))
        self._lock.setStaleLockTime(0)  # stale only when its process is gone, however old it is

    def claim(self) -> bool:
        with suppress(OSError):  # saving will meet the same error, and report it
            self.path.parent.mkdir(parents=True, exist_ok=True)
        return self._lock.isLocked() or self._lock.tryLock(0)

    def discard(self) -> None:
        with suppress(OSError):
            for path in (self.path, *self.path.parent.glob(f".{self.path.name}.*.part")):
                path.unlink(missing_ok=True)
        self.release()

    def release(self) -> None:
        self._lock.unlock()


def newest_orphan() -> Autosave | None:
    """Claimed, so that no other window offers it too."""
    with suppress(OSError):
        for path in sorted(_folder().glob(f"*{PROJECT_SUFFIX}"), key=lambda path: path.stat().st_mtime, reverse=True):
            if (autosave := Autosave(path)).claim():
                return autosave
    return None


def _folder() -> Path:
    return user_data_path("subsetlab", appauthor=False) / "recovery"
