"""Which rows give the held-out score: folds, later rows, or a second file."""

from functools import partial

from PySide6.QtWidgets import QComboBox, QFileDialog, QInputDialog

from subsetlab.data.table import Table
from subsetlab.evaluation.splitters.separate_file import open_test_file
from subsetlab.roles import Role
from subsetlab_gui.state.session import Session
from subsetlab_gui.widgets.basic import tooltip

FOLDS, LATER, FILE = range(3)
_MEANINGS = (
    "Each part of the table is held out in turn.",
    "Learn from earlier rows and test on later ones, by a date or order column. Pick this if the future is the aim.",
    "Learn from this table, and test on another with the same columns.",
)


class HeldOutChoice(QComboBox):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.test: Table | None = None
        self.setAccessibleName("Test on")
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.addItems([""] * len(_MEANINGS))
        self.activated.connect(self._choose)
        session.data_changed.connect(self._follow)
        session.opened.connect(lambda: self.show_file(None))
        self._follow()

    @property
    def _order(self) -> list[str]:
        return [name for name, role in self._session.roles.items() if role is Role.ORDER]

    def _follow(self) -> None:
        order = self._order
        self.test = None if order else self.test
        self.setItemText(FOLDS, "Held-out folds")
        self.setItemText(LATER, f"Later rows, by {order[0]}" if order else "Later rows…")
        self.setItemText(FILE, self.test.name if self.test else "A separate file…")
        self.setCurrentIndex(LATER if order else FILE if self.test else FOLDS)
        self.setToolTip(tooltip(_MEANINGS[self.currentIndex()]))
        self.setEnabled(bool(self._session.target))

    def _choose(self, choice: int) -> None:
        session, table = self._session, self._session.table
        self._follow()  # until the dialog has been answered, nothing has changed
        if table is None:
            return
        if choice == FOLDS:
            self._use(None)
        elif choice == LATER:
            reasons = session.dataset.set_aside if session.dataset else {}
            names = sorted(
                set(table.names) - {session.target},
                key=lambda name: ("date" not in reasons.get(name, ""), table.find(name)),
            )
            name, agreed = QInputDialog.getItem(self, "Test on later rows", "Which column says when?", names, 0, False)
            if agreed:
                session.set_role([name], Role.ORDER)
        elif path := QFileDialog.getOpenFileName(
            self, "Open the test file", str(table.source.parent if table.source else "")
        )[0]:
            session.workers.start(partial(open_test_file, path, table), self._use, session.failed.emit)

    def _use(self, test: Table | None) -> None:
        if self._order:
            self._session.set_role(self._order, None)
        self.show_file(test)

    def show_file(self, test: Table | None) -> None:
        self.test = test
        self._follow()
