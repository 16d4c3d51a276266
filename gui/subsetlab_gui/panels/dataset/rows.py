"""A table's rows, as they were read."""

import math
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView

from subsetlab.data.table import Table
from subsetlab_gui.widgets import theme
from subsetlab_gui.widgets.basic import tooltip
from subsetlab_gui.widgets.tables import COLOUR, DISPLAY, TOOLTIP, Index, TableModel, TableView

_LEFT, _RIGHT = (
    side | Qt.AlignmentFlag.AlignVCenter for side in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight)
)
_SIZED_COLUMNS, _SIZED_ROWS = 60, 20


class _RowModel(TableModel):
    table: Table | None = None

    def show_table(self, table: Table | None) -> None:
        self.beginResetModel()
        self.table, self.extent = table, (table.row_count, len(table.names)) if table else (0, 0)
        self.endResetModel()

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if self.table is None:
            return None
        if orientation == Qt.Orientation.Vertical:
            return f" {section + 1:,} " if role == DISPLAY else None
        if role == DISPLAY:
            return f"{self.table.names[section]}\n{self.table.kind(section)}"
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return _LEFT if section in self.table.categories else _RIGHT
        return tooltip(self.table.names[section]) if role == TOOLTIP else None

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if self.table is None:
            return None
        if role == DISPLAY:
            value = self.table.values[index.column(), index.row()]
            return "blank" if math.isnan(value) else self.table.spell(index.column(), value)
        if role == COLOUR and math.isnan(self.table.values[index.column(), index.row()]):
            return QColor(theme.colours().faint)
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return _LEFT if index.column() in self.table.categories else _RIGHT
        return None


class RowView(TableView):
    def __init__(self) -> None:
        self._rows = _RowModel()
        super().__init__("Rows", self._rows)
        self.setSelectionMode(TableView.SelectionMode.NoSelection)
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
        self._rows.show_table(table)
        for index, name in enumerate(table.names[:_SIZED_COLUMNS] if table else ()):
            rows = range(min(self._rows.rowCount(), _SIZED_ROWS))
            texts = [name, *(self._rows.data(self._rows.index(row, index)) for row in rows)]
            width = self.fontMetrics().horizontalAdvance(max(texts, key=len)) + 22
            self.setColumnWidth(index, min(max(width, 68), 220))
