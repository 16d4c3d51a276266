"""Projects on disk: a zip of one JSON record and NumPy arrays. Nothing in it is ever run or unpickled.

The record follows the fields of the dataclasses that it holds. So renaming or removing one of those fields, or adding
one without a default, needs a new `VERSION`, a step that upgrades the record, and a new fixture.
"""

import json
from os.path import realpath
from pathlib import Path
from typing import Any, get_args, get_origin
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import numpy as np
import pandas as pd
from cattrs import Converter
from cattrs.cols import is_namedtuple, namedtuple_dict_structure_factory, namedtuple_dict_unstructure_factory

from subsetlab.errors import InputError
from subsetlab.io.writing.atomic import Batch
from subsetlab.io.writing.checksums import file_checksum, has_changed
from subsetlab.rules.model import RuleSet
from subsetlab.storage.project.integrity import check
from subsetlab.storage.project.merging import fingerprints
from subsetlab.storage.project.record import Project, ProjectFile, ProjectRecord, assemble, flatten
from subsetlab.storage.rules.reading import read_rules
from subsetlab.storage.rules.writing import rules_record
from subsetlab.version import __version__

VERSION = 1
_KIND = "subsetlab-project"
_RECORD = "project.json"
# Larger arrays are stored as they are: packing them would take seconds.
_MOST_PACKED = 20_000_000


class ChangedOnDisk(InputError):
    """Saving would drop what something else has saved."""


def save_project(project: Project, path: Path, known: ProjectFile | None = None) -> ProjectFile:
    """If `known` is the file at this path, that file must not have changed since."""
    record, runs = flatten(project), fingerprints(project.runs)
    with Batch() as batch:
        with batch.open(path, durably=True) as out:
            with ZipFile(out, "w", ZIP_DEFLATED, compresslevel=1) as archive:
                header = {"kind": _KIND, "format_version": VERSION, "subsetlab_version": __version__}
                content = header | _converter(archive).unstructure(record)
                archive.writestr(_RECORD, json.dumps(content, default=np.generic.item))
            out.flush()
            written = file_checksum(Path(out.name))
        # Last, since a large project takes seconds to write.
        if known and realpath(known.path) == realpath(path) and has_changed(path, known.checksum):
            raise ChangedOnDisk(f"{path.name} has changed since it was opened or saved here.")
    return ProjectFile(path.absolute(), written, runs)


def open_project_file(path: Path) -> tuple[Project, ProjectFile]:
    """With what `save_project` needs to notice another save."""
    before = file_checksum(path)  # first, so that a save during the reading counts as a change
    project = open_project(path)
    return project, ProjectFile(path.absolute(), before, fingerprints(project.runs))


def open_project(path: Path) -> Project:
    try:
        with path.open("rb") as file, ZipFile(file) as archive:
            content = json.loads(archive.read(_RECORD)) if _RECORD in archive.namelist() else None
            if not isinstance(content, dict) or content.get("kind") != _KIND:
                raise InputError("it is not a SubsetLab project.")
            if content["format_version"] > VERSION:
                raise InputError(
                    f"it was saved by a newer SubsetLab ({content.get('subsetlab_version')}), and this is "
                    f"{__version__}. Update SubsetLab to open it."
                )
            record = _converter(archive).structure(content, ProjectRecord)
        check(record)
        return assemble(record)
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except InputError as error:
        raise InputError(f"Cannot open {path.name}: {error}") from error
    except BadZipFile as error:
        raise InputError(f"Cannot open {path.name}: it is damaged, cut short, or not a SubsetLab project.") from error
    except Exception as error:  # damage can surface as almost any error
        raise InputError(f"Cannot open {path.name}: it is damaged ({str(error)[:100]}).") from error


def _converter(archive: ZipFile) -> Converter:
    """Arrays become members of the archive, and the record holds their names."""

    def write(array: np.ndarray) -> str:
        member = ZipInfo(f"arrays/{len(archive.filelist)}.npy")
        member.compress_type = ZIP_DEFLATED if array.nbytes < _MOST_PACKED else ZIP_STORED
        with archive.open(member.filename if member.compress_type else member, "w", force_zip64=True) as out:
            np.lib.format.write_array(out, array, allow_pickle=False)
        return member.filename

    def read(name: str, kind: Any) -> np.ndarray:
        with archive.open(name) as member:
            array = np.lib.format.read_array(member, allow_pickle=False)
        return array.astype(get_args(get_args(kind)[1])[0], order="C", casting="safe", copy=False)

    def is_array(kind: Any) -> bool:
        return get_origin(kind) is np.ndarray

    converter = Converter(detailed_validation=False)
    converter.register_unstructure_hook_func(is_array, write)
    converter.register_structure_hook_func(is_array, read)
    converter.register_unstructure_hook_factory(
        is_namedtuple, lambda kind: namedtuple_dict_unstructure_factory(kind, converter)
    )
    converter.register_structure_hook_factory(
        is_namedtuple, lambda kind: namedtuple_dict_structure_factory(kind, converter)
    )
    converter.register_unstructure_hook(RuleSet, rules_record)
    converter.register_structure_hook(RuleSet, lambda record, _: read_rules(record))
    converter.register_structure_hook(pd.DataFrame, lambda *_: None)
    return converter
