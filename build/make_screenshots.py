"""Takes the manual's screenshots, on Linux with a display.

uv run build/make_screenshots.py
"""

import os
import tempfile
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from subsetlab_gui.app.application import configure
from subsetlab_gui.app.window import MainWindow
from subsetlab_resources import EXAMPLES

IMAGES = Path(__file__).parents[1] / "docs" / "images"


def settle(window: MainWindow) -> None:
    loop, timer = QEventLoop(), QTimer(interval=500)
    timer.timeout.connect(lambda: loop.quit() if window.workers.idle else None)
    timer.start()
    loop.exec()


def save(window: MainWindow, name: str) -> None:
    settle(window)
    window.grab().save(str(IMAGES / f"{name}.png"))


def main() -> None:
    configure(QApplication([]))
    window = MainWindow()
    window.resize(1280, 690)
    window.show()
    save(window, "welcome")
    window.open_file(EXAMPLES[0].path, EXAMPLES[0].target)
    settle(window)
    assert window.workspace is not None
    window.workspace.algorithm_panel.run_button.click()
    results = window.workspace.results_panel
    for name in ("summary", "features", "rules", "validation"):
        results.tabs.setCurrentWidget(getattr(results, name))
        save(window, name)
    window.close_without_asking()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:  # so that no recent file or theme of the user's shows
        os.environ["XDG_CONFIG_HOME"] = os.environ["XDG_DATA_HOME"] = home
        main()
