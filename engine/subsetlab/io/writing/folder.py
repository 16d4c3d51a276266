"""A folder that holds one export, whole. A hidden manifest lists its files with their checksums."""

import json
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from subsetlab.io.writing.atomic import Batch, check_writable, make_folder
from subsetlab.io.writing.checksums import checksum, file_checksum

MANIFEST_VERSION = 1


class Manifest(NamedTuple):
    #: Each file's checksum as it was written. None if the file is the export's, but may have been changed.
    files: dict[str, str | None]
    #: False for the export of a run that was stopped.
    finished: bool


@dataclass(frozen=True)
class FolderLayout:
    """A kind of export."""

    manifest_name: str
    #: Every file that such an export can have. No other file is ever replaced or removed.
    names: tuple[str, ...]
    #: What can be told about a folder that has no manifest.
    infer_manifest: Callable[[Path], Manifest]


class Survey(NamedTuple):
    """What a new export would do to the files that are in a folder."""

    replaced: list[str]
    #: Of the earlier export, and not of the new one.
    removed: list[str]
    #: Those of both that may hold the user's work: they were changed, or SubsetLab did not write them.
    changed: list[str]


@dataclass(frozen=True)
class ExportFolder:
    path: Path
    layout: FolderLayout

    def manifest(self) -> Manifest:
        try:
            record = json.loads((self.path / self.layout.manifest_name).read_bytes())
            if record["format_version"] <= MANIFEST_VERSION:
                return Manifest(dict(record["files"]), bool(record["finished"]))
        except (OSError, ValueError, KeyError, TypeError):
            pass
        return self.layout.infer_manifest(self.path)

    def holds_finished(self) -> bool:
        files, finished = self.manifest()
        return finished and bool(self._present(files))

    def survey(self, names: Collection[str]) -> Survey:
        """For an export of these files. Raises if one of those in the way cannot be replaced."""
        earlier = self.manifest().files
        replaced, removed = self._present(names), self._present(earlier.keys() - set(names))
        changed = [
            name
            for name in (*replaced, *removed)
            if (status := check_writable(self.path / name))
            and status.st_size
            and file_checksum(self.path / name) not in (None, earlier.get(name))
        ]
        return Survey(replaced, removed, changed)

    def write(self, files: Iterable[tuple[str, bytes]], finished: bool) -> None:
        """Takes the place of the earlier export. The caller has asked the user about the `survey`."""
        make_folder(self.path)
        earlier, written = self.manifest().files, {}
        with Batch() as batch:
            for name, content in files:
                assert name in self.layout.names, name
                batch.write(self.path / name, content)
                written[name] = checksum(content)
            for name in self._present(earlier.keys() - written.keys()):
                batch.remove(self.path / name)
            record = {"format_version": MANIFEST_VERSION, "finished": finished, "files": written}
            batch.write(self.path / self.layout.manifest_name, json.dumps(record, indent=1).encode())

    def _present(self, names: Collection[str]) -> list[str]:
        return [name for name in self.layout.names if name in names and (self.path / name).exists()]
