"""Setting up the process for a window that shares it with busy threads."""

import gc
import sys
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from subsetlab_gui import theme
from subsetlab_gui.window import MainWindow
from subsetlab_resources import ICON


def configure(application: QApplication) -> None:
    application.setApplicationName("SubsetLab")
    application.setWindowIcon(QIcon(str(ICON)))
    application.setStyle("Fusion")
    theme.apply("System")
    sys.setswitchinterval(0.0005)  # at the usual 5 ms, a worker's Python loop makes painting crawl

    # The collector runs on whichever thread happens to allocate, and a Qt object destroyed on a worker crashes.
    gc.disable()
    collector = QTimer(application, interval=500)
    collector.timeout.connect(_collect_garbage)
    collector.start()


def _collect_garbage() -> None:
    counts, thresholds = gc.get_count(), gc.get_threshold()
    if counts[0] > thresholds[0]:
        gc.collect(0 if counts[1] <= thresholds[1] else 1 if counts[2] <= thresholds[2] else 2)


def run_window(path: Path | None) -> int:
    application = QApplication(sys.argv[:1])
    configure(application)
    window = MainWindow()

    def report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        sys.__excepthook__(kind, error, trace)
        window.banner.report(error)

    sys.excepthook = report
    window.show()
    if path is not None:
        window.open_file(path)
    return application.exec()
