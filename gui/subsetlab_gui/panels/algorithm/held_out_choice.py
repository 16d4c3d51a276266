"""Which rows give the held-out score: folds, later rows, or a second file."""

from PySide6.QtWidgets import QFileDialog, QInputDialog

from subsetlab.roles import Role
from subsetlab_gui.state.data import DataState
from subsetlab_gui.widgets.basic import tooltip
from subsetlab_gui.widgets.forms import ComboBox

FOLDS, LATER, FILE = range(3)
_MEANINGS = (
    "Each part of the table is held out in turn.",
    "Learn from earlier rows and test on later ones, by a date or order column. Pick this to predict the future.",
    "Learn from this table, and test on another with the same columns.",
)


class HeldOutChoice(ComboBox):
    def __init__(self, data: DataState) -> None:
        super().__init__("Test on", {FOLDS: "Held-out folds", LATER: "", FILE: ""}, narrow=True)
        self._data = data
        self.activated.connect(self._ask)
        data.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        order, test = self._data.order_column, self._data.test
        self.setItemText(LATER, f"Later rows, by {order}" if order else "Later rows…")
        self.setItemText(FILE, test.name if test else "A separate file…")
        self.setCurrentIndex(LATER if order else FILE if test else FOLDS)
        self.setToolTip(tooltip(_MEANINGS[self.currentIndex()]))
        self.setEnabled(bool(self._data.target))

    def _ask(self, choice: int) -> None:
        data, table = self._data, self._data.table
        self._follow()  # until the dialog has been answered, nothing has changed
        if table is None:
            return
        if choice == FOLDS:
            data.set_test(None)
        elif choice == LATER:
            reasons = data.dataset.set_aside if data.dataset else {}
            others = (name for name in table.names if name != data.target)
            names = sorted(others, key=lambda name: "date" not in reasons.get(name, ""))
            name, agreed = QInputDialog.getItem(self, "Test on later rows", "Date or order column", names, 0, False)
            if agreed:
                data.set_role([name], Role.ORDER)
        else:
            folder = str(table.source.parent if table.source else "")
            if path := QFileDialog.getOpenFileName(self, "Open the test file", folder)[0]:
                data.open_test(path)
