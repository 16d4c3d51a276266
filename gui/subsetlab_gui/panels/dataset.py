"""The Dataset panel: what was read, what to predict, and from which columns."""

from collections.abc import Mapping

from PySide6.QtCore import QRectF, QStringListModel, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QComboBox, QListView, QWidget

from subsetlab.data.dataset import NO_TARGET
from subsetlab.data.findings import Finding, set_aside_findings
from subsetlab.data.table import Table
from subsetlab.phrases import counted
from subsetlab_gui import theme
from subsetlab_gui.panels.columns import ColumnList
from subsetlab_gui.panels.findings import FindingList
from subsetlab_gui.session import Session
from subsetlab_gui.widgets import STRETCH, Frame, ShortLabel, button, column, label, row, scrolling, tooltip

NOTHING = "Nothing: find columns that represent the table"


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
        for place, count in enumerate(self._counts):
            width = self.width() * count / sum(self._counts)
            painter.setBrush(QColor(theme.colours().of_class(place)))
            painter.drawRoundedRect(QRectF(left, 0, max(width - 2, 1), self.height()), 2, 2)
            left += width


class DatasetPanel(Frame):
    open_requested = Signal()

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
        self.columns = ColumnList(session)
        self.notices = FindingList("small")
        self.problem.chosen.connect(session.apply)
        self.notices.chosen.connect(session.apply)
        self._notice_area = scrolling(self.notices)
        self._notice_area.setFixedHeight(56)
        self.details = Frame(layout=column((self.columns, 1), self._notice_area))

        self.setLayout(
            column(
                row(label("DATASET", "section"), STRETCH, button("Open…", self.open_requested.emit, "link")),
                row((self._name, 1), self._size),
                row(label("Predict"), (self.target, 1)),
                self.problem,
                column(self._class_bar, self._classes, spacing=4),
                (self.details, 1),
                margin=12,
            )
        )
        session.data_changed.connect(self._follow)

    def _follow(self) -> None:
        session, table, dataset = self._session, self._session.table, self._session.dataset
        if table is None:
            return
        if table is not self._table:
            self._table = table
            self._names.setStringList([NOTHING, *table.names])
            self._name.setText(table.name)
            self._size.setText(f"{counted(table.row_count, 'row')} × {counted(len(table.names), 'column')}")
        nothing = 0 if session.target == NO_TARGET else -1
        self.target.setCurrentIndex(table.find(session.target) + 1 if session.target else nothing)
        self.problem.show_findings([session.problem] if session.problem else [])
        self.problem.setVisible(bool(session.problem))

        counts = dataset.class_counts if dataset else {}
        self._class_bar.show_counts(counts)
        listed = " · ".join(f"{name} ({count:,})" for name, count in counts.items())
        self._classes.setText(f"{len(counts)} classes: {listed}" if counts else "")
        findings = [Finding(notice) for notice in table.notices]
        if dataset:
            findings = [*set_aside_findings(dataset.set_aside, dataset.roles), *dataset.findings]
        self.notices.show_findings(findings)
        self._notice_area.setVisible(bool(findings))

    def _choose_target(self, text: str) -> None:
        self._session.set_target(NO_TARGET if text == NOTHING else text)
