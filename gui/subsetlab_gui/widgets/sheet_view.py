"""A sheet in a table view."""

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QColor, QFont, QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QHeaderView

from subsetlab.reporting.csv_files import as_text
from subsetlab.reporting.sheets import Sheet, is_marked, shown
from subsetlab_gui.widgets import theme
from subsetlab_gui.widgets.basic import STRETCH, Frame, column, label, tooltip
from subsetlab_gui.widgets.tables import COLOUR, DISPLAY, TOOLTIP, Index, TableModel, TableView


class SheetModel(TableModel):
    def __init__(self, splits_headings: bool) -> None:
        super().__init__()
        self.sheet, self._splits_headings = Sheet("", [], []), splits_headings

    def show_sheet(self, sheet: Sheet) -> None:
        """Keeps the scroll position and the selection where the shape allows."""
        before, extent = len(self.sheet.rows), (len(sheet.rows), len(sheet.headings))
        if sheet.headings != self.sheet.headings or len(sheet.rows) < before:
            self.beginResetModel()
            self.sheet, self.extent = sheet, extent
            self.endResetModel()
        elif len(sheet.rows) > before:
            self.beginInsertRows(QModelIndex(), before, len(sheet.rows) - 1)
            self.sheet, self.extent = sheet, extent
            self.endInsertRows()
        self.sheet = sheet
        self.headerDataChanged.emit(Qt.Orientation.Vertical, 0, len(sheet.rows) - 1)
        self.announce_cells()

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> object:
        if orientation != Qt.Orientation.Horizontal:
            return shown(self.sheet.rows[section][0]) if role == DISPLAY else None
        heading = self.sheet.headings[section]
        if role == DISPLAY:  # a method's settings, in brackets, go on lines of their own
            return heading.replace(" (", "\n(", 1).replace(", ", ",\n") if self._splits_headings else heading
        return tooltip(heading) if role == TOOLTIP else None

    def data(self, index: Index, role: int = DISPLAY) -> object:
        cell = self.sheet.rows[index.row()][index.column()]
        if role == DISPLAY:
            return shown(cell)
        if role == TOOLTIP:
            return tooltip(shown(cell))
        if role == Qt.ItemDataRole.FontRole and is_marked(cell):
            font = QFont()
            font.setBold(True)
            return font
        return QColor(theme.colours().accent) if role == COLOUR and is_marked(cell) else None


class SheetView(TableView):
    """Ctrl+C copies the whole table."""

    def __init__(self, name: str = "", splits_headings: bool = False) -> None:
        self.sheets = SheetModel(splits_headings)
        super().__init__(name, self.sheets)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.horizontalHeader().setMinimumSectionSize(60)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.horizontalHeader().setResizeContentsPrecision(30)
        self.setHorizontalScrollMode(TableView.ScrollMode.ScrollPerPixel)

    def pin_names(self) -> None:
        """The first column stays in sight while the others scroll."""
        self.setColumnHidden(0, True)
        self.verticalHeader().show()
        self.verticalHeader().setMaximumWidth(240)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setHighlightSections(False)
        self.setCornerButtonEnabled(False)

    def stretch(self, *columns: int) -> None:
        """These columns, which hold names, take the width that the figures leave."""
        for index in columns:
            self.horizontalHeader().setSectionResizeMode(index, QHeaderView.ResizeMode.Stretch)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            sheet = self.sheets.sheet
            lines = [sheet.headings, *(map(shown, row) for row in sheet.rows)]
            QGuiApplication.clipboard().setText("\n".join("\t".join(map(as_text, line)) for line in lines))
        else:
            super().keyPressEvent(event)


class TitledSheet(Frame):
    """A small table under its title, as tall as its rows."""

    def __init__(self, stretching: int, max_rows: int = 8) -> None:
        """The column at `stretching` takes the spare width."""
        super().__init__()
        self._stretching, self._max_rows = stretching, max_rows
        self._title, self.table = label(look="section"), SheetView()
        self.table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.table.setTextElideMode(Qt.TextElideMode.ElideRight)
        self.setLayout(column(self._title, self.table, STRETCH, spacing=2))

    def show_sheet(self, sheet: Sheet | None) -> None:
        self.setVisible(sheet is not None)
        if sheet is not None:
            self._title.setText(sheet.title.upper())
            self.table.setAccessibleName(sheet.title)
            self.table.sheets.show_sheet(sheet)
            self.table.stretch(self._stretching)
            rows = min(len(sheet.rows), self._max_rows) * self.table.verticalHeader().defaultSectionSize()
            self.table.setFixedHeight(self.table.horizontalHeader().sizeHint().height() + rows + 2)
