"""The table that fills in as cells finish, and the runs behind its chosen entry."""

from collections import Counter

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QListWidgetItem, QStyledItemDelegate, QStyleOptionViewItem

from subsetlab.experiments.analysis import Analysis
from subsetlab.experiments.measures import SIZE
from subsetlab.experiments.results import Cell, Results
from subsetlab.experiments.variants import BASELINE
from subsetlab.phrases import counted, quoted_list
from subsetlab.reporting.experiment.tables import measure_sheet
from subsetlab_gui.state.experiment import ExperimentController
from subsetlab_gui.widgets import theme
from subsetlab_gui.widgets.basic import Frame, column, label, restyle, tooltip
from subsetlab_gui.widgets.sheet_view import SheetView
from subsetlab_gui.widgets.tables import Index, horizontal_list

_BAR_WIDTH = 84
_HINT = "Click an entry to see its runs. Bold is the best of its row; ± is the standard deviation over the repeats."


class _Progress(QStyledItemDelegate):
    """Under each entry that is not complete, a bar with a part for each repeat."""

    def __init__(self, view: SheetView, controller: ExperimentController) -> None:
        super().__init__(view)
        self._controller = controller

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(max(super().sizeHint(option, index).width() + 24, _BAR_WIDTH + 44), 0)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        if self._controller.report is None:
            return
        results, colours, area = self._controller.report.results, theme.colours(), option.rect
        if index.row() == len(results.datasets):
            painter.fillRect(QRectF(area.left(), area.top(), area.width(), 1), QColor(colours.border))
        if index.row() >= len(results.datasets) or index.column() == 0:
            return
        cells = _cells(results, index.row(), index.column() - 1)
        if all(cell in results.outcomes for cell in cells):
            return
        running, step = self._controller.active.running if self._controller.active else (), _BAR_WIDTH / len(cells)
        for cell in cells:
            pending = colours.faint if cell in running else colours.border
            ended = colours.accent if cell in results.outcomes else colours.error if cell in results.failures else None
            part = QRectF(area.left() + 3 + step * cell.repeat, area.bottom() - 3, step - (step > 3), 3)
            painter.fillRect(part, QColor(ended or pending))


def _cells(results: Results, dataset: int, variant: int) -> list[Cell]:
    return [Cell(dataset, variant, repeat) for repeat in range(results.experiment.repeats)]


class ResultsGrid(Frame):
    def __init__(self, controller: ExperimentController) -> None:
        super().__init__()
        self._controller = controller
        self._analysis: Analysis | None = None
        self.table = SheetView("Results", splits_headings=True)
        self.table.setSelectionBehavior(SheetView.SelectionBehavior.SelectItems)
        self.table.setSelectionMode(SheetView.SelectionMode.SingleSelection)
        self.table.verticalHeader().setDefaultSectionSize(27)
        self.table.setItemDelegate(_Progress(self.table, controller))
        self.detail = label(_HINT, "muted", wrap=True)
        self.runs = horizontal_list("Runs of this entry", 38)
        self.runs.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.setLayout(column((self.table, 1), self.detail, self.runs, spacing=6))
        self.table.selectionModel().selectionChanged.connect(self._show_runs)
        self.table.activated.connect(lambda: self._open(0))
        for signal in (self.runs.itemClicked, self.runs.itemActivated):
            signal.connect(lambda item: self._open(self.runs.row(item)))

    def present(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self.table.sheets.show_sheet(measure_sheet(analysis))
        self.table.pin_names()
        self._show_runs()

    def _chosen(self) -> list[Cell]:
        for index in self.table.selectionModel().selectedIndexes():
            if self._analysis and index.row() < len(self._analysis.results.datasets) and index.column() > 0:
                return _cells(self._analysis.results, index.row(), index.column() - 1)
        return []

    def _show_runs(self) -> None:
        cells = self._chosen()
        self.runs.setVisible(bool(cells))
        if self._analysis is None or not cells:
            self.detail.setText(_HINT)
            restyle(self.detail, "muted")
            return
        results, measure = self._analysis.results, self._analysis.summary.measure
        shape, variant = results.datasets[cells[0].dataset], results.variants[cells[0].variant]
        if self.runs.count() != len(cells):
            self.runs.clear()
            self.runs.addItems([""] * len(cells))
        shows_measure = measure is not SIZE and measure.covers(shape)
        for cell in cells:
            words = ["failed" if cell in results.failures else "not finished"]
            if outcome := results.outcomes.get(cell):
                words = [f"{measure.spell(measure.read(outcome, shape.columns))}{measure.unit}"] * shows_measure
                words.append(f"{SIZE.spell(outcome.mean('size'))} columns")
            self._label(self.runs.item(cell.repeat), f"Run {cell.repeat + 1} · {' · '.join(words)}", results, cell)

        reasons = [results.failures[cell] for cell in cells if cell in results.failures]
        searches = [search for outcome in results.repeats(*cells[0][:2]) for search in outcome.searches]
        usual = [name for name, _ in Counter(name for search in searches for name in search.columns).most_common(4)]
        text = f"{variant.title} on {shape.name} ({counted(shape.rows, 'row')}, {counted(shape.columns, 'column')})"
        if reasons:
            text += f" failed: {reasons[0]}"
        else:
            text += f" most often chose {quoted_list(usual)}. Click a run to open it." if usual else "."
        self.detail.setText(text)
        restyle(self.detail, "problem" if reasons else "")

    def _label(self, item: QListWidgetItem, text: str, results: Results, cell: Cell) -> None:
        seed = results.experiment.seed + cell.repeat
        tip = f"Click to repeat this run from its seed, {seed}, and see it in full."
        if results.variants[cell.variant].method == BASELINE.id:
            tip = "It has no search to show."
        item.setText(text)
        item.setToolTip(tooltip(results.failures.get(cell) or tip))

    def _open(self, repeat: int) -> None:
        if (cells := self._chosen()) and self._analysis:
            results, cell = self._analysis.results, cells[repeat]
            if cell not in results.failures and results.variants[cell.variant].method != BASELINE.id:
                self._controller.open_run(cell)
