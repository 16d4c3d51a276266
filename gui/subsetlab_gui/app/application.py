"""Setting up the process for a window that shares it with busy threads."""

import os
import signal
import sys
import threading
import traceback
from pathlib import Path

from PySide6.QtCore import QEvent, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent, QFontDatabase, QIcon
from PySide6.QtWidgets import QApplication

from subsetlab_gui.app.collector import Collector
from subsetlab_gui.app.error_log import ErrorLog
from subsetlab_gui.app.errors import ErrorDialog, ErrorReporter
from subsetlab_gui.app.window import MainWindow
from subsetlab_gui.state.workers import STACK_BYTES
from subsetlab_gui.widgets import theme
from subsetlab_resources import FOLDER, ICON


class _Application(QApplication):
    #: macOS names a double-clicked file in an event, not in the arguments.
    file_opened = Signal(object)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self.file_opened.emit(Path(event.file()))
            return True
        return super().event(event)


def configure(application: QApplication) -> None:
    application.setApplicationName("SubsetLab")
    application.setWindowIcon(QIcon(str(ICON)))
    application.setStyle("Fusion")
    theme.apply("System")
    sys.setswitchinterval(0.0005)  # at the usual 5 ms, a worker's Python loop slows painting badly
    threading.stack_size(STACK_BYTES)  # the engine's pools compile too
    Collector(application).start()


def run_window(path: Path | None) -> int:
    application = _Application(sys.argv[:1])
    if getattr(sys, "frozen", False) and sys.platform == "linux":
        _configure_bundle()
    configure(application)
    log = ErrorLog()
    with log.watching_for_crash():
        try:
            window = MainWindow()
        except Exception:
            entry = log.write(traceback.format_exc())
            ErrorDialog(None, "SubsetLab could not start", "Installing it again may help.", entry).exec()
            raise
        reporter = ErrorReporter(window.banner, log)
        reporter.catch_uncaught()
        signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, window.close))
        application.file_opened.connect(window.open_file)
        window.show()
        reporter.report_last_crash()
        if path is not None:
            window.open_file(path)
        return application.exec()


def _configure_bundle() -> None:
    """For the Linux archive, which brings its own libraries and font."""
    for font in (FOLDER / "fonts").glob("*.ttf"):
        QFontDatabase.addApplicationFont(str(font))
    # A browser or file manager opened from here must load the system's libraries. This process has read these already.
    for name in ("LD_LIBRARY_PATH", "QT_PLUGIN_PATH", "QML2_IMPORT_PATH"):
        os.environ.pop(name, None)
    if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
        os.environ["LD_LIBRARY_PATH"] = original
