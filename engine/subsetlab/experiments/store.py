"""Finished cells on disk, one small JSON file each. It is a stored format."""

import hashlib
import json
from functools import cache
from pathlib import Path

from cattrs import BaseValidationError

from subsetlab.errors import InputError
from subsetlab.experiments.cell import Job, Outcome, SearchResult
from subsetlab.io.writing.atomic import make_folder, write_file
from subsetlab.io.writing.drafts import remove_abandoned
from subsetlab.schemas import converter, pin_keys
from subsetlab.targets.metrics import METRICS
from subsetlab.version import __version__

CELL_VERSION = 1

pin_keys(
    SearchResult, columns="columns", size="size", seconds="seconds", evaluations="evaluations", cut_short="cut_short",
    spent="spent", scores="scores",
)  # fmt: skip


@cache
def _code_checksum() -> str:
    """Of the version and, where they can be read, the engine's sources, which change between versions too."""
    digest = hashlib.sha256(__version__.encode())
    for source in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()


def cell_key(data: str, job: Job) -> str:
    """A name that changes with anything that could change the result. `data` identifies the data set."""
    described = json.dumps([_code_checksum(), data, vars(job)], sort_keys=True)
    return hashlib.sha256(described.encode()).hexdigest()[:32]


class Store:
    def __init__(self, folder: Path) -> None:
        self._folder = folder / "cells"

    def prepare(self) -> None:
        make_folder(self._folder)
        remove_abandoned(self._folder)  # once, since the folder can hold very many cells

    def get(self, key: str) -> Outcome | None:
        """None also for a file that was cut or garbled, since running the cell again repairs it."""
        try:
            record = json.loads(self._path(key).read_bytes())
            if record["format_version"] > CELL_VERSION or record["key"] != key:
                return None
            searches = converter.structure(record["searches"], list[SearchResult])
            scores = {each.key: record[each.key] for each in METRICS.values() if each.key in record}
            return Outcome(scores, searches, record["work"])
        except (OSError, ValueError, KeyError, TypeError, BaseValidationError):
            return None

    def put(self, key: str, outcome: Outcome) -> None:
        record = {
            "format_version": CELL_VERSION,
            "key": key,
            **outcome.scores,
            "searches": converter.unstructure(outcome.searches),
            "work": outcome.work,
        }
        try:
            write_file(self._path(key), json.dumps(record, separators=(",", ":")).encode(), tidy=False)
        except InputError as error:
            raise InputError(
                f"{error} The cells stored so far are kept, and the next run goes on from them."
            ) from error

    def _path(self, key: str) -> Path:
        return self._folder / f"{key}.json"
