"""The chosen columns, one by one."""

from subsetlab.runs.run import Run
from subsetlab_gui.panels.summary_tab import ChosenColumns
from subsetlab_gui.panels.tab import Tab
from subsetlab_gui.session import Session
from subsetlab_gui.widgets import STRETCH, column


class FeaturesTab(Tab):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.columns = session, ChosenColumns()
        self.setLayout(column(self.columns, STRETCH, margin=8))

    def show_outcome(self, run: Run) -> None:
        if run.result is not None:
            self.columns.show_result(run.result)
