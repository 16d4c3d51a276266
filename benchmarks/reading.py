"""Opening large files, checks included, beside pandas.read_csv, and the longest stall of the window meanwhile.

The tables are generated, so the folder of data sets is not used.
"""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd
from PySide6.QtWidgets import QApplication

from common import parser, print_header, print_row
from generated import TALL, WIDE, customers, numbers, words, write
from subsetlab import read_table
from subsetlab_gui.app.application import configure
from subsetlab_gui.app.window import MainWindow
from window import watch

TABLES = {
    "numbers, 100 MB": (numbers, 320_000, 49),
    "customers, 100 MB": (customers, 700_000, 19),
    "words, 100 MB": (words, 620_000, 29),
    "numbers, 1,000,000 × 50": (numbers, *TALL),
    "numbers, 200 × 50,000": (numbers, *WIDE),
}


def quickest(task: Callable[[], object]) -> float:
    """The quickest of three tries, by the clock: both readers use every core."""
    times = []
    for _ in range(3):
        start = time.perf_counter()
        task()
        times.append(time.perf_counter() - start)
    return min(times)


def time_window(paths: dict[str, Path]) -> None:
    application = QApplication([])
    configure(application)
    window = MainWindow()
    window.show()
    while not window.workers.idle:
        application.processEvents()
        time.sleep(0.01)
    assert window.workspace is not None
    print_header("in the window", "seconds", "longest gap, ms")
    for title, path in paths.items():
        watch(f"open {title}", partial(window.open_file, path), lambda: window.workers.idle)

    columns, pages = window.workspace.dataset_panel.columns, iter(range(0, 50_000, 250))

    def scrolled_to_the_end() -> bool:
        columns.verticalScrollBar().setValue(index := next(pages, -1))
        columns.viewport().repaint()
        return index < 0

    watch("select 50,000 columns, and scroll to 200 places", columns.selectAll, scrolled_to_the_end)
    window.close_without_asking()


def main() -> None:
    parser(__doc__).parse_args()
    print_header("table", "MB", "pandas.read_csv, s", "read_table, s", "ratio")
    with tempfile.TemporaryDirectory() as folder:
        paths = {title: Path(folder, f"{index}.csv") for index, title in enumerate(TABLES)}
        for title, path in paths.items():
            write(path, *TABLES[title])
            peer = quickest(partial(pd.read_csv, path, low_memory=TABLES[title][2] < 1000))  # its quicker setting
            ours = quickest(partial(read_table, path))
            print_row([title, path.stat().st_size // 10**6, f"{peer:.2f}", f"{ours:.2f}", f"{ours / peer:.2f}"])
        time_window(paths)


if __name__ == "__main__":
    main()
