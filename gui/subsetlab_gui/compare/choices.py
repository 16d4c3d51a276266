"""Controls that the set-up lists and forms share."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QDropEvent, QMouseEvent
from PySide6.QtWidgets import QComboBox, QMenu, QSizePolicy, QTreeWidget, QTreeWidgetItem

from subsetlab_gui.widgets.basic import restyle


class _StickyMenu(QMenu):
    """Stays open while its items are ticked."""

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if action := self.actionAt(event.position().toPoint()):
            action.trigger()
        else:
            super().mouseReleaseEvent(event)


class ManyChoices(QComboBox):
    """Several options, in the order in which they were ticked. Its single item is a summary of them."""

    changed = Signal()

    def __init__(self, options: Mapping[Any, str]) -> None:
        super().__init__()
        self._options, self._menu = options, _StickyMenu(self)
        self._chosen: list[Any] = []
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.ticks = {value: self._menu.addAction(words) for value, words in options.items()}
        for value, action in self.ticks.items():
            action.setCheckable(True)
            action.triggered.connect(lambda _=False, value=value: self._toggle(value))
        self.choose([])

    @property
    def chosen(self) -> list[Any]:
        return self._chosen[:]

    def choose(self, values: Iterable[Any]) -> None:
        self._chosen = list(values)
        for value, action in self.ticks.items():
            action.setChecked(value in self._chosen)
        names = [self._options[value] for value in self._chosen]
        self.clear()
        if names:
            listed = ", ".join(names)
            self.addItem(f"{names[0]} and {len(names) - 1} more" if len(listed) > 28 and names[1:] else listed)
            self.setCurrentIndex(0)
        restyle(self, "" if names else "unset")
        self.changed.emit()

    def showPopup(self) -> None:
        self._menu.setMinimumWidth(self.width())
        self._menu.popup(self.mapToGlobal(self.rect().bottomLeft()))

    def _toggle(self, value: Any) -> None:
        others = [each for each in self._chosen if each != value]
        self.choose(others if value in self._chosen else [*others, value])


class TickItem(QTreeWidgetItem):
    def __init__(self, spec: Any, ticked: bool) -> None:
        super().__init__()
        self.show_spec(spec)
        self.setFlags(self.flags() & ~Qt.ItemFlag.ItemIsDropEnabled)
        self.tick(ticked)

    def show_spec(self, spec: Any) -> None:
        raise NotImplementedError

    def tick(self, ticked: bool) -> None:
        self.setCheckState(0, Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)


class TickList(QTreeWidget):
    def __init__(self, name: str, detail: str) -> None:
        super().__init__()
        self.setHeaderLabels([name, detail])
        self.setAccessibleName(f"{name}s")
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setColumnWidth(0, 225)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.header().setSectionsMovable(False)

    def dropEvent(self, event: QDropEvent) -> None:
        moved = self.currentItem()
        super().dropEvent(event)
        if moved is not None:
            self.setCurrentItem(moved)

    def entries(self) -> Iterator[Any]:
        return map(self.topLevelItem, range(self.topLevelItemCount()))

    def ticked_specs(self) -> tuple[Any, ...]:
        return tuple(item.spec for item in self.entries() if item.checkState(0) == Qt.CheckState.Checked)

    def tick_all(self, ticked: bool) -> None:
        for item in self.entries():
            item.tick(ticked)
