"""The tables of an experiment, in one form from which text, Excel, LaTeX and the window all take them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from subsetlab.arrays import Doubles
from subsetlab.evaluation.rank_tests import DIGITS
from subsetlab.experiments.analysis import Analysis
from subsetlab.experiments.measures import Summary, best_of, measures_of
from subsetlab.experiments.results import Results


class Entry(NamedTuple):
    text: str
    #: As shown, so a percentage for a share. NaN where the entry is only text.
    number: float = np.nan
    spread: float = np.nan
    #: The best of its row, or a significant p-value.
    marked: bool = False


@dataclass(frozen=True)
class Sheet:
    #: Short and without the user's text, for a worksheet's tab.
    name: str
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Entry]]


def measure_sheet(analysis: Analysis) -> Sheet:
    """A row for each data set, and then the mean, the mean rank and ξ."""
    rows = _mean_rows(analysis.results, analysis.summary)
    if analysis.ranked:
        for title, values, more_is_better in (
            ("Mean rank", analysis.mean_ranks, False),
            ("Efficiency ξ at the first peak" if analysis.peak else "Efficiency ξ", analysis.efficiency, True),
        ):
            row = np.full(len(analysis.results.variants), np.nan)
            row[analysis.summary.variants] = values
            marks = best_of(row, more_is_better)
            rows.append([Entry(title), *map(_figure, row.tolist(), marks.tolist())])
    return _by_variant(analysis.results, analysis.summary, rows)


def peak_sheet(results: Results, peak: Summary) -> Sheet:
    return _by_variant(results, peak, _mean_rows(results, peak))


def tests_sheet(analysis: Analysis) -> Sheet:
    found, alpha = analysis.friedman, analysis.alpha
    differences = {"Nemenyi": analysis.nemenyi_difference, "Bonferroni–Dunn": analysis.bonferroni_dunn_difference}
    rows = [
        [Entry("Friedman χ²"), _figure(found.chi_square), _chance(found.p_value, analysis)],
        [Entry("Iman–Davenport F"), _figure(found.f), _chance(found.f_p_value, analysis)],
        *(
            [Entry(f"{test} critical difference"), _figure(difference, decimals=3), Entry("")]
            for test, difference in differences.items()
        ),
    ]
    title = f"Tests on {analysis.sets} data sets at the {100 * alpha:g}% level: {analysis.summary.measure.title}"
    return Sheet("tests", title, ["Test", "Value", "p"], rows)


def pairs_sheet(analysis: Analysis) -> Sheet:
    """The better-ranked method of each pair comes first. Bonferroni–Dunn's control is the first method listed."""
    rows, scores = [], analysis.summary.scores
    for better, worse in combinations(np.argsort(analysis.mean_ranks, kind="stable").tolist(), 2):
        gaps = np.sign((scores[:, better] - scores[:, worse]).round(DIGITS))
        against_first = (
            _chance(analysis.bonferroni_dunn[better or worse], analysis) if 0 in (better, worse) else Entry("")
        )
        rows.append(
            [
                Entry(analysis.titles[better]),
                Entry(analysis.titles[worse]),
                Entry(" / ".join(str((gaps == sign).sum()) for sign in (1, 0, -1))),
                _chance(analysis.nemenyi[better, worse], analysis),
                against_first,
                _chance(analysis.wilcoxon_holm[better, worse], analysis),
            ]
        )
    header = ["Method", "Against", "Wins / ties / losses", "Nemenyi p", "Bonferroni–Dunn p", "Wilcoxon–Holm p"]
    return Sheet("pairs", f"Pairs of methods: {analysis.summary.measure.title}", header, rows)


def analyses(results: Results) -> list[Analysis]:
    """The headline accuracy comes first."""
    return [Analysis(results, Summary.of(results, measure)) for measure in measures_of(results)]


def all_sheets(found: Sequence[Analysis]) -> list[Sheet]:
    """Every measure, with the tests of each judge's accuracy."""
    sheets = []
    for analysis in found:
        sheets.append(measure_sheet(analysis))
        if analysis.peak:
            sheets.append(peak_sheet(analysis.results, analysis.peak))
    for analysis in found:
        key = analysis.summary.measure.key
        if analysis.testable and key.startswith("accuracy"):
            for sheet in (tests_sheet(analysis), pairs_sheet(analysis)):
                sheets.append(replace(sheet, name=sheet.name + key.removeprefix("accuracy")))
    return sheets


def _by_variant(results: Results, summary: Summary, rows: list[list[Entry]]) -> Sheet:
    header = ["Data set", *(variant.title for variant in results.variants)]
    return Sheet(summary.measure.key, summary.measure.heading, header, rows)


def _mean_rows(results: Results, summary: Summary) -> list[list[Entry]]:
    measure = summary.measure

    def entries(means: Doubles, spreads: Doubles) -> list[Entry]:
        return [
            Entry(measure.spell(mean, spread), measure.shown(mean), measure.shown(spread), best)
            for mean, spread, best in zip(means.tolist(), spreads.tolist(), summary.best(means).tolist(), strict=True)
        ]

    rows = [
        [Entry(info.name), *entries(summary.means[index], summary.spreads[index])]
        for index, info in enumerate(results.datasets)
    ]
    for cell in results.failures:
        if np.isnan(summary.means[cell[:2]]):
            rows[cell.dataset][cell.variant + 1] = Entry("failed")
    if len(results.datasets) > 1 and len(summary.datasets):
        some = "" if len(summary.datasets) == len(results.datasets) else f" of {len(summary.datasets)}"
        rows.append([Entry(f"Mean{some}"), *entries(summary.overall, np.full(len(results.variants), np.nan))])
    return rows


def _figure(value: float, marked: bool = False, decimals: int = 2) -> Entry:
    if not np.isfinite(value):
        return Entry("" if np.isnan(value) else "∞")
    return Entry(f"{value:.{decimals}f}", value, marked=marked)


def _chance(p_value: float, analysis: Analysis) -> Entry:
    return Entry(
        "< 0.001" if p_value < 0.001 else f"{p_value:.3f}", float(p_value), marked=analysis.significant(p_value)
    )
