"""The pages that show results, and the choices that they share."""

from collections.abc import Sequence
from enum import Enum

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QPlainTextEdit

from subsetlab.experiments.analysis import Analysis
from subsetlab.experiments.curves import swept_settings
from subsetlab.experiments.measures import SIZE
from subsetlab.phrases import counted
from subsetlab.reporting.experiment.conclusion import WARNINGS, conclusion
from subsetlab.reporting.experiment.report import ExperimentReport
from subsetlab.reporting.experiment.tables import pairs_sheet, tests_sheet
from subsetlab.reporting.sheets import Cell, shown
from subsetlab_gui.compare.grid import ResultsGrid
from subsetlab_gui.compare.plots import ComparisonFigure
from subsetlab_gui.compare.ranks import BONFERRONI_DUNN, NEMENYI, RankFigure
from subsetlab_gui.plots.figure import Figure
from subsetlab_gui.state.experiment import ExperimentController
from subsetlab_gui.widgets import theme
from subsetlab_gui.widgets.basic import STRETCH, Dialog, Frame, button, column, label, row, stack
from subsetlab_gui.widgets.forms import ComboBox
from subsetlab_gui.widgets.sheet_view import SheetView


class View(Enum):
    TABLE = "Table"
    CONVERGENCE = "Convergence"
    TRADE_OFF = "Against size"
    SWEEP = "Sweeps"
    STATISTICS = "Statistics"
    PAIRS = "Pairs"


_HOW_TO_START = "Tick data sets and methods under Set up, then press Run."


