"""A run's results as files. docs/exports.md describes each format."""

import json
from collections.abc import Collection, Mapping
from itertools import chain
from pathlib import Path

from subsetlab.data.checks.unusable import ID
from subsetlab.errors import InputError
from subsetlab.io.writing.checksums import holds
from subsetlab.io.writing.folder import ExportFolder, FolderLayout, Manifest, Survey
from subsetlab.reporting.csv_files import as_text, csv_bytes, spelled_rows
from subsetlab.reporting.exports import Export, as_json, survey_export
from subsetlab.reporting.predictors import scored
from subsetlab.reporting.rules.python import rules_python
from subsetlab.reporting.rules.sql import rules_sql
from subsetlab.reporting.rules.text import rules_markdown, rules_text
from subsetlab.reporting.rules.workbook import rules_workbook
from subsetlab.reporting.run.records import run_record
from subsetlab.reporting.run.sections import sections
from subsetlab.reporting.workbook import workbook
from subsetlab.runs.run import Run, State
from subsetlab.storage.predictors import predictor_record


def subset_csv(run: Run) -> bytes:
    table, result = run.dataset.table, run.answer
    stability, losses = result.stability or {}, result.evidence.losses if result.evidence else {}
    rows = [
        (
            as_text(name),
            table.find(name) + 1,
            table.kind(table.find(name)),
            stability.get(name),
            losses.get(name),
            as_text("; ".join(other.column for other in result.stand_ins.get(name, ()))),
        )
        for name in result.selected
    ]
    return csv_bytes(("column", "position", "type", "share_of_folds", "loss_if_dropped", "stand_ins"), rows)


def reduced_csv(run: Run) -> bytes:
    """The IDs, the chosen columns and the target, for every row of the table, labelled or not."""
    dataset, table = run.dataset, run.dataset.table
    ids = [
        name
        for name, reason in dataset.set_aside.items()
        if reason.startswith(ID) or name in (dataset.group, dataset.order)
    ]
    names = [*ids, *run.answer.selected, *filter(None, [dataset.target])]
    return csv_bytes([as_text(name) for name in names], spelled_rows(table, [table.find(name) for name in names]))


def model_json(run: Run) -> str:
    """Without spaces, as it can hold a million numbers."""
    if run.answer.model is None:
        raise InputError("This run has no model. For one, let a run with a target finish.")
    record = predictor_record(scored(run.answer, run.answer.model))
    return json.dumps(record, ensure_ascii=False, allow_nan=False, separators=(",", ":")) + "\n"


def rules_json(run: Run) -> str:
    return as_json(predictor_record(scored(run.answer, run.rules)))


def _has_model(run: Run) -> bool:
    return bool(run.dataset.target) and (run.result is None or run.result.model is not None)


def _has_rules(run: Run) -> bool:
    return bool(run.dataset.target)


RULE_EXPORTS: tuple[Export[Run], ...] = (
    Export("rules.txt", "Rules as text", rules_text, _has_rules),
    Export("rules.md", "Rules as Markdown", rules_markdown, _has_rules),
    Export("rules.xlsx", "Rules as an Excel sheet", rules_workbook, _has_rules),
    Export("rules.json", "Rules as JSON", rules_json, _has_rules),
    Export("rules.py", "Rules as a Python function", lambda run: rules_python(run.rules), _has_rules),
    Export("rules.sql", "Rules as a SQL query", lambda run: rules_sql(run.rules, run.dataset.table), _has_rules),
)
EXPORTS: tuple[Export[Run], ...] = (
    Export("results.xlsx", "Excel workbook", lambda run: workbook(sections(run))),
    Export("subset.csv", "Chosen columns", subset_csv),
    Export("reduced.csv", "Reduced table", reduced_csv),
    Export("model.json", "Model as JSON", model_json, _has_model),
    *RULE_EXPORTS,
    Export("run.json", "Run record", lambda run: as_json(run_record(run))),
)
#: What the window adds to them.
DRAWN_NAMES = (
    "search.png", "sizes.png", "distributions.png", "classes.png", "predictions.png", "membership.png",
    "report.pdf", "report.html",
)  # fmt: skip
_NAMES = tuple(export.file_name for export in EXPORTS)


def _infer_manifest(folder: Path) -> Manifest:
    if not holds(folder / "run.json", b'"search_score"'):
        return Manifest({}, finished=False)
    # Exports from before manifests had no model.json, so a file of that name may be another program's.
    names = [name for name in _NAMES if name != "model.json" or holds(folder / name, b'"kind":"model"')]
    return Manifest(dict.fromkeys(names), finished=not holds(folder / "run.json", b'"state": "stopped"'))


RUN_LAYOUT = FolderLayout(".subsetlab-run.json", (*_NAMES, *DRAWN_NAMES), _infer_manifest)


def survey_folder(run: Run, folder: Path, drawn: Collection[str] = ()) -> Survey:
    """What `export_all` would replace and remove. Raises if it could not."""
    names = [*(export.file_name for export in EXPORTS if export.suits(run)), *drawn]
    return survey_export(run, ExportFolder(folder, RUN_LAYOUT), names)


def export_all(run: Run, folder: Path, drawn: Mapping[str, bytes] | None = None) -> None:
    """In place of the folder's earlier export. `drawn` has the window's pictures and reports."""
    drawn = drawn or {}
    survey_folder(run, folder, drawn)
    files = ((export.file_name, export.content(run)) for export in EXPORTS if export.suits(run))
    ExportFolder(folder, RUN_LAYOUT).write(chain(files, drawn.items()), finished=run.state is State.FINISHED)
