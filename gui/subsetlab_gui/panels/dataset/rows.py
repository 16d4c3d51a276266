"""A table's rows, as they were read."""

import math
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QItemSelectionModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView, QWidget

from subsetlab.data.table import Table
from subsetlab_gui.widgets import theme
from subsetlab_gui.widgets.basic import plain_table, tooltip

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
_LEFT, _RIGHT = (
    side | Qt.AlignmentFlag.AlignVCenter for side in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight)
)
_SIZED_COLUMNS, _SIZED_ROWS = 60, 20


class _RowModel(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.table: Table | None = None

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if self.table is None or parent.isValid() else self.table.row_count

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if self.table is None or parent.isValid() else len(self.table.names)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if self.table is None:
            return None
        if orientation == Qt.Orientation.Vertical:
            return f" {section + 1:,} " if role == Qt.ItemDataRole.DisplayRole else None
        if role == Qt.ItemDataRole.DisplayRole:
            return f"{self.table.names[section]}\n{self.table.kind(section)}"
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return _LEFT if section in self.table.categories else _RIGHT
        return tooltip(self.table.names[section]) if role == Qt.ItemDataRole.ToolTipRole else None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if self.table is None:
            return None
        if role == Qt.ItemDataRole.DisplayRole:
            value = self.table.values[index.column(), index.row()]
            return "blank" if math.isnan(value) else self.table.spell(index.column(), value)
        if role == Qt.ItemDataRole.ForegroundRole and math.isnan(self.table.values[index.column(), index.row()]):
            return QColor(theme.colours().faint)
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return _LEFT if index.column() in self.table.categories else _RIGHT
        return None


def detach_header(header: QHeaderView) -> None:
    """To paint itself, a header asks the model about every selected cell, which takes seconds in a large table."""
    header.setSelectionModel(QItemSelectionModel(header.model(), header))


class RowView(QTableView):
    def __init__(self) -> None:
        super().__init__()
        self._rows = _RowModel(self)
        self.setAccessibleName("Rows")
        self.setModel(self._rows)
        plain_table(self)
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.setCornerButtonEnabled(False)
        self.setShowGrid(True)
        self.setStyleSheet(
            "QTableView { gridline-color: rgba(128, 128, 128, 45) } QTableCornerButton::section { border: none }"
        )
        self.verticalHeader().show()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultAlignment(_RIGHT)
        self.horizontalHeader().setDefaultSectionSize(84)

    def show_table(self, table: Table | None) -> None:
        if table is self._rows.table:
            return
        self._rows.beginResetModel()
        self._rows.table = table
        self._rows.endResetModel()
        for index, name in enumerate(table.names[:_SIZED_COLUMNS] if table else ()):
            rows = range(min(self._rows.rowCount(), _SIZED_ROWS))
            texts = [name, *(self._rows.data(self._rows.index(row, index)) for row in rows)]
            self.setColumnWidth(
                index, min(max(self.fontMetrics().horizontalAdvance(max(texts, key=len)) + 22, 68), 220)
            )
