"""The open table at full size: its rows, and its columns with room for their names."""

from PySide6.QtWidgets import QDialog, QTabWidget, QWidget

from subsetlab_gui.panels.dataset.columns import ColumnTable
from subsetlab_gui.panels.dataset.rows import RowView
from subsetlab_gui.state.session import Session
from subsetlab_gui.widgets.basic import Frame, column


class TableWindow(QDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self._session = session
        self.rows, self.tabs = RowView(), QTabWidget()
        self.tabs.addTab(self.rows, "Rows")
        self.tabs.addTab(Frame(layout=column(ColumnTable(session), margin=8)), "Columns")
        self.setLayout(column(Frame("card", column(self.tabs, margin=8)), margin=10))
        self.resize(900, 560)
        session.data_changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        self.rows.show_table(table := self._session.table)
        self.setWindowTitle(table.name if table else "")
