"""Writing files whole, and together or not at all. Every file that is saved or exported goes through a `Batch`."""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import TracebackType
from typing import BinaryIO, NamedTuple, Self

from subsetlab.errors import InputError
from subsetlab.io.writing.drafts import backup_path, draft_path, remove_abandoned


class _Change(NamedTuple):
    #: As the user named it.
    path: Path
    #: With symbolic links followed.
    target: Path
    #: None removes the target.
    draft: Path | None


class Batch:
    """Changes that are all made as the `with` block ends, or not at all if it fails."""

    def __init__(self, tidy: bool = True) -> None:
        """`tidy` also removes the drafts that killed processes left, which takes a listing of the folder."""
        self._tidy = tidy
        self._changes: list[_Change] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        try:
            if error is None:
                self._commit()
        finally:
            for change in self._changes:
                _discard(change.draft)

    @contextmanager
    def open(self, path: Path, durably: bool = False) -> Iterator[BinaryIO]:
        """A draft of the file. `durably` waits for the disk."""
        old, target = check_writable(path), Path(os.path.realpath(path))
        if self._tidy and all(change.target.parent != target.parent for change in self._changes):
            remove_abandoned(target)  # first, since they may be what fills the disk
        draft, mode = draft_path(target), stat.S_IMODE(old.st_mode) if old else 0o666
        self._changes.append(_Change(path, target, draft))
        with _reporting(path), open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as out:
            if old:
                _copy_permissions(old, draft)
            yield out
            if durably:
                out.flush()
                os.fsync(out.fileno())

    def write(self, path: Path, content: bytes) -> None:
        with self.open(path) as out:
            out.write(content)

    def remove(self, path: Path) -> None:
        """Of a symbolic link, only the link."""
        check_writable(path)
        self._changes.append(_Change(path, path, None))

    def _commit(self) -> None:
        """All old files leave before a new one comes, so not even a kill mixes them.

        The last change is the last to leave and the first to come, so it can describe the others.
        """
        backups = []
        with ExitStack() as undo:
            for path, target, draft in self._changes:
                # A lone file is replaced in one step, so that it is never missing.
                if os.path.lexists(target) and (len(self._changes) > 1 or draft is None):
                    backups.append(backup_path(target))
                    undo.callback(_move_back, backups[-1], target)
                    _move(path, target, backups[-1])
            for path, target, draft in reversed(self._changes):
                if draft is not None:
                    if not os.path.lexists(target):
                        undo.callback(_discard, target)
                    _move(path, draft, target)
            undo.pop_all()
        for backup in backups:
            _discard(backup)


def write_file(path: Path, content: bytes, tidy: bool = True) -> None:
    """Whole or not at all: a failure leaves any earlier file as it was."""
    with Batch(tidy) as batch:
        batch.write(path, content)


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}.") from error


def check_writable(path: Path) -> os.stat_result | None:
    """The status of the file that is there, if any. A rename would replace it whatever its permissions."""
    with _reporting(path):
        try:
            status = path.stat()
        except FileNotFoundError:
            return None
    if not stat.S_ISREG(status.st_mode):
        raise InputError(f"Cannot write {path}: it is {'a folder' if path.is_dir() else 'not an ordinary file'}.")
    # The system lets an administrator write to any file, so the mode is looked at too.
    if not (status.st_mode & 0o222 and os.access(path, os.W_OK)):
        raise InputError(f"Cannot write {path}: it is read-only. Choose another place, or make it writable.")
    return status


def _copy_permissions(old: os.stat_result, draft: Path) -> None:
    """As far as the user's rights and the file system allow."""
    if sys.platform != "win32":
        for owner, group in ((-1, old.st_gid), (old.st_uid, -1)):
            with suppress(OSError):
                os.chown(draft, owner, group)
    with suppress(OSError):
        draft.chmod(stat.S_IMODE(old.st_mode))


def _move(path: Path, source: Path, destination: Path) -> None:
    with _reporting(path, if_denied=" If another program has it open, close it there and try again."):
        source.replace(destination)


def _move_back(backup: Path, target: Path) -> None:
    if os.path.lexists(backup):
        _move(target, backup, target)


def _discard(path: Path | None) -> None:
    if path is not None:
        with suppress(OSError):
            path.unlink()


@contextmanager
def _reporting(path: Path, if_denied: str = "") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        advice = if_denied if isinstance(error, PermissionError) else ""
        raise InputError(f"Cannot write {path}: {error.strerror}.{advice}") from error
