"""The frame: menus, drops and errors. It imports nothing heavy, so that it shows while the engine loads."""

from collections.abc import Callable
from functools import partial
from html import escape
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QMimeData, QSize
from PySide6.QtGui import QAction, QActionGroup, QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QBoxLayout, QFileDialog, QMainWindow, QMenu, QMessageBox, QStackedWidget

from subsetlab.data.origin import SUFFIXES
from subsetlab.errors import InputError
from subsetlab.version import __version__
from subsetlab_gui import theme
from subsetlab_gui.opening_bar import OpeningBar
from subsetlab_gui.welcome import Welcome
from subsetlab_gui.widgets import Banner, Frame, button, column
from subsetlab_gui.workers import Workers
from subsetlab_resources import EXAMPLES, Example

if TYPE_CHECKING:
    from subsetlab_gui.opening import Opening
    from subsetlab_gui.workspace import Workspace

_ROOM_FOR_FRAME = QSize(4, 32)
FILE_KINDS = f"Tables ({' '.join(f'*{suffix}' for suffix in SUFFIXES)});;All files (*)"


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("SubsetLab")
        self.resize((self.screen().availableSize() - _ROOM_FOR_FRAME).boundedTo(QSize(1360, 820)))
        self.setAcceptDrops(True)
        self.workers = Workers(self)
        #: None until the engine has been imported.
        self.workspace: Workspace | None = None
        self._waiting: Callable[[Workspace], object] | None = None
        self._refused: Opening | None = None
        self._folder = ""

        self.banner, self.welcome, self._pages = Banner(), Welcome(), QStackedWidget()
        self.welcome.open_requested.connect(self.choose_file)
        self.welcome.paste_requested.connect(self.paste)
        self.welcome.compare_requested.connect(self.show_compare)
        self.options_button = button("Import options…", self._preview_refused)
        cast(QBoxLayout, self.banner.layout()).insertWidget(1, self.options_button)
        self.opening_bar = OpeningBar(lambda: self._when_ready(lambda workspace: workspace.session.cancel_opening()))
        self.statusBar().addPermanentWidget(self.opening_bar)
        self.opening_bar.hide()
        self.welcome.example_chosen.connect(self.open_example)
        self._pages.addWidget(self.welcome)
        layout = column(self.banner, (self._pages, 1))
        layout.setContentsMargins(10, 4, 10, 0)
        self.setCentralWidget(Frame(layout=layout))
        self._build_menus()
        self.statusBar().setSizeGripEnabled(False)
        self.statusBar().showMessage("Starting…")
        self.workers.start(partial(import_module, "subsetlab_gui.workspace"), self._imported, self._report)

    def choose_file(self) -> None:
        if path := self._ask_for_file():
            self.open_file(path)

    def choose_file_with_options(self) -> None:
        if path := self._ask_for_file():
            self._when_ready(lambda workspace: workspace.preview_file(path))

    def open_example(self, example: Example) -> None:
        self.open_file(example.path, example.target)

    def open_file(self, path: Path, target: str | None = None) -> None:
        if path.suffix.lower() == ".toml":
            self.show_compare(path)
            return
        self.statusBar().showMessage(f"Opening {path.name}…")
        self._when_ready(lambda workspace: workspace.session.open(path, target))

    def show_compare(self, experiment: Path | None = None) -> None:
        def show(workspace: "Workspace") -> None:
            self._pages.setCurrentWidget(workspace)
            workspace.results_panel.show_compare(experiment)

        self._when_ready(show)

    def paste(self) -> None:
        """Open the clipboard's cells, or the file that was copied to it."""
        clipboard = QGuiApplication.clipboard()
        if (data := clipboard.mimeData()) and (path := _dropped_file(data)):
            self.open_file(path)
        elif (text := clipboard.text()).strip():
            self._when_ready(lambda workspace: workspace.paste(text))
        else:
            self._report(
                InputError("The clipboard holds no table. Copy the cells, with their header, and paste again.")
            )

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _dropped_file(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if path := _dropped_file(event.mimeData()):
            event.acceptProposedAction()
            self.open_file(path)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.hide()  # at once: an import or a compile cannot be cut short
        if self.workspace is not None:
            self.workspace.session.close()
        self.workers.close()
        event.accept()

    def _imported(self, module: ModuleType) -> None:
        self.workspace = workspace = module.Workspace(self.workers)
        self._pages.addWidget(workspace)
        workspace.dataset_panel.open_requested.connect(self.choose_file)
        session = workspace.session
        session.failed.connect(self._report)
        session.refused.connect(self._offer_options)
        session.data_changed.connect(self._follow_opening)
        session.activity.connect(self.statusBar().showMessage)
        session.opened.connect(self._show_workspace)
        session.run_started.connect(self.banner.hide)
        workspace.results_panel.compare.started.connect(self.banner.hide)
        workspace.results_panel.comparing.connect(self._follow_comparing)
        self._run_menu.addActions(workspace.algorithm_panel.run_actions)
        self._run_menu.setEnabled(True)
        self._file_menu.insertMenu(self._before_quit, workspace.results_panel.export_menu)
        session.warm_up()
        if self._waiting is not None:
            self._waiting(workspace)

    def _when_ready(self, action: Callable[["Workspace"], object]) -> None:
        """Now, or once the engine has been imported."""
        self.banner.hide()
        if self.workspace is None:
            self._waiting = action
        else:
            action(self.workspace)

    def _ask_for_file(self) -> Path | None:
        name, _ = QFileDialog.getOpenFileName(self, "Open a table", self._folder, FILE_KINDS)
        self._folder = str(Path(name).parent) if name else self._folder
        return Path(name) if name else None

    def _report(self, error: BaseException) -> None:
        self.options_button.hide()
        self.banner.report(error)

    def _offer_options(self, opening: "Opening") -> None:
        self._refused = opening
        self.options_button.show()

    def _preview_refused(self) -> None:
        if refused := self._refused:
            self._when_ready(lambda workspace: workspace.preview(refused))

    def _follow_opening(self) -> None:
        opening = self.workspace.session.opening if self.workspace else None
        self.opening_bar.follow((lambda: opening.share) if opening else None)

    def _follow_comparing(self, comparing: bool) -> None:
        session = self.workspace.session if self.workspace else None
        if not comparing and session and session.table is None and not session.runs:
            self._pages.setCurrentWidget(self.welcome)

    def _show_workspace(self, name: str) -> None:
        self.setWindowTitle(f"{name} – SubsetLab")
        self._pages.setCurrentIndex(1)

    def _build_menus(self) -> None:
        self._file_menu = self.menuBar().addMenu("&File")
        _add(self._file_menu, "&Open…", self.choose_file).setShortcut(QKeySequence.StandardKey.Open)
        _add(self._file_menu, "Open with o&ptions…", self.choose_file_with_options).setShortcut("Ctrl+Shift+O")
        _add(self._file_menu, "Paste a &table", self.paste).setShortcut(QKeySequence.StandardKey.Paste)
        examples = self._file_menu.addMenu("Open an e&xample")
        for example in EXAMPLES:
            _add(examples, example.title, partial(self.open_example, example))
        _add(self._file_menu, "&Compare methods…", self.show_compare)
        self._before_quit = self._file_menu.addSeparator()
        _add(self._file_menu, "&Quit", self.close).setShortcut("Ctrl+Q")

        self._run_menu = self.menuBar().addMenu("&Run")
        self._run_menu.setEnabled(False)
        view, themes = self.menuBar().addMenu("&View"), QActionGroup(self)
        for choice in theme.CHOICES:
            action = themes.addAction(_add(view, f"&{choice} theme", partial(self.set_theme, choice)))
            action.setCheckable(True)
            action.setChecked(choice == "System")
        _add(self.menuBar().addMenu("&Help"), "&About SubsetLab", self._about)

    def set_theme(self, choice: str) -> None:
        theme.apply(choice)
        if self.workspace is not None:
            self.workspace.dataset_panel.redraw()
            self.workspace.results_panel.redraw()

    def _about(self) -> None:
        credits = "".join(f"<li>{escape(example.title)}: {escape(example.credit)}</li>" for example in EXAMPLES)
        text = f"<h3>SubsetLab {__version__}</h3>"
        text += "<p>The memory search and its fuzzy classifier are by K. S. Sarin (2019).</p>"
        QMessageBox.about(self, "About SubsetLab", f"{text}<p>Example data:</p><ul>{credits}</ul>")


def _add(menu: QMenu, text: str, triggered: Callable[[], object]) -> QAction:
    action = menu.addAction(text)
    action.triggered.connect(lambda: triggered())
    return action


def _dropped_file(data: QMimeData) -> Path | None:
    return next((Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()), None)
