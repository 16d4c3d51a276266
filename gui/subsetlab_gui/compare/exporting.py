"""What the Export menu offers for an experiment."""

from functools import partial
from pathlib import Path

from subsetlab.reporting.experiment.exports import EXPORTS, export_all, survey_folder
from subsetlab.reporting.experiment.report import ExperimentReport
from subsetlab_gui.compare.views import PLOT_FILES, View, Views
from subsetlab_gui.export.menu import ExportMenu
from subsetlab_gui.export.saving import Saver
from subsetlab_gui.state.experiment import ExperimentController

_PLOT_TITLES = {
    View.CONVERGENCE: "Convergence plot",
    View.TRADE_OFF: "Plot against size",
    View.SWEEP: "Sweep plot",
    View.STATISTICS: "Critical-difference diagram",
}


def experiment_export_menu(
    views: Views, controller: ExperimentController, saver: Saver
) -> ExportMenu[ExperimentReport]:
    # Each export gets a report of its own, because a worker fills in its cached tables.
    menu = ExportMenu(views, saver, lambda: ExperimentReport(controller.report.results) if controller.report else None)
    menu.add("Everything, into a folder…", partial(_save_everything, views, saver))
    menu.addSeparator()
    for export in EXPORTS:
        menu.add_file(export)
    menu.addSeparator()
    for view in _PLOT_TITLES:
        _add_plot(menu, views, view)
    return menu


def _add_plot(menu: ExportMenu[ExperimentReport], views: Views, view: View) -> None:
    title, name = _PLOT_TITLES[view], PLOT_FILES[view]
    menu.add_picture(title, name, lambda _, kind: views.picture(view, kind), lambda _: not views.why_empty(view))


def _save_everything(views: Views, saver: Saver, report: ExperimentReport) -> None:
    shown = {f"{name}.png": view for view, name in PLOT_FILES.items() if not views.why_empty(view)}
    pictures = {name: views.picture(view, "png") for name, view in shown.items()}

    def write(folder: Path) -> None:
        report.results.copy_cells(folder)  # first, since the index names them
        export_all(report, folder, pictures)

    saver.ask_folder(
        partial(survey_folder, report.results.experiment, drawn=pictures),
        lambda folder: saver.write(partial(write, folder), f"Exported the results to {folder}"),
    )
