"""What leaves the program. docs/exports.md describes each format."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from subsetlab.errors import InputError
from subsetlab.export.findings import sections
from subsetlab.export.records import run_record
from subsetlab.export.rule_python import rules_python
from subsetlab.export.rule_record import rules_record
from subsetlab.export.rule_sql import rules_sql
from subsetlab.export.rule_text import rules_markdown, rules_text
from subsetlab.export.rule_workbook import rules_workbook
from subsetlab.export.tables import csv_bytes, reduced_csv, subset_csv
from subsetlab.export.workbook import workbook
from subsetlab.export.writing import replacing
from subsetlab.runs.run import Run


@dataclass(frozen=True)
class Export:
    file_name: str
    title: str
    render: Callable[[Run], str | bytes]
    needs_rules: bool = False

    def suits(self, run: Run) -> bool:
        return not self.needs_rules or run.answer.rules is not None

    def write(self, run: Run, path: Path) -> None:
        protect_sources(run, path)
        content = self.render(run)
        if isinstance(content, str):
            content = csv_bytes(content) if self.file_name.endswith(".csv") else content.encode()
        write_file(path, content)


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


def write_file(path: Path, content: bytes) -> None:
    """Whole or not at all: a failure leaves any earlier file as it was."""
    with replacing(path) as out:
        out.write(content)


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}.") from error


def protect_source(source: Path | None, path: Path) -> None:
    if source is not None and source.exists() and path.exists() and path.samefile(source):
        raise InputError(f"Writing {path} would overwrite the table itself. Choose another place.")


def protect_sources(run: Run, path: Path) -> None:
    for table in filter(None, (run.dataset.table, run.test)):
        protect_source(table.source, path)


def export_all(run: Run, folder: Path) -> None:
    make_folder(folder)
    exports = [export for export in EXPORTS if export.suits(run)]
    for export in exports:
        protect_sources(run, folder / export.file_name)
    for export in exports:
        export.write(run, folder / export.file_name)
