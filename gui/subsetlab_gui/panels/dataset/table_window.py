"""The open table at full size: its rows, and its columns with room for their names."""

from PySide6.QtWidgets import QDialog, QTabWidget, QWidget

from subsetlab_gui.panels.dataset.columns import ColumnTable
from subsetlab_gui.panels.dataset.rows import RowView
from subsetlab_gui.state.data import DataState
from subsetlab_gui.widgets.basic import Frame, column


class TableWindow(QDialog):
    def __init__(self, parent: QWidget, data: DataState) -> None:
        super().__init__(parent)
        self._data = data
        self.rows, self.tabs = RowView(), QTabWidget()
        self.tabs.addTab(self.rows, "Rows")
        self.tabs.addTab(Frame(layout=column(ColumnTable(data), margin=8)), "Columns")
        self.setLayout(column(Frame("card", column(self.tabs, margin=8)), margin=10))
        self.resize(900, 560)
        data.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        self.rows.show_table(table := self._data.table)
        self.setWindowTitle(table.name if table else "")
