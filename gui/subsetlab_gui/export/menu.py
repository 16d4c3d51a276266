"""The Export menu."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtGui import QAction, QGuiApplication
from PySide6.QtWidgets import QMenu, QWidget

from subsetlab.errors import InputError
from subsetlab.io.writing.atomic import write_file
from subsetlab.reporting.exports import Export, protect_sources
from subsetlab.reporting.run.exports import EXPORTS, RULE_EXPORTS, export_all, survey_folder
from subsetlab.reporting.run.html import PAGE_WIDTH, report_html
from subsetlab.reporting.run.reproduce import as_command, as_python
from subsetlab.reporting.run.summary import headline
from subsetlab.runs.run import Run
from subsetlab_gui.export.pictures import PICTURES
from subsetlab_gui.export.printing import as_pdf
from subsetlab_gui.export.saving import Saver
from subsetlab_gui.plots.figure import PICTURE_FORMATS
from subsetlab_gui.state.session import Session

_REPORT_KINDS = ("pdf", "html")
# Drawn a little wider than the page, so that the plots' lettering comes out smaller than the text's.
_REPORT_PLOT_WIDTH = round(1.15 * PAGE_WIDTH)


def _pictures(run: Run) -> dict[str, bytes]:
    return {
        name: picture.render(run, "png", _REPORT_PLOT_WIDTH) for name, picture in PICTURES.items() if picture.suits(run)
    }


def _report(run: Run, html: str, kind: str) -> bytes:
    """On the window's thread, like all that uses Qt."""
    return as_pdf(html, headline(run.dataset, run.answer)) if kind == "pdf" else html.encode()


def _write(run: Run, path: Path, content: bytes) -> None:
    protect_sources(run, path)
    write_file(path, content)


class ExportMenu(QMenu):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__("&Export", parent)
        self._session, self._saver = session, Saver(parent, session)
        self._run: Run | None = None
        #: Each action, and whether it has anything to save for a run.
        self.offers: dict[QAction, Callable[[Run], object]] = {}
        for kind, keys in zip(_REPORT_KINDS, ("Ctrl+E", ""), strict=True):
            self._offer(self, f"Report as {kind.upper()}…", partial(self._save_report, kind)).setShortcut(keys)
        rules, plots = QMenu("Rules", self), QMenu("Plots", self)
        for export in EXPORTS:
            self._offer(
                rules if export in RULE_EXPORTS else self,
                f"{export.title}…",
                partial(self._save_text, export),
                export.suits,
            )
        for name, picture in PICTURES.items():
            self._offer(plots, f"{picture.title}…", partial(self._save_picture, name), picture.suits)
        self.addMenu(rules)
        self.addMenu(plots)
        self._offer(self, "Everything, into a folder…", self._save_everything).setShortcut("Ctrl+Shift+E")
        self.addSeparator()
        self._offer(self, "Copy as Python", partial(self._copy, as_python))
        self._offer(self, "Copy as command", partial(self._copy, as_command))

    def offer(self, run: Run | None) -> None:
        self._run = run
        self.menuAction().setEnabled(run is not None)
        for action, suits in self.offers.items():
            action.setEnabled(run is not None and bool(suits(run)))

    def _offer(
        self, menu: QMenu, text: str, save: Callable[[Run], None], suits: Callable[[Run], object] = lambda run: True
    ) -> QAction:
        action = menu.addAction(text)
        action.triggered.connect(lambda: save(self._run) if self._run else None)
        self.offers[action] = suits
        return action

    def _save_report(self, kind: str, run: Run) -> None:
        if path := self._saver.ask_file("Report", f"{Path(run.dataset.table.name).stem} report.{kind}", [kind]):
            content = _report(run, report_html(run, _pictures(run)), kind)
            self._saver.write(partial(_write, run, path, content), f"Saved {path}")

    def _save_everything(self, run: Run) -> None:
        names = [f"{name}.png" for name, picture in PICTURES.items() if picture.suits(run)]
        names += [f"report.{kind}" for kind in _REPORT_KINDS]
        self._saver.ask_folder(partial(survey_folder, run, drawn=names), partial(self._export_into, run))

    def _export_into(self, run: Run, folder: Path) -> None:
        plots = _pictures(run)
        html = report_html(run, plots)
        drawn = {f"{name}.png": content for name, content in plots.items()}
        drawn |= {f"report.{kind}": _report(run, html, kind) for kind in _REPORT_KINDS}
        count = len(drawn) + sum(export.suits(run) for export in EXPORTS)
        self._saver.write(partial(export_all, run, folder, drawn), f"Exported {count} files to {folder}")

    def _save_text(self, export: Export[Run], run: Run) -> None:
        if path := self._saver.ask_file(export.title, export.file_name, [Path(export.file_name).suffix[1:]]):
            self._saver.write(partial(export.write, run, path), f"Saved {path}")

    def _save_picture(self, name: str, run: Run) -> None:
        if path := self._saver.ask_file(PICTURES[name].title, name, PICTURE_FORMATS):
            self._saver.write(
                partial(write_file, path, PICTURES[name].render(run, path.suffix[1:].lower())), f"Saved {path}"
            )

    def _copy(self, render: Callable[[Run], str], run: Run) -> None:
        try:
            QGuiApplication.clipboard().setText(render(run))
        except InputError as error:
            self._session.failed.emit(error)
        else:
            by_hand = " It repeats the search, not the subset that was picked by hand." * run.answer.picked
            self._session.activity.emit(f"Copied.{by_hand}")
