"""An experiment's tables, for the window, the text report, the workbook and LaTeX alike."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from subsetlab.arrays import Doubles
from subsetlab.experiments.analysis import Analysis
from subsetlab.experiments.measures import Summary, best_of
from subsetlab.experiments.results import Results
from subsetlab.reporting.sheets import Cell, Sheet, Statistic

_BLANK, _NOT_APPLICABLE = Statistic("", np.nan), Statistic("n/a", np.nan)


def measure_sheet(analysis: Analysis) -> Sheet:
    """A row for each data set, and then the mean, the mean rank and ξ."""
    rows: list[list[Cell]] = []
    if analysis.ranked:
        for title, values, more_is_better in (
            ("Mean rank", analysis.mean_ranks, False),
            ("Efficiency ξ at the first peak" if analysis.peak else "Efficiency ξ", analysis.efficiency, True),
        ):
            row = np.full(len(analysis.results.variants), np.nan)
            row[analysis.summary.variants] = values
            rows.append([title, *map(_number, row.tolist(), best_of(row, more_is_better).tolist())])
    return _means_sheet(analysis.results, analysis.summary, rows)


def tests_sheet(analysis: Analysis) -> Sheet:
    friedman, alpha = analysis.friedman, analysis.alpha
    rows = [
        ("Friedman χ²", _number(friedman.chi_square), _p_value(friedman.p_value, analysis)),
        ("Iman–Davenport F", _number(friedman.f), _p_value(friedman.f_p_value, analysis)),
        ("Nemenyi critical difference", _number(analysis.nemenyi_difference, decimals=3), _BLANK),
        ("Bonferroni–Dunn critical difference", _number(analysis.bonferroni_dunn_difference, decimals=3), _BLANK),
    ]
    title = f"Tests on {analysis.sets} data sets at the {100 * alpha:g}% level: {analysis.summary.measure.title}"
    return Sheet(title, ["Test", "Value", "p"], rows)


def pairs_sheet(analysis: Analysis) -> Sheet:
    """The better-ranked method of each pair comes first. Bonferroni–Dunn's control is the first method listed."""
    rows = []
    for better, worse in combinations(np.argsort(analysis.mean_ranks, kind="stable").tolist(), 2):
        wins, losses = analysis.wins[better][worse], analysis.wins[worse][better]
        rows.append(
            (
                analysis.titles[better],
                analysis.titles[worse],
                f"{wins} / {analysis.sets - wins - losses} / {losses}",
                _p_value(analysis.nemenyi[better, worse], analysis),
                _p_value(analysis.bonferroni_dunn[better or worse], analysis) if 0 in (better, worse) else _BLANK,
                _p_value(analysis.wilcoxon_holm[better, worse], analysis),
            )
        )
    headings = ["Method", "Against", "Wins / ties / losses", "Nemenyi p", "Bonferroni–Dunn p", "Wilcoxon–Holm p"]
    return Sheet(f"Pairs of methods: {analysis.summary.measure.title}", headings, rows)


def all_sheets(analyses: Sequence[Analysis]) -> dict[str, Sheet]:
    """Every measure, and then the tests of each model's accuracy or R², by the names of their worksheets."""
    measures, tests = {}, {}
    for analysis in analyses:
        key = analysis.summary.measure.key
        measures[key] = measure_sheet(analysis)
        if analysis.peak:
            measures[analysis.peak.measure.key] = _means_sheet(analysis.results, analysis.peak)
        if analysis.testable and analysis.summary.measure.is_plain:
            suffix = f"_{key}".removeprefix("_accuracy")
            tests[f"tests{suffix}"], tests[f"pairs{suffix}"] = tests_sheet(analysis), pairs_sheet(analysis)
    return measures | tests


def spread_sheets(sheet: Sheet) -> list[Sheet]:
    """The standard deviations, if it has any, as a table of their own: a cell of a workbook holds one number."""
    rows = [
        [Statistic(cell.text, cell.spread) if isinstance(cell, Statistic) else cell for cell in row]
        for row in sheet.rows
        if any(isinstance(cell, Statistic) and not np.isnan(cell.spread) for cell in row)
    ]
    return [Sheet("Standard deviation", sheet.headings, rows)] if rows else []


def _means_sheet(results: Results, summary: Summary, last_rows: Sequence[list[Cell]] = ()) -> Sheet:
    measure = summary.measure

    def row(name: str, means: Doubles, spreads: Doubles) -> list[Cell]:
        marks = best_of(means, measure.more_is_better)
        cells = (
            Statistic(measure.spell(mean, spread), measure.shown(mean), measure.shown(spread), marked)
            for mean, spread, marked in zip(means.tolist(), spreads.tolist(), marks.tolist(), strict=True)
        )
        return [name, *cells]

    rows = list(map(row, [info.name for info in results.datasets], summary.means, summary.spreads))
    for cell in results.failures:
        if np.isnan(summary.means[cell[:2]]):
            rows[cell.dataset][cell.variant + 1] = "failed"
    for info, cells in zip(results.datasets, rows, strict=True):
        if not measure.covers(info):
            cells[1:] = [_NOT_APPLICABLE] * len(results.variants)
    if sum(map(measure.covers, results.datasets)) > 1 and len(summary.datasets) and not measure.in_target_units:
        some = "" if len(summary.datasets) == len(results.datasets) else f" of {len(summary.datasets)}"
        rows.append(row(f"Mean{some}", summary.overall, np.full(len(results.variants), np.nan)))
    return Sheet(measure.heading, ["Data set", *(each.title for each in results.variants)], [*rows, *last_rows])


def _number(value: float, marked: bool = False, decimals: int = 2) -> Cell:
    if not np.isfinite(value):
        return _BLANK if np.isnan(value) else "∞"
    return Statistic(f"{value:.{decimals}f}", value, marked=marked)


def _p_value(value: float, analysis: Analysis) -> Statistic:
    return Statistic("< 0.001" if value < 0.001 else f"{value:.3f}", float(value), marked=analysis.significant(value))
