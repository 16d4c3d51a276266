"""What the Export menu offers for an experiment."""

from functools import partial
from pathlib import Path

from subsetlab.reporting.experiment.exports import EXPORTS, export_all, survey_folder
from subsetlab.reporting.experiment.report import ExperimentReport
from subsetlab_gui.compare.views import View, Views
from subsetlab_gui.export.menu import ExportMenu
from subsetlab_gui.export.rendering import Picture
from subsetlab_gui.export.saving import Saver
from subsetlab_gui.state.experiment import ExperimentController

PLOTS = {
    "convergence": ("Convergence plot", View.CONVERGENCE),
    "against-size": ("Plot against size", View.TRADE_OFF),
    "sweep": ("Sweep plot", View.SWEEP),
    "critical-difference": ("Critical-difference diagram", View.STATISTICS),
}


def experiment_export_menu(views: Views, state: ExperimentController, saver: Saver) -> ExportMenu[ExperimentReport]:
    def picture(title: str, view: View) -> Picture[ExperimentReport]:
        return Picture(title, partial(views.draw_for_export, view), lambda _: not views.why_empty(view), width=1000)

    def save_everything(report: ExperimentReport) -> None:
        drawn = {f"{name}.png": each.render(report) for name, each in pictures.items() if each.suits(report)}

        def write(folder: Path) -> None:
            report.results.copy_cells(folder)  # first, since the index names them
            export_all(report, folder, drawn)

        saver.ask_folder(
            partial(survey_folder, report.results.experiment, drawn=drawn),
            lambda folder: saver.write(partial(write, folder), f"Exported the results to {folder}"),
        )

    pictures = {name: picture(*plot) for name, plot in PLOTS.items()}
    # Each export gets a report of its own, because a worker fills in its cached tables.
    menu = ExportMenu(views, saver, lambda: ExperimentReport(state.report.results) if state.report else None)
    menu.add("Everything, into a folder…", save_everything)
    menu.addSeparator()
    for export in EXPORTS:
        menu.add_file(export)
    menu.addSeparator()
    for name, each in pictures.items():
        menu.add_picture(name, each)
    return menu
