"""The menu bar."""

from collections.abc import Callable
from functools import partial
from html import escape
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMessageBox

from subsetlab.version import __version__
from subsetlab_gui.widgets import theme
from subsetlab_resources import EXAMPLES

if TYPE_CHECKING:
    from subsetlab_gui.app.window import MainWindow
    from subsetlab_gui.app.workspace import Workspace

_KEYS = QKeySequence.StandardKey


class Menus:
    def __init__(self, window: "MainWindow") -> None:
        self._window, bar = window, window.menuBar()
        self._file = file = bar.addMenu("&File")
        _add(file, "&Open…", window.choose_file, _KEYS.Open)
        _add(file, "Open with o&ptions…", window.choose_file_with_options, "Ctrl+Shift+O")
        self.recent = file.addMenu("Open &recent")
        self.recent.aboutToShow.connect(self._list_recent)
        examples = file.addMenu("Open an e&xample")
        for example in EXAMPLES:
            _add(examples, example.title, partial(window.open_example, example))
        _add(file, "Paste a &table", window.paste, _KEYS.Paste)
        file.addSeparator()
        self.save = _add(file, "&Save project", window.save, _KEYS.Save)
        self.save_as = _add(file, "Save project &as…", partial(window.save, ask=True), "Ctrl+Shift+S")
        self.offer_saving(False)
        self._after_export = file.addSeparator()
        _add(file, "&Compare methods…", window.show_compare)
        file.addSeparator()
        _add(file, "&Quit", window.close, "Ctrl+Q")

        self._run = bar.addMenu("&Run")
        self._run.setEnabled(False)
        self._view, themes = bar.addMenu("&View"), QActionGroup(window)
        for choice in theme.CHOICES:
            action = themes.addAction(_add(self._view, f"{choice} theme", partial(window.set_theme, choice)))
            action.setCheckable(True)
            action.setChecked(choice == window.preferences.text("theme", "System"))

        helping = bar.addMenu("&Help")
        _add(helping, "&Manual", partial(window.show_manual, "using-the-window"), _KEYS.HelpContents)
        _add(helping, "Five-minute &tour", partial(window.show_manual, "tour"))
        _add(helping, "&About SubsetLab", self._about)

    def attach(self, workspace: "Workspace") -> None:
        """Add what needs the engine."""
        results = workspace.results_panel
        self._file.insertMenu(self._after_export, results.export_menu)
        self._run.addActions([*workspace.algorithm_panel.run_actions, results.again_action, results.remove_action])
        self._run.insertSeparator(results.again_action)
        self._run.setEnabled(True)
        results.comparing.connect(self._run.menuAction().setDisabled)  # that tab has its own buttons on these keys
        self._view.addSeparator()
        self._view.addActions(results.tab_actions)

    def offer_saving(self, possible: bool) -> None:
        for action in (self.save, self.save_as):
            action.setEnabled(possible)

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in self._window.preferences.recent:
            _add(self.recent, str(path).replace("&", "&&"), partial(self._window.open_file, path))
        if self.recent.isEmpty():
            self.recent.addAction("No files yet").setEnabled(False)

    def _about(self) -> None:
        credits = "".join(f"<li>{escape(example.title)}: {escape(example.credit)}</li>" for example in EXAMPLES)
        text = f"<h3>SubsetLab {__version__}</h3><p>The manual credits the authors of each method.</p>"
        QMessageBox.about(self._window, "About SubsetLab", f"{text}<p>Example data:</p><ul>{credits}</ul>")


def _add(menu: QMenu, text: str, triggered: Callable[[], object], keys: QKeySequence.StandardKey | str = "") -> QAction:
    action = menu.addAction(text)
    action.setShortcut(keys)
    action.triggered.connect(lambda: triggered())
    return action
