"""The Dataset panel: what was read, what to predict, and from which columns."""

from PySide6.QtCore import Signal

from subsetlab.data.checks.resolution import table_findings
from subsetlab.findings import set_aside_findings
from subsetlab.phrases import counted
from subsetlab_gui.panels.dataset.columns import ColumnTable
from subsetlab_gui.panels.dataset.findings import FindingList
from subsetlab_gui.panels.dataset.table_window import TableWindow
from subsetlab_gui.panels.dataset.target_form import TargetForm
from subsetlab_gui.state.session import Session
from subsetlab_gui.widgets.basic import (
    STRETCH,
    Frame,
    ShortLabel,
    button,
    column,
    label,
    row,
    scrolling,
)

_NOTICE_HEIGHT = 48


class DatasetPanel(Frame):
    open_requested = Signal()
    options_requested = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__("card")
        self._session = session
        self._name, self._size = ShortLabel(look="strong"), label(look="muted")
        self.target_form = TargetForm(session)
        self.target, self.problem = self.target_form.target, self.target_form.problem
        self.column_table = ColumnTable(session.data)
        self.columns = self.column_table.list
        self.table_window: TableWindow | None = None
        self.rows_button = button("View…", self._show_rows, "link", "See the rows and the columns at full size.")
        self.options_button = button("Import options…", self.options_requested.emit, "link")
        self.options_button.setToolTip("Change the sheet, header, separator, decimal mark or encoding.")
        links = (self.rows_button, self.options_button, button("Open…", self.open_requested.emit, "link"))
        self.notices = FindingList("small")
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
                self.target_form,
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
        self._name.setText(table.name)
        self._size.setText(f"{counted(table.row_count, 'row')} × {counted(len(table.names), 'column')}")
        self.options_button.setEnabled(data.last_opened is not None)  # a project holds the table, not its file
        findings = table_findings(table)
        if dataset:
            findings = [*set_aside_findings(dataset.set_aside, dataset.roles), *dataset.resolution.findings]
        self.notices.show_findings(findings)
        unfolded = self.notice_toggle.isChecked()
        self.notice_toggle.setText(f"{'▾' if unfolded else '▸'} {counted(len(findings), 'thing')} to know")
        self._notice_scroll.setVisible(unfolded)
        self._notice_scroll.setFixedHeight(min(max(self.notices.heightForWidth(self.width() - 50), 0), _NOTICE_HEIGHT))
        self._notice_area.setVisible(bool(findings))

    def _show_rows(self) -> None:
        self.table_window = self.table_window or TableWindow(self, self._session.data)
        self.table_window.show()
        self.table_window.raise_()
