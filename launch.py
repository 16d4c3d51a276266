"""Sets SubsetLab up on a machine that has only Python, then runs it.

python launch.py [ARGUMENTS]   the window, or the `subsetlab` command with these arguments
python launch.py test          the tests
python launch.py test-lowest   a quick part of them, at the lowest version of each dependency
python launch.py check         ruff, mypy and the import contracts
python launch.py package       the frozen application, in dist/
python launch.py test-package  drives that application: its command line and its window
"""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent
TOOLS = ROOT / ".tools"
LOWEST_PYTHON = "3.11"

QT_PACKAGES = (
    "libegl1", "libgl1", "libglib2.0-0", "libdbus-1-3", "libfontconfig1", "libxkbcommon0", "fonts-dejavu-core",
    "libxkbcommon-x11-0", "libx11-xcb1", "libxcb-cursor0", "libxcb-icccm4", "libxcb-image0", "libxcb-keysyms1",
    "libxcb-randr0", "libxcb-render-util0", "libxcb-shape0", "libxcb-xkb1",
)  # fmt: skip

TASKS = {
    "test": [["pytest", "--numprocesses=auto", "--maxprocesses=4", "--dist=worksteal"]],
    "check": [["ruff", "check", "."], ["ruff", "format", "--check", "."], ["mypy"], ["lint-imports"]],
    # In an environment of its own, so that no development tool finds its way into the bundle.
    "package": [["--isolated", "--no-dev", "--group", "package", "python", "-m", "build.package"]],
    "test-package": [["pytest", "tests/archive", "-o", "python_files=check_*.py"]],
}
TASK_PACKAGES = {
    "package": ("binutils",),
    "test-package": ("xvfb", "xdotool", "desktop-file-utils", "shared-mime-info"),
}


def install_system_packages(wanted: tuple[str, ...]) -> None:
    """On Debian and its relatives. Other desktops come with these libraries, or name them differently."""
    if sys.platform != "linux" or not shutil.which("apt-get"):
        return
    listing = subprocess.check_output(["dpkg-query", "--show", "-f", "${db:Status-Status} ${Package}\n"], text=True)
    # Newer releases have renamed some packages with the suffix t64.
    installed = {line.split()[1].replace("t64", "") for line in listing.splitlines() if line.startswith("installed ")}
    missing = [package for package in wanted if package not in installed]
    if missing:
        print(f"Installing system packages: {' '.join(missing)}", file=sys.stderr)
        apt = [*([] if os.geteuid() == 0 else ["sudo"]), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
        subprocess.run([*apt, "update"], stdout=sys.stderr, check=False)  # one dead source need not stop the rest
        subprocess.run([*apt, "install", "--yes", "--no-install-recommends", *missing], stdout=sys.stderr, check=True)


def find_uv() -> str:
    """The machine's uv, or one installed inside this folder."""
    folders = os.pathsep.join([os.environ.get("PATH", ""), str(TOOLS / "bin"), str(TOOLS / "Scripts")])
    if not shutil.which("uv", path=folders):
        print("Installing uv into .tools", file=sys.stderr)
        if find_spec("pip") is None:
            if find_spec("ensurepip") is None or sys.base_prefix == sys.prefix == "/usr":
                install_system_packages(("python3-pip",))  # Debian ships Python without either
            else:
                subprocess.run([sys.executable, "-m", "ensurepip"], stdout=sys.stderr, check=True)
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--upgrade", "--target", str(TOOLS), "uv"]
        subprocess.run(pip, stdout=sys.stderr, check=True)
    return shutil.which("uv", path=folders) or sys.exit("uv could not be installed. Install it, and try again.")


def test_lowest(uv: str, arguments: list[str]) -> None:
    """Resolved without the lock file's other groups, whose own needs could lift a bound."""
    home = TOOLS / "lowest"
    python = str(home / ("Scripts" if sys.platform == "win32" else "bin") / "python")
    install = [
        "--resolution",
        "lowest-direct",
        "--no-compile-bytecode",
        "--editable",
        ".[cluster]",
        "--group",
        "lowest",
    ]
    # The kernels' cache is not keyed on NumPy's version, so this environment keeps its own.
    variables = {**os.environ, "SUBSETLAB_CACHE": str(home / "cache"), "SUBSETLAB_TEST_LOWEST": "1"}
    for command in (
        [uv, "venv", "--clear", "--python", LOWEST_PYTHON, str(home)],
        [uv, "pip", "install", "--python", python, *install],
        [python, "-m", "pytest", "-m", "lowest", *arguments],
    ):
        subprocess.run(command, cwd=ROOT, env=variables, check=True)


def main(arguments: list[str]) -> None:
    task = arguments[0] if arguments else ""
    install_system_packages(QT_PACKAGES + TASK_PACKAGES.get(task, ()))
    uv = find_uv()
    uv_run = [uv, "run", "--frozen", "--project", str(ROOT)]
    if task == "test-lowest":
        test_lowest(uv, arguments[1:])
    elif task in TASKS:
        for command in TASKS[task]:
            subprocess.run([*uv_run, *command, *arguments[1:]], cwd=ROOT, check=True)
    else:
        subprocess.run([*uv_run, "--no-dev", "subsetlab", *arguments], check=True)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except subprocess.CalledProcessError as error:
        sys.exit(error.returncode)
    except FileNotFoundError as error:
        sys.exit(f"Set-up needs '{error.filename}', which this machine does not have.")
    except KeyboardInterrupt:
        sys.exit(130)
