"""The table of columns, in which types and roles are changed."""

from functools import partial
from typing import cast

from PySide6.QtCore import QAbstractItemModel, QItemSelectionModel, QModelIndex, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QGuiApplication, QPainter
from PySide6.QtWidgets import (
    QComboBox,
    QHeaderView,
    QLineEdit,
    QMenu,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from subsetlab.phrases import counted
from subsetlab.roles import SINGLE_ROLES
from subsetlab_gui.panels.dataset.column_model import BLANKS, CHOICES, NAME, ROLE, SHAPE, TARGET, TYPE, ColumnModel
from subsetlab_gui.state.data import DataState
from subsetlab_gui.widgets import theme
from subsetlab_gui.widgets.basic import Frame, add_action, column, menu_button, named, row
from subsetlab_gui.widgets.tables import Index, TableView

_WIDTHS = {TYPE: 36, ROLE: 76, BLANKS: 40, SHAPE: 48}
_ROW_HEIGHT = 21
_SINGLE_CHOICES = (TARGET, *(role.value for role in SINGLE_ROLES))


class _ChoiceDelegate(QStyledItemDelegate):
    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        editor = QComboBox(parent)
        for position, (choice, meaning) in enumerate(CHOICES[index.column()].items()):
            editor.addItem(choice)
            editor.setItemData(position, meaning, Qt.ItemDataRole.ToolTipRole)
        editor.activated.connect(partial(self._finish, editor, index.row(), index.column()))
        QTimer.singleShot(0, editor, editor.showPopup)
        return editor

    def updateEditorGeometry(self, editor: QWidget, option: QStyleOptionViewItem, index: Index) -> None:
        editor.setGeometry(option.rect.adjusted(0, 0, max(editor.sizeHint().width() - option.rect.width(), 0), 0))

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        """Leaving the list without picking changes nothing."""

    def _finish(self, editor: QComboBox, row: int, position: int, _: int) -> None:
        choice, model = editor.currentText(), cast(ColumnList, self.parent()).columns
        self.closeEditor.emit(editor)
        model.choose([model.name(row)], position, choice)


class _ShapeDelegate(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        heights = cast(ColumnModel, index.model()).shape(index.row()).tolist()
        box, colour = option.rect.adjusted(3, 4, -3, -4), QColor(theme.colours().series[0])
        colour.setAlphaF(0.7)
        step = min(box.width() // max(len(heights), 1), 10)
        for position, share in enumerate(heights):
            height = max(share * box.height(), 1) if share else 0
            painter.fillRect(QRectF(box.left() + position * step, box.bottom() + 1 - height, step - 1, height), colour)


class ColumnList(TableView):
    selection_changed = Signal()

    def __init__(self, data: DataState) -> None:
        self.columns = ColumnModel(data)
        super().__init__("Columns", self.columns)
        self.verticalHeader().setMinimumSectionSize(_ROW_HEIGHT)
        self.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT)
        self.setEditTriggers(TableView.EditTrigger.EditKeyPressed)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for position in CHOICES:
            self.setItemDelegateForColumn(position, _ChoiceDelegate(self))
        self.setItemDelegateForColumn(SHAPE, _ShapeDelegate(self))
        header = self.horizontalHeader()
        # With the view's selection, the header would query every selected cell to paint itself, which takes seconds.
        header.setSelectionModel(QItemSelectionModel(self.columns, header))
        header.setMinimumSectionSize(30)
        header.setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorClearable(True)
        self.setSortingEnabled(True)
        for position, width in _WIDTHS.items():
            self.setColumnWidth(position, width)

        self.clicked.connect(self._edit)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        for position, noun in ((ROLE, "Role"), (TYPE, "Type")):
            for choice in CHOICES[position]:
                add_action(self, f"{noun}: {choice}", partial(self._choose, position, choice)).setData(choice)
            self.addAction("").setSeparator(True)
        self.selectionModel().selectionChanged.connect(self._follow_selection)
        self.columns.modelReset.connect(self._follow_selection)
        self._follow_selection()

    def selected_names(self) -> list[str]:
        spans = [range(span.top(), span.bottom() + 1) for span in self.selectionModel().selection().toList()]
        return [self.columns.name(row) for row in sorted(set().union(*spans))]

    def _follow_selection(self) -> None:
        count = len(self.selected_names())
        for action in self.actions():
            action.setEnabled(count == 1 or (count > 1 and action.data() not in _SINGLE_CHOICES))
        self.selection_changed.emit()

    def _edit(self, index: QModelIndex) -> None:
        if index.flags() & Qt.ItemFlag.ItemIsEditable and not QGuiApplication.keyboardModifiers():
            self.edit(index)

    def _choose(self, position: int, choice: str) -> None:
        self.columns.choose(self.selected_names(), position, choice)


class ColumnTable(Frame):
    """The list under a search box, and a menu for the columns that are selected or found."""

    def __init__(self, data: DataState) -> None:
        super().__init__()
        self.list = ColumnList(data)
        self.search = named(QLineEdit(placeholderText="Search columns", clearButtonEnabled=True), "Search columns")
        self.search.textChanged.connect(self.list.columns.search)
        menu = QMenu(self)
        menu.addActions(self.list.actions())
        menu.aboutToShow.connect(self._select_something)
        tip = "Change the role or type of the selected columns, or else of all that are listed."
        self.change_button = menu_button("Change", menu, tip)
        self.change_button.setStyleSheet("QPushButton { padding-top: 4px; padding-bottom: 4px; padding-left: 10px }")
        self.list.selection_changed.connect(self._count)
        data.opened.connect(self.search.clear)
        self.setLayout(column(row((self.search, 1), self.change_button, spacing=6), (self.list, 1), spacing=4))

    def _select_something(self) -> None:
        if not self.list.selectionModel().hasSelection():
            self.list.selectAll()

    def _count(self) -> None:
        count = len(self.list.selected_names())
        self.change_button.setText(f"Change {counted(count, 'column')}" if count > 1 else "Change")
