"""The frame: menus, drops and errors. It imports nothing heavy, so that it shows while the engine loads."""

from collections.abc import Callable
from functools import partial
from html import escape
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from PySide6.QtCore import QMimeData, QSize
from PySide6.QtGui import QAction, QActionGroup, QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import QFileDialog, QMainWindow, QMenu, QMessageBox, QStackedWidget

from subsetlab.version import __version__
from subsetlab_gui import theme
from subsetlab_gui.welcome import Welcome
from subsetlab_gui.widgets import Banner, Frame, column
from subsetlab_gui.workers import Workers
from subsetlab_resources import EXAMPLES, Example

if TYPE_CHECKING:
    from subsetlab_gui.workspace import Workspace

_ROOM_FOR_FRAME = QSize(4, 32)
_FILE_KINDS = "Tables (*.csv *.tsv *.txt *.data *.gz);;All files (*)"


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("SubsetLab")
        self.resize((self.screen().availableSize() - _ROOM_FOR_FRAME).boundedTo(QSize(1360, 820)))
        self.setAcceptDrops(True)
        self.workers = Workers(self)
        #: None until the engine has been imported.
        self.workspace: Workspace | None = None
        self._waiting: tuple[Path, str | None] | None = None
        self._folder = ""

        self.banner, self.welcome, self._pages = Banner(), Welcome(), QStackedWidget()
        self.welcome.open_requested.connect(self.choose_file)
        self.welcome.example_chosen.connect(self.open_example)
        self._pages.addWidget(self.welcome)
        layout = column(self.banner, (self._pages, 1))
        layout.setContentsMargins(10, 4, 10, 0)
        self.setCentralWidget(Frame(layout=layout))
        self._build_menus()
        self.statusBar().setSizeGripEnabled(False)
        self.statusBar().showMessage("Starting…")
        self.workers.start(partial(import_module, "subsetlab_gui.workspace"), self._imported, self.banner.report)

    def choose_file(self) -> None:
        name, _ = QFileDialog.getOpenFileName(self, "Open a table", self._folder, _FILE_KINDS)
        if name:
            self._folder = str(Path(name).parent)
            self.open_file(Path(name))

    def open_example(self, example: Example) -> None:
        self.open_file(example.path, example.target)

    def open_file(self, path: Path, target: str | None = None) -> None:
        self.banner.hide()
        if self.workspace is None:
            self._waiting = path, target
            self.statusBar().showMessage(f"Opening {path.name}…")
        else:
            self.workspace.session.open(path, target)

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
        session.failed.connect(self.banner.report)
        session.activity.connect(self.statusBar().showMessage)
        session.opened.connect(self._show_workspace)
        session.run_started.connect(self.banner.hide)
        self._run_menu.addActions(workspace.algorithm_panel.run_actions)
        self._run_menu.setEnabled(True)
        self._file_menu.insertMenu(self._before_quit, workspace.results_panel.export_menu)
        session.warm_up()
        if self._waiting is not None:
            session.open(*self._waiting)

    def _show_workspace(self, name: str) -> None:
        self.setWindowTitle(f"{name} – SubsetLab")
        self._pages.setCurrentIndex(1)

    def _build_menus(self) -> None:
        self._file_menu = self.menuBar().addMenu("&File")
        _add(self._file_menu, "&Open…", self.choose_file).setShortcut(QKeySequence.StandardKey.Open)
        examples = self._file_menu.addMenu("Open an e&xample")
        for example in EXAMPLES:
            _add(examples, example.title, partial(self.open_example, example))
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
