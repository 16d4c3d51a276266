"""The Export menu and its dialogs."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from subsetlab.export import EXPORTS, Export, export_all, write_file
from subsetlab.runs.run import Run
from subsetlab_gui import theme
from subsetlab_gui.plots.figure import PICTURE_FORMATS, Figure
from subsetlab_gui.plots.membership import MembershipFigure
from subsetlab_gui.plots.search import SearchFigure
from subsetlab_gui.saving import Saver
from subsetlab_gui.session import Session

_MOST_CURVES = 24


def _search_figure(run: Run) -> Figure:
    figure = SearchFigure(colours=theme.LIGHT)
    figure.resize(1100, 760)
    figure.show_history(run.history, run)
    return figure


def _membership_figure(run: Run) -> Figure:
    count = min(len(run.rules.columns), _MOST_CURVES)
    figure = MembershipFigure(across=3, colours=theme.LIGHT)
    figure.resize(1000, 60 + 220 * (count if count < 3 else -(-count // 3)))
    figure.show_terms(run.rules, range(count), run.dataset)
    return figure


_FIGURES = {"search.png": ("Search plots", _search_figure), "membership.png": ("Membership curves", _membership_figure)}


def _can_draw(file_name: str, run: Run) -> bool:
    return file_name != "membership.png" or run.answer.rules is not None


def _picture(run: Run, file_name: str, kind: str = "png") -> bytes:
    """Always light, and at a fixed size, whatever the window looks like."""
    figure = _FIGURES[file_name][1](run)
    try:
        return figure.picture(kind)
    finally:
        figure.deleteLater()


class ExportMenu(QMenu):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__("&Export", parent)
        self._saver = Saver(parent, session)
        self._run: Run | None = None
        #: Each action, and whether it has anything to save for a run.
        self._offers: list[tuple[QAction, Callable[[Run], bool]]] = []
        self._offer("Everything, into a folder…", self._save_everything, shortcut="Ctrl+E")
        self.addSeparator()
        for export in EXPORTS:
            self._offer(f"{export.title}…", partial(self._save_text, export), export.suits)
        self.addSeparator()
        for file_name, (title, _) in _FIGURES.items():
            self._offer(f"{title}…", partial(self._save_picture, file_name), partial(_can_draw, file_name))

    def offer(self, run: Run | None) -> None:
        self._run = run
        self.menuAction().setEnabled(run is not None)
        for action, suits in self._offers:
            action.setEnabled(run is not None and suits(run))

    def _offer(
        self,
        text: str,
        save: Callable[[Run], None],
        suits: Callable[[Run], bool] = lambda run: True,
        shortcut: str = "",
    ) -> None:
        action = self.addAction(text)
        self._offers.append((action, suits))
        action.setShortcut(shortcut)
        action.triggered.connect(lambda: save(self._run) if self._run else None)

    def _save_everything(self, run: Run) -> None:
        figures = [name for name in _FIGURES if _can_draw(name, run)]
        names = [*(export.file_name for export in EXPORTS if export.suits(run)), *figures]
        if (folder := self._saver.ask_folder(names)) is None:
            return
        pictures = {name: _picture(run, name) for name in figures}

        def write() -> None:
            export_all(run, folder)
            for name, content in pictures.items():
                write_file(folder / name, content)

        self._saver.write(write, f"Exported {len(names)} files to {folder}")

    def _save_text(self, export: Export, run: Run) -> None:
        if path := self._saver.ask_file(export.title, export.file_name, [Path(export.file_name).suffix[1:]]):
            self._saver.write(partial(export.write, run, path), f"Saved {path}")

    def _save_picture(self, file_name: str, run: Run) -> None:
        if path := self._saver.ask_file(_FIGURES[file_name][0], Path(file_name).stem, PICTURE_FORMATS):
            self._saver.write(
                partial(write_file, path, _picture(run, file_name, path.suffix[1:].lower())), f"Saved {path}"
            )
