"""The Dataset panel: what was read, what to predict, and from which columns."""

from collections.abc import Mapping

from PySide6.QtCore import QRectF, QStringListModel, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QListView, QWidget

from subsetlab.data.checks.resolution import NO_TARGET, table_findings
from subsetlab.data.table import Table
from subsetlab.errors import InputError
from subsetlab.findings import Change, set_aside_findings
from subsetlab.io.cells import decimal_mark, parse_number
from subsetlab.phrases import counted
from subsetlab_gui.panels.dataset.columns import ColumnTable
from subsetlab_gui.panels.dataset.findings import FindingList
from subsetlab_gui.panels.dataset.table_window import TableWindow
from subsetlab_gui.state.session import Session
from subsetlab_gui.widgets import theme
from subsetlab_gui.widgets.basic import (
    STRETCH,
    Frame,
    ShortLabel,
    button,
    column,
    label,
    row,
    scrolling,
    tooltip,
)

NOTHING = "Nothing (represent the table)"
_NOTICE_HEIGHT = 48


class ClassBar(QWidget):
    """The classes' shares of the rows."""

    def __init__(self) -> None:
        super().__init__()
        self._counts: list[int] = []
        self.setFixedHeight(7)

    def show_counts(self, counts: Mapping[str, int]) -> None:
        self._counts = list(counts.values())
        self.setToolTip(tooltip(*(f"{name}: {counted(count, 'row')}" for name, count in list(counts.items())[:30])))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        painter, left = QPainter(self), 0.0
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        for index, count in enumerate(self._counts):
            width = self.width() * count / sum(self._counts)
            painter.setBrush(QColor(theme.colours().of_class(index)))
            painter.drawRoundedRect(QRectF(left, 0, max(width - 2, 1), self.height()), 2, 2)
            left += width


class DatasetPanel(Frame):
    open_requested = Signal()
    options_requested = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__("card")
        self._session = session
        self._table: Table | None = None
        self._name, self._size = ShortLabel(look="strong"), label(look="muted")
        self._names = QStringListModel(self)
        self.target = QComboBox(placeholderText="Choose the column to predict", maxVisibleItems=20)
        self.target.setAccessibleName("Target")
        self.target.setToolTip("The target: the column that holds the classes.")
        self.target.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.target.setView(QListView(uniformItemSizes=True))
        self.target.setModel(self._names)
        self.target.textActivated.connect(self._choose_target)
        self._class_bar, self._classes = ClassBar(), ShortLabel(look="small")
        self.problem = FindingList("problem")
        self.cuts = QLineEdit()
        self.cuts.setAccessibleName("Cuts")
        self.cuts.setToolTip("The values at which the target is cut into classes, with semicolons between them.")
        self.cuts.editingFinished.connect(self._choose_cuts)
        self._cut_row = Frame(layout=row(label("Cut at"), (self.cuts, 1), spacing=13))
        self.column_table = ColumnTable(session.data)
        self.columns = self.column_table.list
        self.table_window: TableWindow | None = None
        self.rows_button = button("View…", self._show_rows, "link", "See the rows and the columns at full size.")
        self.options_button = button("Import options…", self.options_requested.emit, "link")
        self.options_button.setToolTip("Change the sheet, header, separator, decimal mark or encoding.")
        links = (self.rows_button, self.options_button, button("Open…", self.open_requested.emit, "link"))
        self.notices = FindingList("small")
        self.problem.chosen.connect(session.data.apply)
        self.notices.chosen.connect(session.data.apply)
        self._notice_scroll, self.notice_toggle = scrolling(self.notices), button("", self.redraw, "link")
        self.notice_toggle.setCheckable(True)
        self.notice_toggle.setChecked(True)
        self.notice_toggle.setStyleSheet("QPushButton { font-size: 11px; padding: 0 }")
        self._notice_area = Frame("tile", column(self.notice_toggle, self._notice_scroll, spacing=2, margin=6))
        self.details = Frame(layout=column((self.column_table, 1), self._notice_area, spacing=6))

        self.setLayout(
            column(
                row(label("DATASET", "section"), STRETCH, *links, spacing=12),
                row((self._name, 1), self._size),
                row(label("Predict"), (self.target, 1)),
                self._cut_row,
                self.problem,
                column(self._class_bar, self._classes, spacing=4),
                (self.details, 1),
                spacing=5,
                margin=12,
            )
        )
        session.data.changed.connect(self.redraw)

    def redraw(self) -> None:
        data = self._session.data
        table, dataset = data.table, data.dataset
        if table is None:
            return
        if self._table is None or table.names is not self._table.names:
            self._names.setStringList([NOTHING, *table.names])
            self._name.setText(table.name)
            self._size.setText(f"{counted(table.row_count, 'row')} × {counted(len(table.names), 'column')}")
        self._table = table
        nothing = 0 if data.target == NO_TARGET else -1
        self.options_button.setEnabled(data.last_opened is not None)  # a project holds the table, not its file
        self.target.setCurrentIndex(table.find(data.target) + 1 if data.target in table.names else nothing)
        self.problem.show_findings([data.problem] if data.problem else [])
        self.problem.setVisible(bool(data.problem))

        counts = dataset.class_counts if dataset else {}
        self._class_bar.show_counts(counts)
        self._class_bar.setVisible(bool(counts))
        self._classes.setVisible(bool(counts))
        cuts = dataset.resolution.cuts if dataset else data.recipe.options.cuts if data.recipe else ()
        self.cuts.setText("; ".join(f"{cut:.15g}" for cut in cuts))
        self._cut_row.setVisible(bool(cuts))
        listed = " · ".join(f"{name} ({count:,})" for name, count in counts.items())
        self._classes.setText(f"{len(counts)} classes: {listed}" if counts else "")
        findings = table_findings(table)
        if dataset:
            findings = [*set_aside_findings(dataset.set_aside, dataset.roles), *dataset.resolution.findings]
        self.notices.show_findings(findings)
        unfolded = self.notice_toggle.isChecked()
        self.notice_toggle.setText(f"{'▾' if unfolded else '▸'} {counted(len(findings), 'thing')} to know")
        self._notice_scroll.setVisible(unfolded)
        self._notice_scroll.setFixedHeight(min(max(self.notices.heightForWidth(self.width() - 50), 0), _NOTICE_HEIGHT))
        self._notice_area.setVisible(bool(findings))

    def _choose_target(self, text: str) -> None:
        self._session.data.set_target(NO_TARGET if text == NOTHING else text)

    def _choose_cuts(self) -> None:
        if not self.cuts.isModified():
            return
        self.cuts.setModified(False)
        words = self.cuts.text().replace(", ", " ").replace(";", " ").split()
        cuts = [parse_number(word, decimal_mark(words) or ".") for word in words]
        if None in cuts:
            self._session.failed.emit(InputError(f"The cut '{words[cuts.index(None)]}' is not a number."))
        else:
            self._session.data.apply(Change(options={"bins": 0, "cuts": tuple(cuts)}))

    def _show_rows(self) -> None:
        self.table_window = self.table_window or TableWindow(self, self._session.data)
        self.table_window.show()
        self.table_window.raise_()
