"""Whole commands, from launch to exit: seconds by the clock, CPU seconds, and the most memory. Not for Windows."""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from common import parser, print_header, print_row
from generated import TALL, WIDE, numbers, write

MAIN = Path(__file__).parents[1] / "main.py"
PAPERS = ("memory-search", "ant-colony", "whale-rough-set", "ndi-forest")
AWKWARD = ("mll", "PCMAC", "mushroom", "letter")


def launch(*arguments: str | Path) -> tuple[str, str, str]:
    start = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, MAIN, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as command:
        _, status, used = os.wait4(command.pid, 0)
    if status:
        raise RuntimeError(f"subsetlab {' '.join(map(str, arguments))} failed.")
    megabytes = used.ru_maxrss / (10**6 if sys.platform == "darwin" else 10**6 / 1024)
    return f"{time.perf_counter() - start:.1f}", f"{used.ru_utime + used.ru_stime:.1f}", f"{megabytes:,.0f}"


def time_commands(data: Path, scratch: Path) -> None:
    os.environ["SUBSETLAB_CACHE"], sonar = str(scratch), data / "sonar.csv.gz"
    tall, wide = scratch / "tall.csv", scratch / "wide.csv"
    with ProcessPoolExecutor(1) as writer:  # a command's most memory starts from that of the process that launches it
        list(writer.map(write, (tall, wide), (numbers, numbers), *zip(TALL, WIDE, strict=True)))
    commands: dict[str, tuple[str | Path, ...]] = {
        "`select` sonar, first launch": ("select", sonar),
        "`inspect` sonar": ("inspect", sonar),
        **{f"`select` {name}": ("select", data / f"{name}.csv.gz") for name in ("sonar", *AWKWARD)},
        "`select --out` 200 × 50,000": ("select", wide, "--out", scratch / "wide"),
        "`select --out` 1,000,000 × 50": ("select", tall, "--out", scratch / "tall"),
        "`predict` 1,000,000 × 50": ("predict", scratch / "tall" / "rules.json", tall, "--out", scratch / "out.csv"),
    }
    print_header("command", "seconds", "CPU seconds", "most memory, MB")
    for title, arguments in commands.items():
        print_row([title, *launch(*arguments)])


def time_papers(data: Path) -> None:
    print_header("CPU seconds / MB", *AWKWARD)
    for method in PAPERS:
        launch("select", data / "sonar.csv.gz", "--method", method)  # compiles it
        runs = (launch("select", data / f"{name}.csv.gz", "--method", method) for name in AWKWARD)
        print_row([f"`{method}`", *(" / ".join(run[1:]) for run in runs)])


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--papers", action="store_true", help="time the papers' methods on four awkward sets instead")
    arguments = options.parse_args()
    if arguments.papers:
        time_papers(arguments.folder)
        return
    with tempfile.TemporaryDirectory() as scratch:
        time_commands(arguments.folder, Path(scratch))


if __name__ == "__main__":
    main()
