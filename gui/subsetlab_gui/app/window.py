"""The frame: files, drops and errors. It imports nothing heavy, so that it shows while the engine loads."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QMimeData, QSize, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QBoxLayout, QFileDialog, QMainWindow, QStackedWidget

from subsetlab.errors import InputError
from subsetlab.io.origin import SUFFIXES
from subsetlab.storage import PROJECT_SUFFIX
from subsetlab_gui.app.collector import freeze_once
from subsetlab_gui.app.manual import Manual
from subsetlab_gui.app.menus import Menus
from subsetlab_gui.app.preferences import Preferences
from subsetlab_gui.app.welcome import Welcome
from subsetlab_gui.panels.dataset.opening_bar import OpeningBar
from subsetlab_gui.project.recovery_bar import RecoveryBar
from subsetlab_gui.state.workers import Workers
from subsetlab_gui.widgets import theme
from subsetlab_gui.widgets.basic import Banner, Frame, button, column
from subsetlab_resources import FOLDER, Example

if TYPE_CHECKING:
    from subsetlab_gui.app.workspace import Workspace
    from subsetlab_gui.state.opening import Opening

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
        self._refused: Opening | None = None
        self._leaving = False

        self.banner, self.welcome, self._pages = Banner(), Welcome(self.preferences.recent), QStackedWidget()
        self.welcome.open_requested.connect(self.choose_file)
        self.welcome.paste_requested.connect(self.paste)
        self.welcome.compare_requested.connect(self.show_compare)
        self.welcome.file_chosen.connect(self.open_file)
        self.welcome.tour_requested.connect(partial(self.show_manual, "tour"))
        self.recovery_bar = RecoveryBar(
            lambda orphan: self._when_ready(lambda ready: ready.keeper.open(orphan.path, orphan))
        )
        self.options_button = button("Import options…", self._preview_refused)
        cast(QBoxLayout, self.banner.layout()).insertWidget(1, self.options_button)
        self.banner.unexpected.connect(self.options_button.hide)
        self.opening_bar = OpeningBar(lambda: self._when_ready(lambda workspace: workspace.session.cancel_opening()))
        self.statusBar().addPermanentWidget(self.opening_bar)
        self.opening_bar.hide()
        self.welcome.example_chosen.connect(self.open_example)
        self._pages.addWidget(self.welcome)
        layout = column(self.banner, self.recovery_bar, (self._pages, 1))
        layout.setContentsMargins(10, 4, 10, 0)
        self.setCentralWidget(Frame(layout=layout))
        self.menus = Menus(self)
        self.manual: Manual | None = None
        self.statusBar().setSizeGripEnabled(False)
        self.statusBar().showMessage("Starting…")
        self.workers.start(partial(import_module, "subsetlab_gui.app.workspace"), self._imported, self._report)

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
        if self.workspace is None:
            self.statusBar().showMessage(f"Opening {path.name}…")
        if path.suffix.lower() == PROJECT_SUFFIX:
            self._when_ready(lambda workspace: workspace.keeper.open(path))
            return
        self._when_ready(lambda workspace: workspace.open(path, target))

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

    def save(self, ask: bool = False) -> None:
        self._when_ready(lambda workspace: workspace.keeper.save(ask=ask))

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
        if _dropped_file(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if path := _dropped_file(event.mimeData()):
            event.acceptProposedAction()
            self.open_file(path)

    def closeEvent(self, event: QCloseEvent) -> None:
        workspace = self.workspace
        if workspace is not None and workspace.keeper.unsaved and not self._leaving:
            event.ignore()
            workspace.keeper.leave(lambda: QTimer.singleShot(0, self, self.close_without_asking))
            return
        self.preferences.remember("geometry", self.saveGeometry())
        self.hide()  # at once: an import or a compile cannot be cut short
        if workspace is not None:
            self.preferences.remember("panels", workspace.saveState())
            workspace.stop_all()
        self.workers.close()
        if workspace is not None:
            workspace.keeper.close()
        self.recovery_bar.release()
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
        session.warmed_up.connect(freeze_once)
        workspace.results_panel.compare.started.connect(self.banner.hide)
        workspace.results_panel.comparing.connect(self._follow_comparing)
        workspace.keeper.changed.connect(self._show_title)
        workspace.keeper.used.connect(self._remember_file)
        workspace.keeper.recovered.connect(self.recovery_bar.recovered)
        workspace.restoreState(self.preferences.layout("panels"))
        self.menus.attach(workspace)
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
        name, _ = QFileDialog.getOpenFileName(
            self, "Open a table or a project", self.preferences.text("folder"), _FILE_KINDS
        )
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

    def _show_workspace(self) -> None:
        opening = self.workspace.session.last_opened if self.workspace else None
        if opening is not None and isinstance(opening.source, Path):
            self._remember_file(opening.source)
        self._show_title()
        self._pages.setCurrentIndex(1)

    def _show_title(self) -> None:
        if self.workspace is None:
            return
        keeper, table = self.workspace.keeper, self.workspace.session.table
        name = keeper.path.name if keeper.path else table.name if table else None
        self.setWindowTitle(f"{name}{' •' * keeper.unsaved} – SubsetLab" if name else "SubsetLab")
        self.menus.offer_saving(table is not None or bool(self.workspace.session.runs))

    def _remember_file(self, path: Path) -> None:
        if FOLDER not in path.parents:
            self.preferences.add_recent(path)
            self.preferences.remember("folder", str(path.parent))


def _dropped_file(data: QMimeData) -> Path | None:
    return next((Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()), None)
