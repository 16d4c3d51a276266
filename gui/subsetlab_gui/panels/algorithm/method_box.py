"""The list of methods, under their families' headings."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QStyledItemDelegate

from subsetlab.methods import METHODS
from subsetlab.methods.base import Family
from subsetlab_gui.state.plan import PlanState
from subsetlab_gui.widgets.basic import tooltip
from subsetlab_gui.widgets.forms import ComboBox


class MethodBox(ComboBox):
    def __init__(self, plan: PlanState) -> None:
        super().__init__("Method", narrow=True)
        self._plan = plan
        self.setMaxVisibleItems(24)
        self.setItemDelegate(QStyledItemDelegate(self))
        self._items: dict[str, QStandardItem] = {}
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
        self._follow()
        self.currentIndexChanged.connect(lambda: plan.choose_method(self.currentData()))
        plan.changed.connect(self._follow)

    def _follow(self) -> None:
        for method_id, item in self._items.items():
            item.setEnabled(self._plan.allows(METHODS[method_id]))
        self.choose(self._plan.method.id)
