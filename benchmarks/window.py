"""What a user of the window waits for, by the clock, and the longest gap of a 10 ms timer meanwhile.

It needs a display. Each part is a launch of its own, with settings and compiled code in a temporary folder.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from subsetlab_gui.app.application import configure
from subsetlab_gui.app.window import MainWindow
from subsetlab_resources import EXAMPLES

if TYPE_CHECKING:
    from subsetlab_gui.app.workspace import Workspace

#: Runs its argument, and ends the process once a window has been painted.
_UNTIL_PAINTED = """
import os, sys
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMainWindow
QMainWindow.paintEvent = lambda *_: QTimer.singleShot(0, lambda: os._exit(0))
exec(sys.argv[1])
"""
_LAUNCHES = {
    "an empty Qt window": "application = QApplication([]); window = QMainWindow(); window.show(); application.exec()",
    "SubsetLab": "from subsetlab_gui.app.application import run_window; run_window(None)",
}
#: Stop is pressed at each of these shares of a run's time.
_STOPS = (0.03, 0.3, 0.6, 0.85)


def wait(action: Callable[[], object], finished: Callable[[], object]) -> tuple[float, float]:
    """The seconds until it has finished, and the longest gap."""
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
    return last - start, longest


def show(title: str, seconds: float, gap: float) -> None:
    print(f"| {title} | {seconds:.2f} | {1000 * gap:.0f} |", flush=True)


def watch(title: str, action: Callable[[], object], finished: Callable[[], object]) -> None:
    show(title, *wait(action, finished))


def nothing() -> None:
    pass


def first_paints() -> None:
    for title, code in _LAUNCHES.items():
        times = []
        for _ in range(7):
            start = time.perf_counter()
            subprocess.run([sys.executable, "-c", _UNTIL_PAINTED, code], check=True)
            times.append(time.perf_counter() - start)
        print(f"| first paint of {title} | {median(times):.3f} | |", flush=True)


def run_to_the_end(title: str, workspace: "Workspace") -> float:
    session = workspace.session
    watch(
        f"{title}: Run to subset and rules",
        workspace.algorithm_panel.run_button.click,
        lambda: session.runs.all[-1].result,
    )
    watch(f"{title}: on to the held-out score", nothing, lambda: session.runs.all[-1].answer.held_out)
    watch(f"{title}: on to the further evidence", nothing, lambda: session.runs.active is None)
    return session.runs.all[-1].seconds


def launch(window: MainWindow, title: str) -> None:
    """The first example is run as soon as the window allows."""
    watch(f"{title}: import", nothing, lambda: window.workspace)
    workspace = cast("Workspace", window.workspace)
    watch(
        f"{title}: open the example",
        partial(window.open_file, EXAMPLES[0].path, EXAMPLES[0].target),
        lambda: workspace.session.can_run,
    )
    run_to_the_end(title, workspace)
    watch(f"{title}: prepare the other methods", nothing, lambda: window.workers.idle)


def exercise(window: MainWindow, path: Path) -> None:
    wait(nothing, lambda: window.workers.idle)
    workspace = cast("Workspace", window.workspace)
    watch(f"{path.name}: open", partial(window.open_file, path), lambda: window.workers.idle)
    seconds, tabs = run_to_the_end(path.name, workspace), workspace.results_panel.tab_actions
    watch(f"{path.name}: autosave", nothing, lambda: window.workers.idle)
    print(f"| {path.name}: most memory, {memory('VmHWM'):,.0f} MB | | |")
    visits = [wait(action.trigger, lambda: window.workers.idle) for action in (*tabs[1:], tabs[0])]
    show(f"{path.name}: the slowest tab", *map(max, zip(*visits, strict=True)))

    def stop_after(delay: float) -> tuple[float, float]:
        deadline, panel = time.perf_counter() + delay, workspace.algorithm_panel
        _, gap = wait(panel.run_button.click, lambda: time.perf_counter() > deadline)
        waited, last_gap = wait(panel.stop_button.click, lambda: workspace.session.runs.active is None)
        return waited, max(gap, last_gap)

    stops = [stop_after(share * seconds) for share in _STOPS]
    show(f"{path.name}: the slowest Stop", *map(max, zip(*stops, strict=True)))


def run_and_delete(window: MainWindow) -> None:
    wait(partial(window.open_file, EXAMPLES[0].path, EXAMPLES[0].target), lambda: window.workers.idle)
    workspace = cast("Workspace", window.workspace)
    for count in range(1, 111):
        wait(workspace.algorithm_panel.run_button.click, lambda: workspace.session.runs.active is None)
        workspace.results_panel.remove_action.trigger()
        if count % 50 == 10:
            print(f"| memory after {count} deleted runs, {memory('VmRSS'):,.0f} MB | | |", flush=True)


def memory(key: str) -> float:
    """In megabytes, as Linux reports it."""
    return int(Path("/proc/self/status").read_text().split(f"{key}:")[1].split()[0]) * 1024 / 10**6


def play(part: str) -> None:
    application = QApplication([])
    configure(application)
    window = MainWindow()
    window.show()
    if part == "memory":
        run_and_delete(window)
    elif part.endswith(" launch"):
        launch(window, part)
    else:
        exercise(window, Path(part))
    window.close_without_asking()


def play_all(files: list[Path]) -> None:
    import generated  # NumPy must not be loaded before a launch is timed

    print("| wait | seconds | longest gap, ms |\n| --- | --- | --- |", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(dict.fromkeys(("SUBSETLAB_CACHE", "XDG_DATA_HOME", "XDG_CONFIG_HOME"), folder))
        first_paints()
        shapes = {"tall.csv": generated.TALL, "wide.csv": generated.WIDE}
        large = [generated.write(Path(folder, name), generated.numbers, *shape) for name, shape in shapes.items()]
        for part in ("first launch", "later launch", *map(str, files + large), "memory"):
            subprocess.run([sys.executable, __file__, "--part", part], check=True)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("files", nargs="*", type=Path, help="tables to open and run, beside two generated ones")
    options.add_argument("--part", help=argparse.SUPPRESS)
    arguments = options.parse_args()
    play(arguments.part) if arguments.part else play_all(arguments.files)


if __name__ == "__main__":
    main()
