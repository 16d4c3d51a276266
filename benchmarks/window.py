"""How responsive the window is from a first launch, with nothing compiled: the longest gap of a 10 ms timer."""

import argparse
import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from subsetlab_gui.application import configure
from subsetlab_gui.window import MainWindow


def watch(title: str, action: Callable[[], object], finished: Callable[[], bool]) -> None:
    loop, timer = QEventLoop(), QTimer(interval=10, timerType=Qt.TimerType.PreciseTimer)
    start = last = time.perf_counter()
    longest = 0.0

    def tick() -> None:
        nonlocal last, longest
        longest, last = max(longest, time.perf_counter() - last), time.perf_counter()
        if finished():
            loop.quit()

    timer.timeout.connect(tick)
    timer.start()
    action()
    loop.exec()
    print(f"| {title} | {last - start:.2f} | {1000 * longest:.0f} |", flush=True)


def exercise(window: MainWindow, path: Path) -> None:
    assert window.workspace is not None
    session, panel = window.workspace.session, window.workspace.algorithm_panel
    usual = panel.form.values()
    watch(f"{path.name}: open", lambda: window.open_file(path), lambda: window.workers.idle)
    watch(f"{path.name}: run", panel.run_button.click, lambda: window.workers.idle)
    panel.form.fill(usual | {"scorer": "knn", "iterations": 20_000, "remember": False})
    deadline = time.perf_counter() + 2
    watch(f"{path.name}: k-NN, live", panel.run_button.click, lambda: time.perf_counter() > deadline)
    watch(f"{path.name}: Stop", panel.stop_button.click, lambda: session.active is None)
    panel.form.fill(usual)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("files", nargs="+", type=Path)
    paths = options.parse_args().files
    application = QApplication([])
    configure(application)
    print("| while it does | seconds | longest gap, ms |\n| --- | --- | --- |")
    with tempfile.TemporaryDirectory() as os.environ["SUBSETLAB_CACHE"]:
        window = MainWindow()
        watch("imports", window.show, lambda: window.workspace is not None)
        watch("compiles every kernel", lambda: None, lambda: window.workers.idle)
        for path in paths:
            exercise(window, path)
        window.close_without_asking()


if __name__ == "__main__":
    main()
