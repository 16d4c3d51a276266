"""The three panels around one session. Importing this module imports the whole engine."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QSplitter

from subsetlab.data.opening import Pasted
from subsetlab.io.origin import ReadOptions
from subsetlab_gui.panels.algorithm.panel import AlgorithmPanel
from subsetlab_gui.panels.dataset.import_dialog import ImportDialog
from subsetlab_gui.panels.dataset.opening_bar import OpeningBar
from subsetlab_gui.panels.dataset.panel import DatasetPanel
from subsetlab_gui.panels.results.panel import ResultsPanel
from subsetlab_gui.project.controller import ProjectController
from subsetlab_gui.state.opening import Opening
from subsetlab_gui.state.session import Session
from subsetlab_gui.state.workers import Workers
from subsetlab_gui.widgets.basic import Frame, column


class Workspace(QSplitter):
    def __init__(self, workers: Workers) -> None:
        super().__init__()
        self.session = Session(self, workers)
        self.dataset_panel = DatasetPanel(self.session)
        self.algorithm_panel = AlgorithmPanel(self.session)
        self.results_panel = ResultsPanel(self.session)
        self.project = ProjectController(self, self.session)
        self.opening_bar = OpeningBar(self.session.data)
        self.import_dialog: ImportDialog | None = None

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
        self.session.data.opened.connect(self._follow_table)
        self.results_panel.comparing.connect(side.setHidden)  # that tab has its own tables and Run button
        self.dataset_panel.options_requested.connect(lambda: self.preview(self.session.data.last_opened))

    def open(self, source: Path | Pasted, target: str | None = None, options: ReadOptions | None = None) -> None:
        self.project.leave_table(partial(self.session.data.open, source, target, options))

    def paste(self, text: str) -> None:
        self.open(Pasted(text))

    def preview(self, opening: Opening | None) -> None:
        """Show how a file is read, and open it once the user agrees."""
        if opening is None:
            return
        data, self.import_dialog = self.session.data, ImportDialog(self, self.session.workers, opening)
        is_open = opening is data.last_opened
        self.import_dialog.confirmed.connect(data.reopen if is_open else partial(self.open, opening.source, None))
        self.import_dialog.open()

    def preview_refused(self) -> None:
        self.preview(self.session.data.last_refused)

    def preview_file(self, path: Path) -> None:
        self.preview(Opening(path))

    def _follow_table(self) -> None:
        table, opening = self.session.data.table, self.session.data.last_opened
        if table and table.origin.doubts and opening and not opening.previewed:
            self.preview(opening)
        self.algorithm_panel.settings_toggle.setChecked(False)
        self.dataset_panel.target.setFocus()

    def _make_room_for_settings(self, shown: bool) -> None:
        """A small screen cannot hold both the column list and the settings."""
        self.dataset_panel.details.setVisible(not shown)
        self._side.setStretch(0, int(not shown))
        self._side.setStretch(1, int(shown))
