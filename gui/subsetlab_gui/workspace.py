"""The three panels around one session. Importing this module imports the whole engine."""

from PySide6.QtWidgets import QSplitter

from subsetlab_gui.panels.algorithm import AlgorithmPanel
from subsetlab_gui.panels.dataset import DatasetPanel
from subsetlab_gui.panels.results import ResultsPanel
from subsetlab_gui.session import Session
from subsetlab_gui.widgets import Frame, column
from subsetlab_gui.workers import Workers


class Workspace(QSplitter):
    def __init__(self, workers: Workers) -> None:
        super().__init__()
        self.session = Session(self, workers)
        self.dataset_panel = DatasetPanel(self.session)
        self.algorithm_panel = AlgorithmPanel(self.session)
        self.results_panel = ResultsPanel(self.session)

        self._side = column((self.dataset_panel, 1), self.algorithm_panel, spacing=10)
        side = Frame(layout=self._side)
        side.setMinimumWidth(350)
        self.addWidget(side)
        self.addWidget(self.results_panel)
        self.setHandleWidth(10)
        self.setChildrenCollapsible(False)
        self.setStretchFactor(1, 1)
        self.setSizes([370, 900])
        self.algorithm_panel.settings_toggle.toggled.connect(self._make_room_for_settings)
        self.session.opened.connect(self._greet_table)

    def _greet_table(self) -> None:
        self.algorithm_panel.settings_toggle.setChecked(False)
        self.dataset_panel.target.setFocus()

    def _make_room_for_settings(self, shown: bool) -> None:
        """A small screen cannot hold both the column list and the settings."""
        self.dataset_panel.details.setVisible(not shown)
        self._side.setStretch(0, int(not shown))
        self._side.setStretch(1, int(shown))
