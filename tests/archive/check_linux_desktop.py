"""The archive on a Linux desktop: its window under a keyboard, its menu entry, and what it carries."""

import configparser
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from subsetlab_resources import EXAMPLES

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="drives the window through X11")


@pytest.fixture(scope="module")
def display():
    arguments = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


def until(condition, what, seconds=120):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.3)
    return outcome


class Desktop:
    def __init__(self, display):
        self._environment = {**os.environ, "DISPLAY": display}

    def do(self, *arguments):
        return subprocess.run(["xdotool", *arguments], env=self._environment, capture_output=True, text=True).stdout

    def find(self, title):
        return self.do("search", "--onlyvisible", "--limit", "1", "--name", title).strip()

    def focus(self, title):
        self.do("windowfocus", "--sync", until(lambda: self.find(title), f"a window called {title}"))
        time.sleep(0.5)

    def press_until_shown(self, keys, title):
        """A shortcut does nothing until its command is available."""
        until(lambda: self.find(title) or (self.do("key", keys), time.sleep(1))[1], f"a window called {title}")
        self.focus(title)


@contextmanager
def launched(installed, display, *arguments):
    environment = {**installed.environment, "DISPLAY": display}
    with subprocess.Popen([installed.folder / "SubsetLab", *arguments], env=environment, cwd="/") as process:
        try:
            yield process
        finally:
            process.kill()


def test_the_window_does_the_main_job_and_the_work_outlives_a_crash(installed, display, tmp_path):
    desktop, logs = Desktop(display), installed.home / ".local" / "state" / "subsetlab" / "log"
    autosaves = installed.home / ".local" / "share" / "subsetlab" / "recovery"
    with launched(installed, display, EXAMPLES[0].path) as process:
        desktop.focus("loans.*SubsetLab")
        desktop.do("key", "ctrl+r")
        desktop.press_until_shown("ctrl+shift+e", "Export into a folder")
        desktop.do("type", str(tmp_path))
        desktop.do("key", "Return")
        until(lambda: all((tmp_path / f"report.{kind}").exists() for kind in ("pdf", "html")), "the reports")
        assert re.search(r"IF .*credit_score", (tmp_path / "rules.txt").read_text("utf-8"))
        assert b"/Image" in (tmp_path / "report.pdf").read_bytes()
        desktop.focus("loans.*SubsetLab")
        desktop.press_until_shown("F1", "manual")
        autosave = until(lambda: next(autosaves.glob("*.subsetlab"), None), "the autosave")
        assert not list(logs.glob("*.log"))
        process.send_signal(signal.SIGSEGV)
        process.wait(60)
    with launched(installed, display, shutil.copy(autosave, tmp_path / "kept work.subsetlab")):
        desktop.focus("Unexpected error")
        desktop.do("key", "Escape")
        desktop.focus("kept work.*SubsetLab")
        desktop.press_until_shown("ctrl+shift+e", "Export into a folder")
    (log,) = logs.glob("*.log")
    assert "Segmentation fault" in log.read_text("utf-8")


def test_it_joins_the_menu_and_leaves_it(installed):
    def script(*arguments):
        subprocess.run([installed.folder / "add-to-desktop.sh", *arguments], env=installed.environment, check=True)

    share, link = installed.home / ".local" / "share", installed.home / ".local" / "bin" / "subsetlab"
    entry, parser = share / "applications" / "subsetlab.desktop", configparser.ConfigParser(interpolation=None)
    script()
    subprocess.run(["desktop-file-validate", entry], check=True)
    parser.read(entry, "utf-8")
    assert shlex.split(parser["Desktop Entry"]["Exec"]) == [str(installed.folder / "SubsetLab"), "%f"]
    assert "application/x-subsetlab-project:*.subsetlab" in (share / "mime" / "globs2").read_text()
    assert "x-subsetlab-project=subsetlab.desktop" in (share / "applications" / "mimeinfo.cache").read_text()
    assert subprocess.check_output([link, "--version"], env=installed.environment).startswith(b"SubsetLab")
    script("--remove")
    assert not entry.exists() and not link.is_symlink()
    assert "subsetlab" not in (share / "mime" / "globs2").read_text()


def test_it_needs_only_the_c_library_and_has_no_network_code_of_qt(installed):
    libraries = [path for path in installed.folder.rglob("*.so*") if not path.is_symlink()]
    headers = subprocess.check_output(["objdump", "-p", *libraries], text=True)
    foreign = set(re.findall(r"NEEDED +(\S+)", headers)) - {path.name for path in installed.folder.rglob("*.so*")}
    assert {name for name in foreign if not re.match(r"ld-linux|lib(c|m|dl|rt|util|pthread|resolv)\.so", name)} == set()
    assert not [path for path in libraries if "Network" in path.name]


def test_it_carries_the_licences_and_the_manual(installed):
    licences = (installed.folder / "THIRD-PARTY-LICENCES.txt").read_text("utf-8")
    for name in ("Python", "PySide6_Essentials", "numba", "llvmlite", "scikit-learn", "libxcb1", "fonts-dejavu-core"):
        assert re.search(rf"^{name} \d", licences, re.MULTILINE), name
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in licences
    assert (installed.folder / "_internal" / "subsetlab_resources" / "manual" / "installing.md").is_file()
