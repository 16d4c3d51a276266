"""An experiment's results as files."""

import csv
import io
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from subsetlab.errors import InputError
from subsetlab.experiments.analysis import Analysis, cautions
from subsetlab.experiments.design import Experiment
from subsetlab.experiments.results import INDEX_NAME, Results, index_content
from subsetlab.experiments.store import Store
from subsetlab.io.writing.atomic import write_file
from subsetlab.io.writing.checksums import file_checksum, holds
from subsetlab.io.writing.file_times import untouched_files
from subsetlab.io.writing.folder import ExportFolder, FolderLayout, Manifest, Survey
from subsetlab.phrases import paragraph
from subsetlab.reporting.experiment.tables import Sheet, all_sheets, analyses, measure_sheet, tests_sheet
from subsetlab.reporting.experiment.workbook import workbook
from subsetlab.reporting.latex import latex_tables
from subsetlab.reporting.run.csv_files import as_text
from subsetlab.reporting.run.exports import protect_source

_PROMISED = ("accuracy", "size", "seconds")


@dataclass(frozen=True, eq=False)
class ExperimentReport:
    results: Results

    @property
    def finished(self) -> bool:
        """Every cell has ended, and not all have failed."""
        return self.results.ended == len(self.results.keys) and bool(self.results.outcomes)

    @cached_property
    def analyses(self) -> list[Analysis]:
        return analyses(self.results)

    @cached_property
    def sheets(self) -> list[Sheet]:
        return all_sheets(self.analyses)

    @cached_property
    def notes(self) -> list[str]:
        return [self.analyses[0].conclusion, *cautions(self.results)]

    @cached_property
    def runs(self) -> list[dict[str, Any]]:
        """A row for each cell that has finished or failed."""
        results, experiment = self.results, self.results.experiment
        measures = [analysis.summary.measure for analysis in self.analyses]
        measures.sort(key=lambda measure: measure.key not in _PROMISED)
        rows = []
        for cell in sorted([*results.outcomes, *results.failures]):
            info, variant = results.datasets[cell.dataset], results.variants[cell.variant]
            outcome = results.outcomes.get(cell)
            rows.append(
                {"dataset": info.name, "method": variant.label, "repeat": cell.repeat + 1}
                | {each.key: outcome and each.read(outcome, info.columns) for each in measures}
                | {"method_id": variant.method, "seed": experiment.seed + cell.repeat}
                | {"protocol": experiment.protocol, "judge": results.models[0], "error": results.failures.get(cell)}
            )
        return rows

    def runs_csv(self) -> bytes:
        header = list(self.runs[0]) if self.runs else ["dataset", "method", "repeat", *_PROMISED]
        return _csv([header, *(row.values() for row in self.runs)])

    def means_csv(self) -> bytes:
        summaries, results = [analysis.summary for analysis in self.analyses], self.results
        header = [f"{summary.measure.key}{part}" for summary in summaries for part in ("", "_sd")]
        rows: list[list[Any]] = [["dataset", "method", "repeats", *header, "protocol"]]
        for index in np.ndindex(summaries[0].means.shape):
            figures = [float(part[index]) for summary in summaries for part in (summary.means, summary.spreads)]
            names = results.datasets[index[0]].name, results.variants[index[1]].label
            rows.append([*names, len(results.repeats(*index)), *figures, results.experiment.protocol])
        return _csv(rows)

    def text(self, brief: bool = False) -> str:
        """The brief form has the headline accuracy, the size and the tests."""
        sheets, headline = self.sheets, self.analyses[0]
        if brief:
            sheets = [measure_sheet(each) for each in self.analyses if each.summary.measure.key in _PROMISED[:2]]
            sheets += [tests_sheet(headline)] if headline.testable else []
        key = "* marks the best of a row, or a significant p-value. ± is the standard deviation over the repeats."
        return "\n\n".join([*map(_aligned, sheets), key, *map(paragraph, self.notes)]) + "\n"

    def record(self) -> dict[str, Any]:
        results, headline = self.results, self.analyses[0]
        return {
            "protocol": results.experiment.protocol,
            "datasets": [info.name for info in results.datasets],
            "methods": [variant.label for variant in results.variants],
            "cells": {"all": len(results.keys), "finished": len(results.outcomes), "failed": len(results.failures)},
            "results": self.runs,
            "statistics": _statistics_record(headline) if headline.ranked else None,
            "conclusion": headline.conclusion,
            "notices": [*cautions(results), *results.notices],
        }

    def write(self, file_name: str, path: Path) -> None:
        protect_sources(self.results.experiment, [path])
        write_file(path, FILES[file_name].render(self))

    def write_all(self, folder: Path, drawn: Mapping[str, bytes] | None = None) -> None:
        """In place of the folder's earlier export. `drawn` has the window's pictures."""
        drawn = drawn or {}
        survey_folder(self.results.experiment, folder, drawn)
        files = {name: file.render(self) for name, file in FILES.items()}
        files |= {INDEX_NAME: index_content(self.results, folder), **drawn}
        ExportFolder(folder, EXPERIMENT_LAYOUT).write(files.items(), self.finished)

    def copy_cells(self, folder: Path) -> None:
        """With an index, the folder can then be opened and resumed, like one that the command line wrote."""
        store = Store(folder)
        store.prepare()
        for cell, outcome in self.results.outcomes.items():
            store.put(self.results.keys[cell], outcome)


