"""An experiment's results as tables, text and records."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from subsetlab.experiments.analysis import Analysis, analyses
from subsetlab.experiments.results import Results
from subsetlab.phrases import paragraph
from subsetlab.reporting.csv_files import as_text, csv_bytes
from subsetlab.reporting.experiment.conclusion import cautions, conclusion
from subsetlab.reporting.experiment.tables import all_sheets, spread_sheets
from subsetlab.reporting.sheets import Section, Sheet, is_marked, shown

#: These measures come first in results.csv, as the manual says.
_MAIN_MEASURES = ("accuracy", "r2", "mae", "size", "seconds")
_BRIEF_SHEETS = ("accuracy", "r2", "mae", "size", "tests", "tests_r2")


@dataclass(frozen=True, eq=False)
class ExperimentReport:
    results: Results

    @property
    def sources(self) -> list[Path]:
        return self.results.experiment.sources

    @property
    def finished(self) -> bool:
        """Every cell has ended, and not all have failed."""
        return self.results.ended == len(self.results.keys) and bool(self.results.outcomes)

    @cached_property
    def analyses(self) -> list[Analysis]:
        return analyses(self.results)

    @cached_property
    def sheets(self) -> dict[str, Sheet]:
        return all_sheets(self.analyses)

    @cached_property
    def headlines(self) -> list[Analysis]:
        """The first model's plain score, for each kind of target."""
        keys = {info.metrics[0] for info in self.results.datasets}
        return [analysis for analysis in self.analyses if analysis.summary.measure.key in keys]

    @cached_property
    def notes(self) -> list[str]:
        """The conclusion, and then the cautions."""
        return [" ".join(map(conclusion, self.headlines)), *cautions(self.results)]

    @cached_property
    def runs(self) -> list[dict[str, Any]]:
        """A row for each cell that has finished or failed."""
        results, experiment = self.results, self.results.experiment
        measures = [analysis.summary.measure for analysis in self.analyses]
        measures.sort(key=lambda measure: measure.key not in _MAIN_MEASURES)
        rows = []
        for cell in sorted([*results.outcomes, *results.failures]):
            info, variant = results.datasets[cell.dataset], results.variants[cell.variant]
            outcome = results.outcomes.get(cell)
            rows.append(
                {"dataset": info.name, "method": variant.label, "repeat": cell.repeat + 1}
                | {
                    each.key: each.read(outcome, info.columns) if outcome and each.covers(info) else None
                    for each in measures
                }
                | {"method_id": variant.method, "seed": experiment.seed + cell.repeat}
                | {"protocol": experiment.protocol, "judge": results.models[0], "error": results.failures.get(cell)}
            )
        return rows

    def runs_csv(self) -> bytes:
        main = [key for key in _MAIN_MEASURES if key in self.sheets]
        header = list(self.runs[0]) if self.runs else ["dataset", "method", "repeat", *main]
        return _csv(header, (row.values() for row in self.runs))

    def means_csv(self) -> bytes:
        summaries, results = [analysis.summary for analysis in self.analyses], self.results
        header = [f"{summary.measure.key}{part}" for summary in summaries for part in ("", "_sd")]
        rows = []
        for index in np.ndindex(summaries[0].means.shape):
            figures = [float(part[index]) for summary in summaries for part in (summary.means, summary.spreads)]
            names = results.datasets[index[0]].name, results.variants[index[1]].label
            rows.append([*names, len(results.repeats(*index)), *figures, results.experiment.protocol])
        return _csv(["dataset", "method", "repeats", *header, "protocol"], rows)

    def sections(self) -> list[Section]:
        """The worksheets of results.xlsx."""
        sections = [
            Section(name, [], [replace(sheet, title=""), *spread_sheets(sheet)], caption=sheet.title)
            for name, sheet in self.sheets.items()
        ]
        runs = [Sheet("", list(self.runs[0]), [list(row.values()) for row in self.runs])] if self.runs else []
        notes = Sheet("", [], [[note] for note in self.notes])
        return [*sections, Section("runs", [], runs), Section("conclusion", [], [notes])]

    def text(self, brief: bool = False) -> str:
        """The brief form has the headline scores, the size and the tests."""
        sheets = [sheet for name, sheet in self.sheets.items() if not brief or name in _BRIEF_SHEETS]
        key = "* marks the best of a row, or a significant p-value. ± is the standard deviation over the repeats."
        return "\n\n".join([*map(_aligned, sheets), key, *map(paragraph, self.notes)]) + "\n"

    def record(self) -> dict[str, Any]:
        results = self.results
        statistics = {
            each.summary.measure.key: _statistics_record(each) if each.ranked else None for each in self.headlines
        }
        return {
            "protocol": results.experiment.protocol,
            "datasets": [info.name for info in results.datasets],
            "methods": [variant.label for variant in results.variants],
            "cells": {"all": len(results.keys), "finished": len(results.outcomes), "failed": len(results.failures)},
            "results": self.runs,
            "statistics": next(iter(statistics.values())),
            "statistics_by_measure": statistics,
            "conclusion": self.notes[0],
            "notices": [*cautions(results), *results.notices],
        }


def _statistics_record(analysis: Analysis) -> dict[str, Any]:
    labels = [analysis.results.variants[index].label for index in analysis.summary.variants]

    def by_method(values: np.ndarray) -> dict[str, Any]:
        return dict(zip(labels, map(by_method, values) if values.ndim > 1 else values.tolist(), strict=True))

    record = {
        "datasets": analysis.sets,
        "alpha": analysis.alpha,
        f"mean_{analysis.summary.measure.key}": by_method(analysis.summary.overall[analysis.summary.variants]),
        "mean_ranks": by_method(analysis.mean_ranks),
        "efficiency": by_method(analysis.efficiency),
    }
    if not analysis.testable:
        return record
    friedman = analysis.friedman
    return record | {
        "friedman": {"chi_square": friedman.chi_square, "p_value": friedman.p_value},
        "iman_davenport": {"f": friedman.f if np.isfinite(friedman.f) else None, "p_value": friedman.f_p_value},
        "nemenyi": {"critical_difference": analysis.nemenyi_difference, "p_values": by_method(analysis.nemenyi)},
        "bonferroni_dunn": {
            "control": labels[0],
            "critical_difference": analysis.bonferroni_dunn_difference,
            "p_values": by_method(analysis.bonferroni_dunn),
        },
        "wilcoxon_holm": {"p_values": by_method(analysis.wilcoxon_holm)},
    }


def _aligned(sheet: Sheet) -> str:
    header = [f"{text} " for text in sheet.headings]
    lines = [header, *([shown(cell) + " *"[is_marked(cell)] for cell in row] for row in sheet.rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    padded = ([line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:])] for line in lines)
    return "\n".join([sheet.title, *("  ".join(line).rstrip() for line in padded)])


def _spelled(value: Any) -> Any:
    if isinstance(value, float):
        return "" if np.isnan(value) else repr(value).removesuffix(".0")
    return as_text(value) if isinstance(value, str) else value


def _csv(header: Iterable[str], rows: Iterable[Iterable[Any]]) -> bytes:
    return csv_bytes(header, (map(_spelled, row) for row in rows))
