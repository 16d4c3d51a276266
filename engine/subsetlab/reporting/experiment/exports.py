"""An experiment's results as files. docs/comparing.md describes them."""

from collections.abc import Collection, Mapping
from pathlib import Path

from subsetlab.experiments.design import Experiment
from subsetlab.experiments.results import INDEX_NAME, index_content
from subsetlab.io.writing.checksums import file_checksum, holds
from subsetlab.io.writing.folder import ExportFolder, FolderLayout, Manifest, Survey
from subsetlab.reporting.experiment.report import ExperimentReport
from subsetlab.reporting.exports import Export, survey_export
from subsetlab.reporting.latex import latex_tables
from subsetlab.reporting.workbook import workbook

EXPORTS: tuple[Export[ExperimentReport], ...] = (
    Export("results.csv", "Every run as CSV", ExperimentReport.runs_csv),
    Export("means.csv", "Means as CSV", ExperimentReport.means_csv),
    Export("results.xlsx", "Excel workbook", lambda report: workbook(report.sections())),
    Export("tables.tex", "LaTeX tables", lambda report: latex_tables(report.notes, report.sheets.values())),
    Export("report.txt", "Tables as text", ExperimentReport.text),
)
_NAMES = tuple(export.file_name for export in EXPORTS)
#: What the window adds to them.
DRAWN_NAMES = ("convergence.png", "against-size.png", "sweep.png", "critical-difference.png")


def _infer_manifest(folder: Path) -> Manifest:
    """An experiment that was killed leaves only its index and its cells."""
    if not holds(folder / INDEX_NAME, b'"subsetlab_version"'):
        return Manifest({}, finished=False)
    exported = any((folder / name).exists() for name in _NAMES)
    return Manifest(dict.fromkeys(_NAMES) | {INDEX_NAME: file_checksum(folder / INDEX_NAME)}, finished=exported)


EXPERIMENT_LAYOUT = FolderLayout(".subsetlab-experiment.json", (*_NAMES, INDEX_NAME, *DRAWN_NAMES), _infer_manifest)


def survey_folder(experiment: Experiment, folder: Path, drawn: Collection[str] = ()) -> Survey:
    """What `export_all` would replace and remove. Raises if it could not."""
    return survey_export(experiment, ExportFolder(folder, EXPERIMENT_LAYOUT), [*_NAMES, INDEX_NAME, *drawn])


def export_all(report: ExperimentReport, folder: Path, drawn: Mapping[str, bytes] | None = None) -> None:
    """In place of the folder's earlier export. `drawn` has the window's pictures."""
    drawn = drawn or {}
    survey_folder(report.results.experiment, folder, drawn)
    files = {export.file_name: export.content(report) for export in EXPORTS}
    files |= {INDEX_NAME: index_content(report.results, folder), **drawn}
    ExportFolder(folder, EXPERIMENT_LAYOUT).write(files.items(), report.finished)
