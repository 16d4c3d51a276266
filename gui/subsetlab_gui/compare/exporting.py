"""The Compare tab's Export menu."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu

from subsetlab.io.writing.atomic import write_file
from subsetlab.reporting.experiment.exports import EXPORTS, export_all, survey_folder
from subsetlab.reporting.experiment.report import ExperimentReport
from subsetlab.reporting.exports import Export
from subsetlab_gui.compare.controller import ExperimentController
from subsetlab_gui.compare.views import PLOT_FILES, View, Views
from subsetlab_gui.export.saving import Saver
from subsetlab_gui.plots.figure import PICTURE_FORMATS

_PLOT_TITLES = {
    View.CONVERGENCE: "Convergence plot",
    View.TRADE_OFF: "Plot against size",
    View.SWEEP: "Sweep plot",
    View.STATISTICS: "Critical-difference diagram",
}


class ExportMenu(QMenu):
    def __init__(self, views: Views, bench: ExperimentController, saver: Saver) -> None:
        super().__init__(views)
        self._views, self._bench, self._saver = views, bench, saver
        self.addAction("Everything, into a folder…", self._save_everything)
        self.addSeparator()
        for export in EXPORTS:
            self.addAction(f"{export.title}…", partial(self._save_file, export))
        self.addSeparator()
        self._plots = {
            view: self.addAction(f"{title}…", partial(self._save_plot, view)) for view, title in _PLOT_TITLES.items()
        }
        self.aboutToShow.connect(self._enable_plots)

    def _enable_plots(self) -> None:
        for view, action in self._plots.items():
            action.setEnabled(not self._views.why_empty(view))

    def _report(self) -> ExperimentReport:
        """Its own, since it is filled in on another thread."""
        assert self._bench.report is not None
        return ExperimentReport(self._bench.report.results)

    def _save_everything(self) -> None:
        plots = {f"{name}.png": view for view, name in PLOT_FILES.items() if not self._views.why_empty(view)}
        report, pictures = self._report(), {name: self._views.picture(view, "png") for name, view in plots.items()}

        def write(folder: Path) -> None:
            report.results.copy_cells(folder)  # first, since the index names them
            export_all(report, folder, pictures)

        self._saver.ask_folder(
            partial(survey_folder, report.results.experiment, drawn=pictures),
            lambda folder: self._saver.write(partial(write, folder), f"Exported the results to {folder}"),
        )

    def _save_file(self, export: Export[ExperimentReport]) -> None:
        if path := self._saver.ask_file(export.title, export.file_name, [Path(export.file_name).suffix[1:]]):
            self._saver.write(partial(export.write, self._report(), path), f"Saved {path}")

    def _save_plot(self, view: View) -> None:
        if path := self._saver.ask_file(_PLOT_TITLES[view], PLOT_FILES[view], PICTURE_FORMATS):
            content = self._views.picture(view, path.suffix[1:].lower())
            self._saver.write(partial(write_file, path, content), f"Saved {path}")