@dataclass(frozen=True)
class File:
    title: str
    render: Callable[[ExperimentReport], bytes]


FILES = {
    "results.csv": File("Every run as CSV", ExperimentReport.runs_csv),
    "means.csv": File("Means as CSV", ExperimentReport.means_csv),
    "results.xlsx": File("Excel workbook", lambda report: workbook(report.notes, report.sheets, report.runs)),
    "tables.tex": File("LaTeX tables", lambda report: latex_tables(report.notes, report.sheets).encode()),
    "report.txt": File("Tables as text", lambda report: report.text().encode()),
}
#: What the window adds to them.
DRAWN_NAMES = ("convergence.png", "against-size.png", "sweep.png", "critical-difference.png")


def _infer_manifest(folder: Path) -> Manifest:
    """An experiment that was killed leaves only its index and its cells."""
    if not holds(folder / INDEX_NAME, b'"subsetlab_version"'):
        return Manifest({}, finished=False)
    files = dict.fromkeys(FILES) | untouched_files(folder, list(FILES), DRAWN_NAMES)
    exported = any((folder / name).exists() for name in FILES)
    return Manifest(files | {INDEX_NAME: file_checksum(folder / INDEX_NAME)}, finished=exported)


EXPERIMENT_LAYOUT = FolderLayout(".subsetlab-experiment.json", (*FILES, INDEX_NAME, *DRAWN_NAMES), _infer_manifest)


def survey_folder(experiment: Experiment, folder: Path, drawn: Collection[str] = ()) -> Survey:
    """What `ExperimentReport.write_all` would replace and remove. Raises if it could not."""
    names = [*FILES, INDEX_NAME, *drawn]
    protect_sources(experiment, [folder / name for name in names])
    return ExportFolder(folder, EXPERIMENT_LAYOUT).survey(names)


def protect_sources(experiment: Experiment, paths: Iterable[Path]) -> None:
    for path in paths:
        for source in experiment.datasets:
            protect_source(source.path, path)
            if source.path.is_dir() and path.parent.is_dir() and source.path.samefile(path.parent):
                raise InputError(
                    f"Results written to {path.parent} would be taken for data sets. Choose another folder."
                )


def _statistics_record(analysis: Analysis) -> dict[str, Any]:
    labels = [analysis.results.variants[index].label for index in analysis.summary.variants]

    def by_method(values: np.ndarray) -> dict[str, Any]:
        return dict(zip(labels, map(by_method, values) if values.ndim > 1 else values.tolist(), strict=True))

    record = {
        "datasets": analysis.sets,
        "alpha": analysis.alpha,
        "mean_accuracy": by_method(analysis.summary.overall[analysis.summary.variants]),
        "mean_ranks": by_method(analysis.mean_ranks),
        "efficiency": by_method(analysis.efficiency),
    }
    if not analysis.testable:
        return record
    found = analysis.friedman
    return record | {
        "friedman": {"chi_square": found.chi_square, "p_value": found.p_value},
        "iman_davenport": {"f": found.f if np.isfinite(found.f) else None, "p_value": found.f_p_value},
        "nemenyi": {"critical_difference": analysis.nemenyi_difference, "p_values": by_method(analysis.nemenyi)},
        "bonferroni_dunn": {
            "control": labels[0],
            "critical_difference": analysis.bonferroni_dunn_difference,
            "p_values": by_method(analysis.bonferroni_dunn),
        },
        "wilcoxon_holm": {"p_values": by_method(analysis.wilcoxon_holm)},
    }


def _aligned(sheet: Sheet) -> str:
    header = [f"{text} " for text in sheet.header]
    lines = [header, *([entry.text + " *"[entry.marked] for entry in row] for row in sheet.rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    padded = ([line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:])] for line in lines)
    return "\n".join([sheet.title, *("  ".join(line).rstrip() for line in padded)])


def _spelled(value: Any) -> Any:
    if isinstance(value, float):
        return "" if np.isnan(value) else repr(value).removesuffix(".0")
    return as_text(value) if isinstance(value, str) else value


def _csv(rows: Sequence[Iterable[Any]]) -> bytes:
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows(map(_spelled, row) for row in rows)
    # Without a byte order mark, Excel takes UTF-8 for the local code page.
    return out.getvalue().encode("utf-8" if out.getvalue().isascii() else "utf-8-sig")
