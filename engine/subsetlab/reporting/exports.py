"""Writing a run or an experiment to files, never over the tables that it was made from."""

import json
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

from subsetlab.errors import InputError
from subsetlab.io.writing.atomic import write_file
from subsetlab.io.writing.folder import ExportFolder, Survey


class HasSources(Protocol):
    @property
    def sources(self) -> Sequence[Path]:
        """The files, or folders of files, that its tables are read from."""


Subject = TypeVar("Subject", bound=HasSources)


@dataclass(frozen=True)
class Export(Generic[Subject]):
    file_name: str
    title: str
    render: Callable[[Subject], str | bytes]
    #: Whether this file can be made. It must be known before there is a result, too.
    suits: Callable[[Subject], bool] = lambda _: True

    def content(self, subject: Subject) -> bytes:
        content = self.render(subject)
        return content.encode() if isinstance(content, str) else content

    def write(self, subject: Subject, path: Path) -> None:
        protect_sources(subject, path)
        write_file(path, self.content(subject))


def as_json(record: Any) -> str:
    return json.dumps(record, ensure_ascii=False, allow_nan=False, indent=2) + "\n"


def protect_source(source: Path | None, path: Path) -> None:
    if source is not None and _is_same(source, path):
        raise InputError(f"Writing {path} would overwrite the table itself. Choose another place.")


def protect_sources(subject: HasSources, path: Path) -> None:
    for source in subject.sources:
        protect_source(source, path)
        if source.is_dir() and _is_same(source, path.parent):
            raise InputError(f"Results written to {path.parent} would be taken for data sets. Choose another folder.")


def _is_same(first: Path, second: Path) -> bool:
    return first.exists() and second.exists() and first.samefile(second)


def survey_export(subject: HasSources, folder: ExportFolder, names: Collection[str]) -> Survey:
    """What an export of these files would replace and remove. Raises if it could not, or must not."""
    survey = folder.survey(names)
    for name in (*names, *survey.removed):
        protect_sources(subject, folder.path / name)
    return survey