class Views(Frame):
    def __init__(self, controller: ExperimentController) -> None:
        super().__init__()
        self._controller, self.view = controller, View.TABLE
        self._drawn: object = None
        self._choices = [self._choice(name) for name in ("Measure", "Data set", "Data set", "Setting", "Test")]
        # Curves on different data sets have no common scale, so their choice offers no mean.
        self.measure, self.dataset, self.curve_dataset, self.setting, self.test = self._choices
        self.test.offer({test: f"{test}'s test" for test in (NEMENYI, BONFERRONI_DUNN)})
        self.conclusion, self.warning = label(look="strong", wrap=True), label(look="problem", wrap=True)
        self.conclusion.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.notes_button = button("", self._show_notes, "link")
        self.grid, self.figure, self.ranks = ResultsGrid(controller), ComparisonFigure(), RankFigure()
        self.tests, self.pairs = label(wrap=True), SheetView("Pairs of methods")
        self.tests.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._statistics = Frame(layout=column((self.ranks, 1), self.tests))
        self.empty = label(look="muted", wrap=True)
        self.empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._pages = stack(self.empty, self.grid, self.figure, self._statistics, self.pairs)
        choices = row(*self._choices, STRETCH, self.notes_button)
        self._heading = Frame(layout=column(choices, self.conclusion, self.warning, spacing=6))
        self.setLayout(column(self._heading, (self._pages, 1)))
        controller.replaced.connect(self._offer_choices)
        controller.changed.connect(self.refresh)

    def refresh(self) -> None:
        """Draws only the view in front, and only if it would look different."""
        report, running = self._controller.report, self._controller.active is not None
        choices = [each.currentIndex() for each in self._choices]
        state = (report, running, self.view, choices, theme.colours())
        self.grid.table.viewport().update()
        if not self.isVisible() or state == self._drawn:
            return
        self._drawn = state
        self._heading.setVisible(report is not None)
        if report is None:
            self._show_message("Reading the data sets…" if running else _HOW_TO_START)
            return
        self._show_heading(report, running)
        analysis = self._analysis(report)
        if reason := self.why_empty(self.view):
            self._show_message(reason)
        elif self.view is View.TABLE:
            self.grid.present(analysis)
            self._pages.setCurrentWidget(self.grid)
        elif self.view is View.STATISTICS:
            self._pages.setCurrentWidget(self._statistics)
            self.tests.setText("   ·   ".join(map(_in_a_line, tests_sheet(analysis).rows)))
            self.ranks.show_ranks(analysis, self.test.currentData())
        elif self.view is View.PAIRS:
            self._pages.setCurrentWidget(self.pairs)
            self.pairs.sheets.show_sheet(pairs_sheet(analysis))
            self.pairs.stretch(0, 1)
        else:
            self._pages.setCurrentWidget(self.figure)
            self._draw(self.figure, self.view, report)

    def why_empty(self, view: View) -> str | None:
        report = self._controller.report
        if view is View.TABLE:
            return None
        if report is None or not report.results.outcomes:
            return "No run has finished yet."
        if view is View.SWEEP and not self.setting.count():
            return "Nothing was swept. Under Set up, open a method's settings and give one of them several values."
        if view in (View.TRADE_OFF, View.SWEEP):
            summary, dataset = self._analysis(report).summary, self.dataset.currentData()
            if dataset is None and len(summary.datasets) and not summary.has_mean:
                return "Errors in different units have no mean. Choose one data set."
            if dataset is not None and not summary.measure.covers(report.results.datasets[dataset]):
                return "This measure does not score that data set's kind of target. Choose another."
        if view in (View.STATISTICS, View.PAIRS) and not self._analysis(report).testable:
            return "The tests need at least two methods that have finished the same two data sets."
        return None

    def draw_for_export(self, view: View, report: ExperimentReport, width: int) -> tuple[Figure, int]:
        """A figure and its height. It is always light, whatever the window's theme."""
        if view is View.STATISTICS:
            ranks, analysis = RankFigure(theme.LIGHT), self._analysis(report)
            ranks.resize(width, 190 + 16 * min(len(analysis.titles), 20))  # first, since the names must fit its width
            ranks.show_ranks(analysis, self.test.currentData())
            return ranks, ranks.height()
        self._draw(figure := ComparisonFigure(theme.LIGHT), view, report)
        return figure, 560

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def _analysis(self, report: ExperimentReport) -> Analysis:
        return report.analyses[max(self.measure.currentIndex(), 0)]

    def _draw(self, figure: ComparisonFigure, view: View, report: ExperimentReport) -> None:
        analysis, dataset = self._analysis(report), self.dataset.currentData()
        if view is View.CONVERGENCE:
            figure.show_convergence(analysis, self.curve_dataset.currentData())
        elif view is View.SWEEP:
            figure.show_sweep(analysis, self.setting.currentData(), dataset)
        else:
            sizes = next(each.summary for each in report.analyses if each.summary.measure is SIZE)
            figure.show_trade_off(analysis, sizes, dataset)

    def _show_heading(self, report: ExperimentReport, running: bool) -> None:
        view, results = self.view, report.results
        self.measure.setVisible(view is not View.CONVERGENCE)
        self.dataset.setVisible(view in (View.TRADE_OFF, View.SWEEP))
        self.curve_dataset.setVisible(view is View.CONVERGENCE)
        self.setting.setVisible(view is View.SWEEP and self.setting.count() > 0)
        self.test.setVisible(view is View.STATISTICS)
        self.conclusion.setVisible(view in (View.TABLE, View.STATISTICS, View.PAIRS))
        # Testing repeatedly as results come in would inflate the false positive rate.
        waiting = "The conclusion comes when every run has ended."
        self.conclusion.setText(waiting if running else conclusion(self._analysis(report)))
        self.warning.setText(WARNINGS.get(results.experiment.protocol, ""))
        self.warning.setVisible(results.experiment.protocol in WARNINGS and view is not View.CONVERGENCE)
        notes = [] if running else self._notes(report)
        self.notes_button.setText(counted(len(notes), "note"))
        self.notes_button.setVisible(bool(notes))

    def _notes(self, report: ExperimentReport) -> list[str]:
        return [*report.notes[1:], *report.results.notices]

    def _show_notes(self) -> None:
        if self._controller.report is not None:
            text = QPlainTextEdit("\n\n".join(self._notes(self._controller.report)), readOnly=True)
            dialog = Dialog(self, "Notes on this experiment", 640, 420)
            dialog.setLayout(column(text, row(STRETCH, button("Close", dialog.accept)), margin=12))
            dialog.open()

    def _offer_choices(self) -> None:
        if (report := self._controller.report) is not None:
            self.measure.offer({each.summary.measure.key: each.summary.measure.heading for each in report.analyses})
            self.setting.offer({key: key for key in swept_settings(report.results)})
            names = {index: shape.name for index, shape in enumerate(report.results.datasets)}
            self.dataset.offer({None: "Mean of the data sets", **names})
            self.curve_dataset.offer(names)

    def _choice(self, name: str) -> ComboBox:
        choice = ComboBox(name)
        choice.setSizeAdjustPolicy(ComboBox.SizeAdjustPolicy.AdjustToContents)
        choice.setToolTip(name)
        choice.setMaximumWidth(460)
        choice.currentIndexChanged.connect(self.refresh)
        return choice

    def _show_message(self, text: str) -> None:
        self.empty.setText(text)
        self._pages.setCurrentWidget(self.empty)


def _in_a_line(test: Sequence[Cell]) -> str:
    name, value, p_value = map(shown, test)
    return f"{name} {value}" + (f", p {p_value if p_value.startswith('<') else '= ' + p_value}" if p_value else "")
