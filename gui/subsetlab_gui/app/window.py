"""The main window: files, drops and errors. It imports nothing heavy, so that it shows while the engine loads."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QSize, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QBoxLayout, QFileDialog, QMainWindow

from subsetlab.errors import InputError
from subsetlab.io.origin import SUFFIXES
from subsetlab.storage import PROJECT_SUFFIX
from subsetlab_gui.app.collector import Collector
from subsetlab_gui.app.errors import Banner
from subsetlab_gui.app.manual import Manual
from subsetlab_gui.app.menus import Menus
from subsetlab_gui.app.welcome import Welcome
from subsetlab_gui.project.recovery_bar import RecoveryBar
from subsetlab_gui.state.preferences import Preferences
from subsetlab_gui.state.workers import Workers
from subsetlab_gui.widgets import theme
from subsetlab_gui.widgets.basic import Frame, button, column, local_files, stack
from subsetlab_resources import FOLDER

if TYPE_CHECKING:
    from subsetlab_gui.app.workspace import Workspace

_ROOM_FOR_FRAME = QSize(4, 32)
_FILE_KINDS = f"Tables and projects ({' '.join(f'*{suffix}' for suffix in (*SUFFIXES, PROJECT_SUFFIX))});;All files (*)"


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("SubsetLab")
        self.resize((self.screen().availableSize() - _ROOM_FOR_FRAME).boundedTo(QSize(1360, 820)))
        self.preferences = Preferences()
        self.restoreGeometry(self.preferences.layout("geometry"))
        if (chosen := self.preferences.text("theme", "System")) != "System":
            theme.apply(chosen)
        self.setAcceptDrops(True)
        self.workers = Workers(self)
        #: None until the engine has been imported.
        self.workspace: Workspace | None = None
        self._waiting: Callable[[Workspace], object] | None = None
        self._leaving = False

        self.banner, self.welcome = Banner(), Welcome(self, self.preferences.recent)
        self._pages = stack(self.welcome)
        self.recovery_bar = RecoveryBar(lambda old: self._when_ready(lambda ready: ready.project.open(old.path, old)))
        self.options_button = button("Import options…", lambda: self._when_ready(lambda ready: ready.preview_refused()))
        cast(QBoxLayout, self.banner.layout()).insertWidget(1, self.options_button)
        self.banner.unexpected.connect(self.options_button.hide)
        layout = column(self.banner, self.recovery_bar, (self._pages, 1), margin=(10, 4, 10, 0))
        self.setCentralWidget(Frame(layout=layout))
        self.menus = Menus(self.menuBar(), self, self.preferences)
        self.manual: Manual | None = None
        self.statusBar().setSizeGripEnabled(False)
        self.statusBar().showMessage("Starting…")
        self.workers.failed.connect(self._report)
        self.workers.activity.connect(self.statusBar().showMessage)
        self.workers.start(partial(import_module, "subsetlab_gui.app.workspace"), self._imported)

    def choose_file(self) -> None:
        if path := self._ask_for_file():
            self.open_file(path)

    def choose_file_with_options(self) -> None:
        if path := self._ask_for_file():
            self._when_ready(lambda workspace: workspace.preview_file(path))

    def open_file(self, path: Path, target: str | None = None) -> None:
        if path.suffix.lower() == ".toml":
            self.show_compare(path)
            return
        if self.workspace is None:
            self.statusBar().showMessage(f"Opening {path.name}…")
        if path.suffix.lower() == PROJECT_SUFFIX:
            self._when_ready(lambda workspace: workspace.project.open(path))
        else:
            self._when_ready(lambda workspace: workspace.open(path, target))

    def show_compare(self, experiment: Path | None = None) -> None:
        def show(workspace: "Workspace") -> None:
            self._pages.setCurrentWidget(workspace)
            workspace.results_panel.show_compare(experiment)

        self._when_ready(show)

    def paste(self) -> None:
        """Open the clipboard's cells, or the file that was copied to it."""
        clipboard = QGuiApplication.clipboard()
        if (data := clipboard.mimeData()) and (paths := local_files(data)):
            self.open_file(paths[0])
        elif (text := clipboard.text()).strip():
            self._when_ready(lambda workspace: workspace.paste(text))
        else:
            advice = "Copy the cells, with their header, and paste again."
            self._report(InputError(f"The clipboard holds no table. {advice}"))

    def save(self, ask: bool = False) -> None:
        self._when_ready(lambda workspace: workspace.project.save(ask=ask))

    def set_theme(self, choice: str) -> None:
        theme.apply(choice)
        self.preferences.remember("theme", choice)
        if self.workspace is not None:
            self.workspace.dataset_panel.redraw()
            self.workspace.results_panel.redraw()

    def show_manual(self, page: str) -> None:
        self.manual = self.manual or Manual(self)
        self.manual.show_page(page)

    def close_without_asking(self) -> None:
        self._leaving = True
        self.close()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if local_files(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := local_files(event.mimeData()):
            event.acceptProposedAction()
            self.open_file(paths[0])

    def closeEvent(self, event: QCloseEvent) -> None:
        workspace = self.workspace
        if workspace is not None and workspace.project.unsaved and not self._leaving:
            event.ignore()
            workspace.project.leave(lambda: QTimer.singleShot(0, self, self.close_without_asking))
            return
        self.preferences.remember("geometry", self.saveGeometry())
        self.hide()  # at once: an import or a compile cannot be cut short
        if workspace is not None:
            self.preferences.remember("panels", workspace.saveState())
            workspace.session.close()
        self.workers.close()
        if workspace is not None:
            workspace.project.close()
        self.recovery_bar.release()
        event.accept()

    def _imported(self, module: ModuleType) -> None:
        self.workspace = workspace = module.Workspace(self.workers)
        self._pages.addWidget(workspace)
        workspace.dataset_panel.open_requested.connect(self.choose_file)
        session = workspace.session
        self.statusBar().addPermanentWidget(workspace.opening_bar)
        session.data.refused.connect(self.options_button.show)
        session.data.opened.connect(partial(self._show_workspace, workspace))
        session.runs.started.connect(self.banner.hide)
        session.warm_up.finished.connect(Collector.freeze_once)
        session.experiment.started.connect(self.banner.hide)
        workspace.results_panel.comparing.connect(partial(self._follow_comparing, workspace))
        workspace.project.changed.connect(partial(self._show_title, workspace))
        workspace.project.used.connect(self._remember_file)
        workspace.project.recovered.connect(self.recovery_bar.recovered)
        workspace.restoreState(self.preferences.layout("panels"))
        self.menus.attach(workspace)
        session.warm_up.start()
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
        folder = self.preferences.text("folder")
        name, _ = QFileDialog.getOpenFileName(self, "Open a table or a project", folder, _FILE_KINDS)
        return Path(name) if name else None

    def _report(self, error: BaseException) -> None:
        self.options_button.hide()
        self.banner.report(error)

    def _follow_comparing(self, workspace: "Workspace", comparing: bool) -> None:
        if not comparing and workspace.session.data.table is None and not workspace.session.runs.all:
            self._pages.setCurrentWidget(self.welcome)

    def _show_workspace(self, workspace: "Workspace") -> None:
        opening = workspace.session.data.last_opened
        if opening is not None and isinstance(opening.source, Path):
            self._remember_file(opening.source)
        self._show_title(workspace)
        self._pages.setCurrentWidget(workspace)

    def _show_title(self, workspace: "Workspace") -> None:
        project, table = workspace.project, workspace.session.data.table
        name = project.path.name if project.path else table.name if table else None
        self.setWindowTitle(f"{name}{' •' * project.unsaved} – SubsetLab" if name else "SubsetLab")
        self.menus.offer_saving(table is not None or bool(workspace.session.runs.all))

    def _remember_file(self, path: Path) -> None:
        if FOLDER not in path.parents:
            self.preferences.add_recent(path)
            self.preferences.remember("folder", str(path.parent))
