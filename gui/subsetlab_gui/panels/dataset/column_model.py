"""A row of facts for each column of the open table."""

from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from subsetlab.arrays import Doubles
from subsetlab.data.table import Table
from subsetlab.findings import Change
from subsetlab.phrases import counted, quoted_list
from subsetlab.roles import Kind, Role
from subsetlab_gui.state.data import DataState
from subsetlab_gui.widgets import theme
from subsetlab_gui.widgets.basic import tooltip
from subsetlab_gui.widgets.tables import COLOUR, DISPLAY, TOOLTIP, Index, TableModel

NAME, TYPE, ROLE, BLANKS, SHAPE = range(5)
TARGET, AUTOMATIC = "target", "automatic"
#: What can be chosen in the editable cells, and what each choice means.
CHOICES = {
    TYPE: {
        Kind.NUMBER.value: "A quantity. Words become blanks, and dates become days.",
        Kind.CATEGORY.value: "Labels without an order. Yes and yes are one.",
        Kind.EXACT.value: "Labels without an order. Yes and yes stay two.",
    },
    ROLE: {
        Role.INPUT.value: "The search may choose it.",
        TARGET: "The column to predict.",
        Role.KEEP.value: "It is in every subset.",
        Role.IGNORE.value: "It is in no subset.",
        Role.GROUP.value: "Rows with the same value, such as one patient's, are held out together.",
        Role.ORDER.value: "A date or number that says which rows came later. It is not an input.",
        AUTOMATIC: "An input, unless the check before a run sets it aside.",
    },
}
_HEADINGS = {
    "Column": "Select several and right-click to change them at once.",
    "Type": "123 is a number and abc a category. Click one to change it.",
    "Role": "Click a role to change it.",
    "Blank": "The share of rows without a value.",
    "Values": "How the values are distributed.",
}
_BARS = 10
_SAMPLED_ROWS = 5000


class ColumnModel(TableModel):
    def __init__(self, data: DataState) -> None:
        super().__init__()
        self._data = data
        self._table: Table | None = None
        #: Each shown row's column index. A proxy model would call Python 50,000 times a keystroke.
        self._indices: list[int] = []
        self._search, self._sorting = "", (-1, Qt.SortOrder.AscendingOrder)
        self._shapes: dict[int, Doubles] = {}
        data.changed.connect(self._follow)
        self._follow()

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if orientation == Qt.Orientation.Horizontal and role in (DISPLAY, TOOLTIP):
            return list(_HEADINGS.items())[section][role == TOOLTIP]
        return None

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        editable = index.column() == TYPE or (index.column() == ROLE and self.name(index.row()) != self._data.target)
        return flags | Qt.ItemFlag.ItemIsEditable if editable else flags

    def name(self, row: int) -> str:
        return self._table.names[self._indices[row]] if self._table else ""

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if self._table is None:
            return None
        table, position, column = self._table, self._indices[index.row()], index.column()
        if role == DISPLAY:
            return self._text(table, position, column)
        if role == Qt.ItemDataRole.EditRole:
            shown = table.kind(position) if column == TYPE else self._text(table, position, ROLE)
            return shown if shown in CHOICES.get(column, ()) else AUTOMATIC
        if role == COLOUR and column != SHAPE:
            shown = self._text(table, position, ROLE)
            if column in (TYPE, BLANKS) or shown in ("set aside", Role.IGNORE.value):
                return QColor(theme.colours().muted)
            return None if shown in ("", Role.INPUT.value) else QColor(theme.colours().accent)
        return self._tooltip(table, position) if role == TOOLTIP else None

    def shape(self, row: int) -> Doubles:
        """The heights of a few bars, at most 1: a histogram, or the commonest categories."""
        position = self._indices[row]
        if position not in self._shapes and self._table is not None:
            values = self._table.values[position, :: max(1, self._table.row_count // _SAMPLED_ROWS)]
            values = values[~np.isnan(values)]
            counts = np.unique(values, return_counts=True)[1]
            if position in self._table.categories:
                counts = np.sort(counts)[::-1][:_BARS]
            elif len(counts) > _BARS:
                counts = np.bincount(np.searchsorted(np.linspace(values.min(), values.max(), _BARS + 1)[1:-1], values))
            self._shapes[position] = counts / counts.max(initial=1)
        return self._shapes[position]

    def choose(self, names: list[str], column: int, choice: str) -> None:
        """Give these columns one of `CHOICES`."""
        if column == TYPE:
            self._data.apply(Change(kinds=dict.fromkeys(names, Kind(choice))))
        elif choice == TARGET:
            self._data.set_target(names[0])
        else:
            self._data.set_role(names, None if choice == AUTOMATIC else Role(choice))

    def search(self, text: str) -> None:
        self._search = text.strip().casefold()
        self._arrange()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._sorting = column, order
        self._arrange()

    def _text(self, table: Table, position: int, column: int) -> str:
        name, data = table.names[position], self._data
        if column == NAME:
            return name
        if column == TYPE:
            return "abc" if position in table.categories else "123"
        if column == BLANKS:
            share = table.blanks[position] / table.row_count
            return "" if share == 0 else "<1%" if share < 0.01 else f"{int(100 * share)}%"
        if column == SHAPE:
            return ""
        if name == data.target:
            return TARGET
        if name in data.roles:
            return data.roles[name].value
        if data.dataset is None:
            return ""  # nothing has been checked yet
        return "set aside" if name in data.dataset.set_aside else Role.INPUT.value

    def _tooltip(self, table: Table, position: int) -> str:
        name, dataset, values = table.names[position], self._data.dataset, table.values[position]
        distinct, blanks = (
            counted(table.distinct[position], "different value"),
            counted(table.blanks[position], "blank"),
        )
        lines = [name, f"{distinct}, {blanks}"]
        if position in table.categories:
            lines.append(quoted_list(table.categories[position], 5))
        elif table.distinct[position]:
            lines.append(f"From {np.nanmin(values):.6g} to {np.nanmax(values):.6g}")
        if dataset and name in dataset.set_aside:
            lines.append(f"Set aside: {dataset.set_aside[name]}.")
        return tooltip(*lines)

    def _follow(self) -> None:
        old, table = self._table, self._data.table
        if table is not old:
            self._table, self._shapes = table, {}
        if old is None or table is None or table.names is not old.names:
            self._arrange()
        else:
            self.announce_cells()

    def _sort_key(self, table: Table, column: int, position: int) -> Any:
        if column in (BLANKS, SHAPE):
            return int((table.blanks if column == BLANKS else table.distinct)[position])
        return self._text(table, position, column).casefold()

    def _arrange(self) -> None:
        table, (column, order) = self._table, self._sorting
        self.beginResetModel()
        names = table.names if table else ()
        self._indices = [index for index, name in enumerate(names) if self._search in name.casefold()]
        if table is not None and column >= 0:
            self._indices.sort(
                key=partial(self._sort_key, table, column), reverse=order == Qt.SortOrder.DescendingOrder
            )
        self.extent = len(self._indices), len(_HEADINGS)
        self.endResetModel()
