"""The hidden files of a write that is under way. Their names say whose they are, so abandoned ones can be removed."""

import os
import platform
import re
import time
import uuid
import zlib
from contextlib import suppress
from pathlib import Path

import psutil

_COMPUTER = f"{zlib.crc32(platform.node().encode()):08x}"
_NAME = re.compile(r"\.(?P<name>.+)\.(?:(?P<computer>[0-9a-f]{8})-(?P<process>\d{1,9})-)?[0-9a-f]{8}\.(?:part|old)")
#: Where the process cannot be asked after, a draft is abandoned once nothing was added to it for this long.
_IDLE_SECONDS = 7 * 24 * 3600
#: With up to four bytes to a character, the whole name stays within 255 bytes.
_MAX_CHARACTERS = 50


def draft_path(target: Path) -> Path:
    return target.with_name(f".{target.name[:_MAX_CHARACTERS]}.{_COMPUTER}-{os.getpid()}-{uuid.uuid4().hex[:8]}.part")


def backup_path(target: Path) -> Path:
    return draft_path(target).with_suffix(".old")


def remove_abandoned(target: Path) -> None:
    """From the target's folder. A name without a process could be anyone's, unless it is the target's own."""
    folder = target.parent
    with suppress(OSError):
        for match in filter(None, (_NAME.fullmatch(path.name) for path in folder.iterdir())):
            path = folder / match.string
            with suppress(OSError):
                if match["computer"] == _COMPUTER:
                    abandoned = not psutil.pid_exists(int(match["process"]))
                else:
                    ours = path.suffix == ".part" and (match["computer"] or match["name"] == target.name)
                    abandoned = bool(ours) and time.time() - path.stat().st_mtime > _IDLE_SECONDS
                if abandoned:
                    path.unlink()
