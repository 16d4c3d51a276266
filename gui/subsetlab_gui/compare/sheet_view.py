"""A sheet in a table view."""

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor, QFont, QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QHeaderView, QTableView

from subsetlab.reporting.experiment.tables import Sheet
from subsetlab.reporting.run.csv_files import as_text
from subsetlab_gui.widgets import theme
from subsetlab_gui.widgets.basic import plain_table, tooltip

Index = QModelIndex | QPersistentModelIndex
_NO_PARENT = QModelIndex()
_Role = Qt.ItemDataRole
_ALWAYS_FITS = 20


class SheetModel(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.sheet = Sheet("", "", [], [])

    def show_sheet(self, sheet: Sheet) -> None:
        """Keeps the scroll position and the selection where the shape allows."""
        before, after = len(self.sheet.rows), len(sheet.rows)
        if sheet.header != self.sheet.header or after < before:
            self.beginResetModel()
            self.sheet = sheet
            self.endResetModel()
        elif after > before:
            self.beginInsertRows(_NO_PARENT, before, after - 1)
            self.sheet = sheet
            self.endInsertRows()
        self.sheet = sheet
        self.headerDataChanged.emit(Qt.Orientation.Vertical, 0, after - 1)
        self.dataChanged.emit(self.index(0, 0), self.index(after - 1, len(sheet.header) - 1))

    def rowCount(self, parent: Index = _NO_PARENT) -> int:
        return len(self.sheet.rows)

    def columnCount(self, parent: Index = _NO_PARENT) -> int:
        return len(self.sheet.header)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> object:
        if orientation != Qt.Orientation.Horizontal:
            return self.sheet.rows[section][0].text if role == _Role.DisplayRole else None
        if role == _Role.ToolTipRole:
            return tooltip(self.sheet.header[section])
        return (
            self.sheet.header[section].replace(" (", "\n(", 1).replace(", ", ",\n")
            if role == _Role.DisplayRole
            else None
        )

    def data(self, index: Index, role: int = _Role.DisplayRole) -> object:
        entry = self.sheet.rows[index.row()][index.column()]
        if role == _Role.DisplayRole:
            return entry.text
        if role == _Role.ToolTipRole and len(entry.text) > _ALWAYS_FITS:
            return tooltip(entry.text)
        if role == _Role.FontRole and entry.marked:
            font = QFont()
            font.setBold(True)
            return font
        return QColor(theme.colours().accent) if role == _Role.ForegroundRole and entry.marked else None


class SheetView(QTableView):
    """Ctrl+C copies the whole table."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.sheets = SheetModel(self)
        self.setModel(self.sheets)
        self.setAccessibleName(name)
        plain_table(self)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.horizontalHeader().setMinimumSectionSize(60)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.horizontalHeader().setResizeContentsPrecision(30)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)

    def pin_names(self) -> None:
        """The first column stays in sight while the others scroll."""
        self.setColumnHidden(0, True)
        self.verticalHeader().show()
        self.verticalHeader().setMaximumWidth(240)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setHighlightSections(False)
        self.setCornerButtonEnabled(False)

    def share_width(self, count: int) -> None:
        """The first columns, which hold names, take what the figures leave."""
        for index in range(count):
            self.horizontalHeader().setSectionResizeMode(index, QHeaderView.ResizeMode.Stretch)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            sheet = self.sheets.sheet
            lines = [sheet.header, *([entry.text for entry in row] for row in sheet.rows)]
            QGuiApplication.clipboard().setText("\n".join("\t".join(map(as_text, line)) for line in lines))
        else:
            super().keyPressEvent(event)
