"""What the Export menu offers for a run."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu, QWidget

from subsetlab.io.writing.atomic import write_file
from subsetlab.reporting.exports import protect_sources
from subsetlab.reporting.run.exports import EXPORTS, RULE_EXPORTS, export_all, survey_folder
from subsetlab.reporting.run.report import PAGE_WIDTH, report_html
from subsetlab.reporting.run.reproduce import as_command, as_python
from subsetlab.reporting.run.summary import headline
from subsetlab.runs.run import Run
from subsetlab_gui.export.menu import ExportMenu
from subsetlab_gui.export.pictures import PICTURES
from subsetlab_gui.export.printing import as_pdf
from subsetlab_gui.export.saving import Saver
from subsetlab_gui.state.session import Session

_REPORT_KINDS = ("pdf", "html")
# Drawn a little wider than the page, so that the plots' lettering comes out smaller than the text's.
_REPORT_PLOT_WIDTH = round(1.15 * PAGE_WIDTH)


def _pictures(run: Run) -> dict[str, bytes]:
    return {name: each.render(run, "png", _REPORT_PLOT_WIDTH) for name, each in PICTURES.items() if each.suits(run)}


def _report(run: Run, html: str, kind: str) -> bytes:
    """On the window's thread, like all that uses Qt."""
    return as_pdf(html, headline(run.dataset, run.answer)) if kind == "pdf" else html.encode()


def _write(run: Run, path: Path, content: bytes) -> None:
    protect_sources(run, path)
    write_file(path, content)


def run_export_menu(parent: QWidget, session: Session, run: Callable[[], Run | None]) -> ExportMenu[Run]:
    saver = Saver(parent, session)
    menu, rules, plots = ExportMenu(parent, saver, run), QMenu("Rules", parent), QMenu("Plots", parent)
    for kind, keys in zip(_REPORT_KINDS, ("Ctrl+E", ""), strict=True):
        menu.add(f"Report as {kind.upper()}…", partial(_save_report, saver, kind)).setShortcut(keys)
    for export in EXPORTS:
        menu.add_file(export, rules if export in RULE_EXPORTS else None)
    for name, picture in PICTURES.items():
        menu.add_picture(name, picture, plots)
    menu.addMenu(rules)
    menu.addMenu(plots)
    menu.add("Everything, into a folder…", partial(_save_everything, saver)).setShortcut("Ctrl+Shift+E")
    menu.addSeparator()
    menu.add("Copy as Python", partial(_copy, session, as_python))
    menu.add("Copy as command", partial(_copy, session, as_command))
    return menu


def _save_report(saver: Saver, kind: str, run: Run) -> None:
    if path := saver.ask_file("Report", f"{Path(run.dataset.table.name).stem} report.{kind}", [kind]):
        content = _report(run, report_html(run, _pictures(run)), kind)
        saver.write(partial(_write, run, path, content), f"Saved {path}")


def _save_everything(saver: Saver, run: Run) -> None:
    def export_into(folder: Path) -> None:
        plots = _pictures(run)
        html = report_html(run, plots)
        drawn = {f"{name}.png": content for name, content in plots.items()}
        drawn |= {f"report.{kind}": _report(run, html, kind) for kind in _REPORT_KINDS}
        count = len(drawn) + sum(export.suits(run) for export in EXPORTS)
        saver.write(partial(export_all, run, folder, drawn), f"Exported {count} files to {folder}")

    names = [f"{name}.png" for name, picture in PICTURES.items() if picture.suits(run)]
    names += [f"report.{kind}" for kind in _REPORT_KINDS]
    saver.ask_folder(partial(survey_folder, run, drawn=names), export_into)


def _copy(session: Session, render: Callable[[Run], str], run: Run) -> None:
    with session.reporting():
        QGuiApplication.clipboard().setText(render(run))
        by_hand = " It repeats the search, not the subset that was picked by hand." * run.answer.picked
        session.activity.emit(f"Copied.{by_hand}")
