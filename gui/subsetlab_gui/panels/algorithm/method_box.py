"""The list of methods, under their families' headings."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QComboBox, QStyledItemDelegate

from subsetlab.methods import DEFAULT_METHOD, METHODS
from subsetlab.methods.base import Family
from subsetlab.targets.base import NoTarget
from subsetlab_gui.widgets.basic import tooltip


class MethodBox(QComboBox):
    def __init__(self) -> None:
        super().__init__(maxVisibleItems=24)
        self.setAccessibleName("Method")
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setItemDelegate(QStyledItemDelegate(self))
        self._items: dict[str, QStandardItem] = {}
        #: What to go back to once there is a target again.
        self._displaced: str | None = None
        model, small = QStandardItemModel(self), self.font()
        small.setPixelSize(11)
        small.setBold(True)
        for family in Family:
            heading = QStandardItem(family.value.upper())
            heading.setFlags(Qt.ItemFlag.NoItemFlags)
            heading.setFont(small)
            model.appendRow(heading)
            for method in (each for each in METHODS.values() if each.family is family):
                self._items[method.id] = item = QStandardItem(method.name)
                item.setData(method.id, Qt.ItemDataRole.UserRole)
                item.setToolTip(tooltip(method.summary))
                model.appendRow(item)
        self.setModel(model)
        self.choose(DEFAULT_METHOD)

    def choose(self, method_id: str) -> None:
        self.setCurrentIndex(self.findData(method_id))

    def offer(self, with_target: bool) -> None:
        for method_id, item in self._items.items():
            item.setEnabled(with_target or NoTarget.kind in METHODS[method_id].targets)
        if not self._items[self.currentData()].isEnabled():
            self._displaced = self.currentData()
            self.choose(next(method_id for method_id, item in self._items.items() if item.isEnabled()))
        elif with_target and self._displaced is not None:
            self.choose(self._displaced)
            self._displaced = None
