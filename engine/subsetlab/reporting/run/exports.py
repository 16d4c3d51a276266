"""What leaves the program. docs/exports.md describes each format."""

import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from subsetlab.errors import InputError
from subsetlab.io.writing.atomic import write_file
from subsetlab.io.writing.checksums import holds
from subsetlab.io.writing.file_times import untouched_files
from subsetlab.io.writing.folder import ExportFolder, FolderLayout, Manifest, Survey
from subsetlab.reporting.rules.python import rules_python
from subsetlab.reporting.rules.sql import rules_sql
from subsetlab.reporting.rules.text import rules_markdown, rules_text
from subsetlab.reporting.rules.workbook import rules_workbook
from subsetlab.reporting.run.csv_files import csv_bytes, reduced_csv, subset_csv
from subsetlab.reporting.run.records import run_record
from subsetlab.reporting.run.sections import sections
from subsetlab.reporting.workbook import workbook
from subsetlab.runs.run import Run, State
from subsetlab.storage.rules.writing import rules_record


@dataclass(frozen=True)
class Export:
    file_name: str
    title: str
    render: Callable[[Run], str | bytes]
    needs_rules: bool = False

    def suits(self, run: Run) -> bool:
        """Known before the run has a result, too."""
        return not self.needs_rules or bool(run.dataset.target)

    def content(self, run: Run) -> bytes:
        content = self.render(run)
        if isinstance(content, bytes):
            return content
        return csv_bytes(content) if self.file_name.endswith(".csv") else content.encode()

    def write(self, run: Run, path: Path) -> None:
        protect_sources(run, path)
        write_file(path, self.content(run))


def as_json(record: Any) -> str:
    return json.dumps(record, ensure_ascii=False, allow_nan=False, indent=2) + "\n"


EXPORTS = (
    Export("results.xlsx", "Excel workbook", lambda run: workbook(sections(run))),
    Export("subset.csv", "Chosen columns", subset_csv),
    Export("reduced.csv", "Reduced table", reduced_csv),
    Export("rules.txt", "Rules as text", rules_text, needs_rules=True),
    Export("rules.md", "Rules as Markdown", rules_markdown, needs_rules=True),
    Export("rules.xlsx", "Rules as an Excel sheet", rules_workbook, needs_rules=True),
    Export("rules.json", "Rules as JSON", lambda run: as_json(rules_record(run.rules, ladder=False)), needs_rules=True),
    Export("rules.py", "Rules as a Python function", lambda run: rules_python(run.rules), needs_rules=True),
    Export("rules.sql", "Rules as a SQL query", lambda run: rules_sql(run.rules, run.dataset.table), needs_rules=True),
    Export("run.json", "Run record", lambda run: as_json(run_record(run))),
)
#: What the window adds to them.
DRAWN_NAMES = (
    "search.png", "sizes.png", "distributions.png", "classes.png", "membership.png", "report.pdf", "report.html",
)  # fmt: skip
_NAMES = tuple(export.file_name for export in EXPORTS)


def _infer_manifest(folder: Path) -> Manifest:
    if not holds(folder / "run.json", b'"search_score"'):
        return Manifest({}, finished=False)
    files = dict.fromkeys(_NAMES) | untouched_files(folder, _NAMES, DRAWN_NAMES)
    return Manifest(files, finished=not holds(folder / "run.json", b'"state": "stopped"'))


RUN_LAYOUT = FolderLayout(".subsetlab-run.json", (*_NAMES, *DRAWN_NAMES), _infer_manifest)


def protect_source(source: Path | None, path: Path) -> None:
    if source is not None and source.exists() and path.exists() and path.samefile(source):
        raise InputError(f"Writing {path} would overwrite the table itself. Choose another place.")


def protect_sources(run: Run, path: Path) -> None:
    for table in filter(None, (run.dataset.table, run.test)):
        protect_source(table.source, path)


def survey_folder(run: Run, folder: Path, drawn: Collection[str] = ()) -> Survey:
    """What `export_all` would replace and remove. Raises if it could not."""
    names = [*(export.file_name for export in EXPORTS if export.suits(run)), *drawn]
    survey = ExportFolder(folder, RUN_LAYOUT).survey(names)
    for name in (*survey.replaced, *survey.removed):
        protect_sources(run, folder / name)
    return survey


def export_all(run: Run, folder: Path, drawn: Mapping[str, bytes] | None = None) -> None:
    """In place of the folder's earlier export. `drawn` has the window's pictures and reports."""
    drawn = drawn or {}
    survey_folder(run, folder, drawn)
    files = ((export.file_name, export.content(run)) for export in EXPORTS if export.suits(run))
    ExportFolder(folder, RUN_LAYOUT).write(chain(files, drawn.items()), finished=run.state is State.FINISHED)
