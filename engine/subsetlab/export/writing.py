"""Writing a file whole or not at all."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from subsetlab.errors import InputError


@contextmanager
def replacing(path: Path, durably: bool = False) -> Iterator[BinaryIO]:
    """A draft that takes the file's place once it is complete. `durably` also waits for the disk."""
    draft = path.with_name(f".{path.name[:80]}.{uuid.uuid4().hex[:8]}.part")
    try:
        try:
            with draft.open("wb") as out:
                yield out
                if durably:
                    out.flush()
                    os.fsync(out.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
