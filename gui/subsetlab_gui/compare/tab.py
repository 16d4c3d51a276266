"""The tab that holds the Compare page."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from subsetlab_gui.compare.page import ComparePage
from subsetlab_gui.state.session import Session
from subsetlab_gui.widgets.basic import column


class CompareTab(QWidget):
    """The page is built when it is first wanted, so that it costs the start of the window nothing."""

    #: An experiment has started, so an earlier error is out of date.
    started = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.page: ComparePage | None = None

    def build(self) -> ComparePage:
        if self.page is None:
            self.page = ComparePage(self._session)
            self.page.controller.started.connect(self.started)
            self.setLayout(column(self.page))
            self.page.controller.restore()
        return self.page
