"""The Compare tab itself: its pages, its files, and Run, Pause and Stop."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QMenu, QTabBar

from subsetlab.errors import InputError
from subsetlab.experiments.design import Experiment
from subsetlab.experiments.file import load_experiment, save_experiment
from subsetlab.experiments.papers import PAPERS, Paper
from subsetlab.experiments.results import INDEX_NAME
from subsetlab.phrases import quoted_list
from subsetlab_gui.compare.exporting import experiment_export_menu
from subsetlab_gui.compare.setup import Setup
from subsetlab_gui.compare.views import View, Views
from subsetlab_gui.export.saving import Saver
from subsetlab_gui.state.session import Session
from subsetlab_gui.widgets.basic import STRETCH, column, menu_button, row, stack, tooltip
from subsetlab_gui.widgets.job_panel import JobPanel

_RESUMING = "Runs that have finished before are not run again, so a stopped experiment resumes where it stopped."


class ComparePage(JobPanel):
    def __init__(self, session: Session) -> None:
        controller = session.experiment
        super().__init__(controller, self.run)
        self._session, self._saver, self.controller = session, Saver(self, session), controller
        self.setup, self.views = Setup(session), Views(controller)
        self._pages = stack(self.setup, self.views)
        self.navigation = QTabBar(drawBase=False, expanding=False)
        self.navigation.setProperty("look", "pills")
        for title in ("Set up", *(view.value for view in View)):
            self.navigation.addTab(title)

        self.experiment_menu = self._experiment_menu()
        self.export_menu = experiment_export_menu(self.views, controller, self._saver)
        self.experiment_button = menu_button("Experiment", self.experiment_menu)
        self.export_button = menu_button("Export", self.export_menu)
        self.run_button.setToolTip(tooltip(_RESUMING))
        self.run_button.setMinimumWidth(120)
        self.pause_button.setMinimumWidth(84)
        controls = self.run_button, self.pause_button, self.stop_button
        footer = row(row(*controls), (column(self.progress, self.status, spacing=4), 1), self.export_button, spacing=16)
        heading = row(self.navigation, STRETCH, self.experiment_button)
        self.setLayout(column(heading, (self._pages, 1), footer, spacing=10, margin=(2, 10, 2, 0)))

        self.navigation.currentChanged.connect(self._show_page)
        controller.changed.connect(self._follow)
        controller.replaced.connect(self._leave_setup)
        controller.opened.connect(self._fill)
        self._follow()

    def run(self, fresh: bool = False) -> None:
        with self._session.reporting():
            self.controller.run(self.setup.experiment(), self.setup.form.scheduler.text().strip() or None, fresh)

    def open_file(self, path: Path) -> None:
        """An experiment file, or the index of a folder of results."""
        with self._session.reporting():
            if self.controller.active is not None:
                raise InputError("An experiment is running. Stop it before you open another.")
            self.controller.cancel_restoring()
            self._saver.folder = path.parent
            if path.suffix.lower() == ".json":
                self.controller.open_results(path)
            else:
                self.setup.fill(load_experiment(path))
                self.show_view(None)

    def show_view(self, view: View | None) -> None:
        """None is the set-up page."""
        self.navigation.setCurrentIndex(0 if view is None else 1 + list(View).index(view))

    def _experiment_menu(self) -> QMenu:
        menu = QMenu(self)
        menu.addAction("Open an experiment or its results…", self._choose_file)
        menu.addAction("Save this experiment…", self._save)
        menu.addSeparator()
        papers = menu.addMenu("A paper's comparison")
        for paper in PAPERS.values():
            papers.addAction(f"{paper.title}…", partial(self._choose_paper, paper))
        menu.addSeparator()
        menu.addAction("Run it all again, finished runs too", partial(self.run, fresh=True))
        return menu

    def _choose_file(self) -> None:
        kinds = f"Experiments and their results (*.toml {INDEX_NAME});;All files (*)"
        if name := QFileDialog.getOpenFileName(self, "Open an experiment", str(self._saver.folder), kinds)[0]:
            self.open_file(Path(name))

    def _save(self) -> None:
        with self._session.reporting():
            experiment = self.setup.experiment()
            if path := self._saver.ask_file("Save this experiment", "experiment.toml", ["toml"]):
                self._saver.write(partial(save_experiment, experiment, path), f"Saved {path}")

    def _choose_paper(self, paper: Paper) -> None:
        title = f"Choose the folder that has {quoted_list(list(paper.datasets), 3)}"
        if name := QFileDialog.getExistingDirectory(self, title, str(self._saver.folder)):
            with self._session.reporting():
                experiment, notices = paper.on(Path(name))
                self.setup.fill(experiment)
                self.show_view(None)
                self._session.activity.emit(" ".join(notices))

    def _fill(self, experiment: Experiment) -> None:
        with self._session.reporting():  # results stay readable even where a method of theirs has since been changed
            self.setup.fill(experiment)

    def _leave_setup(self) -> None:
        if self.navigation.currentIndex() == 0:
            self.show_view(View.TABLE)

    def _show_page(self, index: int) -> None:
        if index:
            self.views.view = list(View)[index - 1]
        self._pages.setCurrentIndex(min(index, 1))
        self.views.refresh()

    def _follow(self) -> None:
        active, report = self.controller.active, self.controller.report
        self.enable_controls(active is None)
        self.experiment_button.setEnabled(active is None)
        self.export_button.setEnabled(report is not None and report.results.ended > 0)
        share = active.progress if active else report.results.ended / len(report.results.keys) if report else 0
        self.show_progress(share, self.controller.status)
