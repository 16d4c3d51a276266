"""A small table of results, as tall as its rows."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableWidget, QTableWidgetItem

from subsetlab.reporting.sheets import Sheet, shown
from subsetlab_gui.widgets.basic import STRETCH, Frame, column, label, plain_table, tooltip


class SheetView(Frame):
    def __init__(self, stretching: int, most_rows: int = 8) -> None:
        """The column at `stretching` takes the spare width."""
        super().__init__()
        self._stretching, self._most_rows = stretching, most_rows
        self._title, self.table = label(look="section"), QTableWidget()
        self.table.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        plain_table(self.table)
        self.setLayout(column(self._title, self.table, STRETCH, spacing=2))

    def show_sheet(self, sheet: Sheet | None) -> None:
        self.setVisible(sheet is not None)
        if sheet is None:
            return
        table, header = self.table, self.table.horizontalHeader()
        self._title.setText(sheet.title.upper())
        table.setAccessibleName(sheet.title)
        table.setColumnCount(len(sheet.headings))
        table.setHorizontalHeaderLabels(list(sheet.headings))
        table.setRowCount(len(sheet.rows))
        for index, cells in enumerate(sheet.rows):
            for position, text in enumerate(map(shown, cells)):
                item = QTableWidgetItem(text)
                item.setToolTip(tooltip(text))
                table.setItem(index, position, item)
        for position in range(len(sheet.headings)):
            table.setColumnWidth(
                position, max(header.sectionSizeHint(position), table.sizeHintForColumn(position)) + 14
            )
        header.setSectionResizeMode(self._stretching, QHeaderView.ResizeMode.Stretch)
        lines = min(len(sheet.rows), self._most_rows)
        table.setFixedHeight(header.sizeHint().height() + lines * table.verticalHeader().defaultSectionSize() + 2)
