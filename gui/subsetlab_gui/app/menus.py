"""The menu bar."""

from functools import partial
from html import escape
from typing import TYPE_CHECKING

from PySide6.QtGui import QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenuBar, QMessageBox

from subsetlab.version import __version__
from subsetlab_gui.app.commands import Commands
from subsetlab_gui.state.preferences import Preferences
from subsetlab_gui.widgets import theme
from subsetlab_gui.widgets.basic import add_action
from subsetlab_resources import EXAMPLES

if TYPE_CHECKING:
    from subsetlab_gui.app.workspace import Workspace

_KEYS = QKeySequence.StandardKey


class Menus:
    def __init__(self, bar: QMenuBar, commands: Commands, preferences: Preferences) -> None:
        self._bar, self._commands, self._preferences = bar, commands, preferences
        self._file = file = bar.addMenu("&File")
        add_action(file, "&Open…", commands.choose_file, _KEYS.Open)
        add_action(file, "Open with o&ptions…", commands.choose_file_with_options, "Ctrl+Shift+O")
        self.recent = file.addMenu("Open &recent")
        self.recent.aboutToShow.connect(self._list_recent)
        examples = file.addMenu("Open an e&xample")
        for example in EXAMPLES:
            add_action(examples, example.title, partial(commands.open_file, example.path, example.target))
        add_action(file, "Paste a &table", commands.paste, _KEYS.Paste)
        file.addSeparator()
        self.save = add_action(file, "&Save project", commands.save, _KEYS.Save)
        self.save_as = add_action(file, "Save project &as…", partial(commands.save, ask=True), "Ctrl+Shift+S")
        self.offer_saving(False)
        self._after_export = file.addSeparator()
        add_action(file, "&Compare methods…", commands.show_compare)
        file.addSeparator()
        add_action(file, "&Quit", bar.window().close, "Ctrl+Q")

        self._run = bar.addMenu("&Run")
        self._run.setEnabled(False)
        self._view, themes = bar.addMenu("&View"), QActionGroup(bar)
        for choice in theme.CHOICES:
            action = themes.addAction(add_action(self._view, f"{choice} theme", partial(commands.set_theme, choice)))
            action.setCheckable(True)
            action.setChecked(choice == preferences.text("theme", "System"))

        help_menu = bar.addMenu("&Help")
        add_action(help_menu, "&Manual", partial(commands.show_manual, "using-the-window"), _KEYS.HelpContents)
        add_action(help_menu, "Five-minute &tour", partial(commands.show_manual, "tour"))
        add_action(help_menu, "&About SubsetLab", self._about)

    def attach(self, workspace: "Workspace") -> None:
        """Add what needs the engine."""
        results = workspace.results_panel
        self._file.insertAction(self._after_export, results.score_action)
        self._file.insertMenu(self._after_export, results.export_menu)
        self._run.addActions([*workspace.algorithm_panel.actions(), results.again_action, results.remove_action])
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
        for path in self._preferences.recent:
            add_action(self.recent, str(path).replace("&", "&&"), partial(self._commands.open_file, path))
        if self.recent.isEmpty():
            self.recent.addAction("No files yet").setEnabled(False)

    def _about(self) -> None:
        credits = "".join(f"<li>{escape(example.title)}: {escape(example.credit)}</li>" for example in EXAMPLES)
        text = f"<h3>SubsetLab {__version__}</h3><p>The manual credits the authors of each method.</p>"
        QMessageBox.about(self._bar.window(), "About SubsetLab", f"{text}<p>Example data:</p><ul>{credits}</ul>")
