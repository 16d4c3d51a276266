"""Telling whether a file is still as it was written."""

import hashlib
from pathlib import Path

from subsetlab.errors import InputError

_READ_BYTES = 2**20


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def file_checksum(path: Path) -> str | None:
    """None if there is no such file."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def holds(path: Path, mark: bytes) -> bool:
    """Whether the start of a file has this mark of ours. It tells what kind of file it is, not that it is unchanged."""
    try:
        with path.open("rb") as file:
            return mark in file.read(_READ_BYTES)
    except OSError:
        return False
