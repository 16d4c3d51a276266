"""The list of columns, with each one's type and role."""

from functools import partial
from typing import Any, cast

from PySide6.QtCore import QAbstractItemModel, QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, QTimer
from PySide6.QtGui import QAction, QColor
from PySide6.QtWidgets import QComboBox, QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView, QWidget

from subsetlab.data.roles import Role
from subsetlab.data.table import Table
from subsetlab.phrases import counted
from subsetlab_gui import theme
from subsetlab_gui.session import Session
from subsetlab_gui.widgets import plain_table, tooltip

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_HEADINGS = ("Column", "Type", "Role (click to change)")
_NAME, _TYPE, _ROLE = range(3)
_MEANINGS = {
    Role.INPUT: "The search may choose it.",
    Role.KEEP: "It is in every subset.",
    Role.IGNORE: "It is in no subset.",
    Role.GROUP: "Rows with the same value, such as one patient's, are held out together.",
    Role.ORDER: "A date or number that says which rows came later. It is not an input.",
}


class ColumnModel(QAbstractTableModel):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self._session = session
        self._table: Table | None = None
        session.data_changed.connect(self._follow)

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if self._table is None or parent.isValid() else len(self._table.names)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(_HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal:
            return _HEADINGS[section]
        return None

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        editable = index.column() == _ROLE and self.name(index) != self._session.target
        return flags | Qt.ItemFlag.ItemIsEditable if editable else flags

    def name(self, index: Index) -> str:
        return self._table.names[index.row()] if self._table else ""

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if self._table is None:
            return None
        table, session, name = self._table, self._session, self.name(index)
        reason = session.dataset.set_aside.get(name) if session.dataset else None
        chosen = session.roles.get(name)
        if role == Qt.ItemDataRole.DisplayRole:
            automatic = "target" if name == session.target else f"set aside: {reason}" if reason else Role.INPUT.value
            if session.dataset is None and name != session.target:
                automatic = ""  # nothing has been checked yet
            return (name, table.kind(index.row()), chosen.value if chosen else automatic)[index.column()]
        if role == Qt.ItemDataRole.EditRole:
            return (chosen or (Role.IGNORE if reason else Role.INPUT)).value
        if role == Qt.ItemDataRole.ForegroundRole:
            if name == session.target or chosen in (Role.KEEP, Role.GROUP, Role.ORDER):
                return QColor(theme.colours().accent)
            return QColor(theme.colours().muted) if reason or index.column() == _TYPE else None
        if role == Qt.ItemDataRole.ToolTipRole:
            values, blanks = int(table.distinct[index.row()]), int(table.blanks[index.row()])
            facts = f"{counted(values, 'different value')}, {counted(blanks, 'blank')}"
            return tooltip(name, facts, *([f"Set aside: {reason}."] if reason else []))
        return None

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        if value != self.data(index, Qt.ItemDataRole.EditRole):
            self._session.set_role([self.name(index)], Role(value))
        return True

    def _follow(self) -> None:
        if self._session.table is not self._table:
            self.beginResetModel()
            self._table = self._session.table
            self.endResetModel()
        elif self.rowCount():
            self.dataChanged.emit(self.index(0, 0), self.index(self.rowCount() - 1, _ROLE))


class _RoleDelegate(QStyledItemDelegate):
    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        editor = QComboBox(parent)
        for place, (role, meaning) in enumerate(_MEANINGS.items()):
            editor.addItem(role.value)
            editor.setItemData(place, meaning, Qt.ItemDataRole.ToolTipRole)
        editor.activated.connect(partial(self._finish, editor))
        QTimer.singleShot(0, editor, editor.showPopup)
        return editor

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        model.setData(index, cast(QComboBox, editor).currentText())

    def _finish(self, editor: QComboBox, _: int) -> None:
        self.commitData.emit(editor)
        self.closeEditor.emit(editor)


class ColumnList(QTableView):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._columns = session, ColumnModel(self, session)
        self.setAccessibleName("Columns")
        self.setModel(self._columns)
        plain_table(self)
        self.setItemDelegateForColumn(_ROLE, _RoleDelegate(self))
        self.horizontalHeader().setSectionResizeMode(_NAME, QHeaderView.ResizeMode.Stretch)
        self.setColumnWidth(_TYPE, 68)
        self.setColumnWidth(_ROLE, 134)
        self.clicked.connect(self._edit_role)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        for role in Role:
            action = QAction(f"Set role: {role.value}", self)
            action.triggered.connect(partial(self._set_selected, role))
            self.addAction(action)

    def _edit_role(self, index: QModelIndex) -> None:
        if index.flags() & Qt.ItemFlag.ItemIsEditable:
            self.edit(index)

    def _set_selected(self, role: Role, _: bool = False) -> None:
        self._session.set_role([self._columns.name(index) for index in self.selectionModel().selectedRows()], role)
