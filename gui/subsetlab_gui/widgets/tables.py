"""What the window's tables and lists share."""

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QListWidget, QTableView

from subsetlab_gui.widgets.basic import named

Index = QModelIndex | QPersistentModelIndex
DISPLAY, TOOLTIP, COLOUR = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole, Qt.ItemDataRole.ForegroundRole
_ROOT = QModelIndex()


class TableModel(QAbstractTableModel):
    #: The numbers of rows and columns. Subclasses set it when they reset the model or insert rows.
    extent = 0, 0

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else self.extent[0]

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else self.extent[1]

    def announce_cells(self) -> None:
        """Unlike a reset, this keeps the selection and the scroll position."""
        if all(self.extent):
            self.dataChanged.emit(self.index(0, 0), self.index(self.extent[0] - 1, self.extent[1] - 1))


class TableView(QTableView):
    def __init__(self, name: str, model: TableModel) -> None:
        super().__init__()
        model.setParent(self)
        self.setModel(model)
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(24)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.horizontalHeader().setHighlightSections(False)


def horizontal_list(name: str, height: int) -> QListWidget:
    made = named(QListWidget(), name)
    made.setFlow(QListWidget.Flow.LeftToRight)
    made.setHorizontalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
    made.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    made.setFixedHeight(height)
    return made
