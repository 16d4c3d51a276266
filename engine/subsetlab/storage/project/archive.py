"""Projects on disk: a zip of one JSON record and NumPy arrays. Nothing in it is ever run or unpickled."""

import json
from collections.abc import Callable
from functools import partial
from os.path import realpath
from pathlib import Path
from typing import Any, get_args
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import numpy as np
from cattrs import Converter

from subsetlab.errors import InputError
from subsetlab.io.writing.atomic import Batch
from subsetlab.io.writing.checksums import checksum, file_checksum
from subsetlab.schemas import Record
from subsetlab.storage.project.merging import fingerprints
from subsetlab.storage.project.migrations import migrate
from subsetlab.storage.project.record import Project, ProjectFile, from_record, is_array, to_record
from subsetlab.storage.project.schema import CHART, PROJECT, VALUES, VERSION
from subsetlab.version import __version__

_HEADER = {"kind": "subsetlab-project", "format_version": VERSION, "subsetlab_version": __version__}
_RECORD = "project.json"
# Larger arrays are stored as they are: packing them would take seconds.
_MAX_PACKED = 20_000_000


class ChangedOnDisk(InputError):
    """Saving would drop what something else has saved."""


def save_project(project: Project, path: Path, known: ProjectFile | None = None) -> ProjectFile:
    """If `known` is the file at this path, that file must not have changed since."""
    record, runs = _checked(to_record(project)), fingerprints(project.runs)
    with Batch() as batch:
        with batch.open(path, durably=True) as out:
            with ZipFile(out, "w", ZIP_DEFLATED, compresslevel=1) as archive:
                archive.writestr(_RECORD, json.dumps(_HEADER | record, default=partial(_write_array, archive)))
            out.flush()
            written = project_checksum(Path(out.name))
        # Last, since a large project takes seconds to write.
        if known and realpath(known.path) == realpath(path) and project_checksum(path) not in (None, known.checksum):
            raise ChangedOnDisk(f"{path.name} has changed since it was opened or saved here.")
    return ProjectFile(path.absolute(), written, runs)


def project_checksum(path: Path) -> str | None:
    """Of the members' CRCs, which the zip lists, so that a large project is not read again. None if it is gone."""
    try:
        with ZipFile(path) as archive:
            return checksum(repr([(each.filename, each.file_size, each.CRC) for each in archive.filelist]).encode())
    except Exception:  # no readable zip, which can surface as almost any error
        return file_checksum(path)


def open_project_file(path: Path) -> tuple[Project, ProjectFile]:
    """With what `save_project` needs to notice another save."""
    before = project_checksum(path)  # first, so that a save during the reading counts as a change
    project = open_project(path)
    return project, ProjectFile(path.absolute(), before, fingerprints(project.runs))


def open_project(path: Path) -> Project:
    try:
        with path.open("rb") as file, ZipFile(file) as archive:
            content = json.loads(archive.read(_RECORD)) if _RECORD in archive.namelist() else None
            if not isinstance(content, dict) or content.get("kind") != _HEADER["kind"]:
                raise InputError("it is not a SubsetLab project.")
            if (version := content["format_version"]) > VERSION:
                raise InputError(
                    f"it was saved by a newer SubsetLab ({content.get('subsetlab_version')}), and this is "
                    f"{__version__}. Update SubsetLab to open it."
                )
            record = migrate({key: value for key, value in content.items() if key not in _HEADER}, version)
            record = _checked(record, partial(_read_array, archive))
        return from_record(record)
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except InputError as error:
        raise InputError(f"Cannot open {path.name}: {error}") from error
    except BadZipFile as error:
        raise InputError(f"Cannot open {path.name}: it is damaged, cut short, or not a SubsetLab project.") from error
    except Exception as error:  # damage can surface as almost any error
        raise InputError(f"Cannot open {path.name}: it is damaged ({str(error)[:100]}).") from error


def _write_array(archive: ZipFile, array: np.ndarray) -> str:
    """An array becomes a member of the archive, and the record holds its name."""
    member = ZipInfo(f"arrays/{len(archive.filelist)}.npy")
    member.compress_type = ZIP_DEFLATED if array.nbytes < _MAX_PACKED else ZIP_STORED
    with archive.open(member.filename if member.compress_type else member, "w", force_zip64=True) as out:
        np.lib.format.write_array(out, array, allow_pickle=False)
    return member.filename


def _read_array(archive: ZipFile, name: str) -> np.ndarray:
    with archive.open(name) as member:
        return np.lib.format.read_array(member, allow_pickle=False)


def _cast(array: np.ndarray, kind: Any) -> np.ndarray:
    return array.astype(get_args(get_args(kind)[1])[0], order="C", casting="safe", copy=False)


def _checked(record: Record, load: Callable[[Any], np.ndarray] = np.asarray) -> Record:
    """The record, if it has exactly the schema's keys and types. `load` gives each array."""
    converter = Converter(detailed_validation=False, forbid_extra_keys=True)
    converter.register_structure_hook_func(is_array, lambda given, kind: _cast(load(given), kind))
    converter.register_structure_hook(
        VALUES, lambda given, kind: _cast(array := load(given), get_args(kind)[array.dtype.kind == "f"])
    )
    converter.register_structure_hook(
        CHART, lambda chart, kind: converter.structure(chart, get_args(kind)["groups" in chart])
    )
    return converter.structure(record, PROJECT)
