"""Telling by its files' times whether an export that has no manifest is untouched.

Such an export wrote its files one after another, within moments, and its workbook records when. A later edit or a copy
gives a file another time. Whatever does not fit is taken to have been changed.
"""

import re
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from zipfile import ZipFile

from subsetlab.io.writing.checksums import file_checksum

_WORKBOOK = "results.xlsx"
#: The most seconds for the workbook, for all the files, and for a small one.
_WORKBOOK_SECONDS, _EXPORT_SECONDS, _SMALL_FILE_SECONDS = 10, 60, 2


def untouched_files(folder: Path, names: Sequence[str], pictures: Sequence[str]) -> dict[str, str | None]:
    """With their checksums. `names` are in the order of writing, and `pictures` came straight after them."""
    try:
        times = {name: (folder / name).stat().st_mtime for name in (*names, *pictures) if (folder / name).is_file()}
        with ZipFile(folder / _WORKBOOK) as book:
            (created,) = re.findall(r"<dcterms:created[^>]*>([^<]+)", book.read("docProps/core.xml").decode())
        made, end = datetime.fromisoformat(created).timestamp(), times[names[-1]]
    except Exception:  # a workbook that is missing or damaged can give almost any error
        return {}
    early = [name for name in names[:-1] if name in times and made - _EXPORT_SECONDS <= times[name] <= end]
    if (
        not early
        or abs(times[_WORKBOOK] - made) > _WORKBOOK_SECONDS
        or end - made > _EXPORT_SECONDS
        or end - max(times[name] for name in early) > _SMALL_FILE_SECONDS
    ):
        return {}
    late = [name for name in (names[-1], *pictures) if name in times and 0 <= times[name] - end <= _SMALL_FILE_SECONDS]
    return {name: file_checksum(folder / name) for name in (*early, *late)}
