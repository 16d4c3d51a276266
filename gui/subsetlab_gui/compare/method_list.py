"""The methods to tick, each with its settings."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QAbstractItemView

from subsetlab.experiments.design import MethodSpec
from subsetlab.experiments.variants import ALL_METHODS
from subsetlab_gui.compare.choices import TickItem, TickList
from subsetlab_gui.compare.sweep_dialog import SweepDialog, in_brief
from subsetlab_gui.widgets.basic import STRETCH, Frame, button, column, label, row, tooltip


class MethodItem(TickItem):
    def show_spec(self, spec: MethodSpec) -> None:
        self.spec, method = spec, ALL_METHODS[spec.id]
        settings = [*filter(None, [spec.preset]), *in_brief(spec.settings)]
        self.setText(0, spec.label or method.name)
        self.setText(1, "; ".join(settings))
        self.setToolTip(0, tooltip(method.summary, "Drag to reorder. The first is Bonferroni–Dunn's control."))
        self.setToolTip(1, tooltip(*settings, "Double-click to change the settings, or to sweep them."))


class MethodList(Frame):
    def __init__(self, protocol: Callable[[], str]) -> None:
        super().__init__()
        self._protocol = protocol
        self.list = TickList("Method", "Its own settings")
        self.list.setDragDropMode(QAbstractItemView.DragDropMode.InternalMove)
        self.list.itemDoubleClicked.connect(lambda: self.edit())
        self.edit_button = button("Settings and sweeps…", self.edit)
        self.copy_button = button("Duplicate", self._duplicate, tip="Add it again, to try it with other settings.")
        heading = row(label("METHODS", "section"), STRETCH, button("None", partial(self.list.tick_all, False), "link"))
        self.setLayout(column(heading, (self.list, 1), row(self.edit_button, self.copy_button, STRETCH)))

    def fill(self, specs: Sequence[MethodSpec]) -> None:
        """Lists these, ticked, and then the other methods."""
        used = {spec.id for spec in specs}
        spare = [MethodSpec(method_id) for method_id in ALL_METHODS if method_id not in used]
        self.list.clear()
        self.list.addTopLevelItems([MethodItem(each, each.id in used) for each in (*specs, *spare)])
        self.list.setCurrentItem(next(self.list.entries()))

    def edit(self) -> None:
        if isinstance(item := self.list.currentItem(), MethodItem):
            dialog = SweepDialog.for_method(self, item.spec, self._protocol())

            def adopt() -> None:
                item.show_spec(dialog.spec(item.spec.id))
                item.tick(True)

            dialog.accepted.connect(adopt)
            dialog.open()

    def _duplicate(self) -> None:
        if isinstance(item := self.list.currentItem(), MethodItem):
            copy = MethodItem(item.spec, True)
            self.list.insertTopLevelItem(self.list.indexOfTopLevelItem(item) + 1, copy)
            self.list.setCurrentItem(copy)
            self.edit()
