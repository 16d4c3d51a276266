"""Checks of the built application. `python launch.py test-package` runs them, after `python launch.py package`."""

import os
import platform
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from subsetlab import __version__

DIST = Path(__file__).parents[2] / "dist"
# What Windows needs to start a program, and what a Linux desktop's tools need. Nothing here leads to Python.
INHERITED = {"SYSTEMROOT": os.environ.get("SYSTEMROOT", ""), "PATH": os.defpath}


@dataclass(frozen=True)
class Installed:
    folder: Path
    home: Path

    @property
    def environment(self):
        indices = dict.fromkeys(("HOME", "USERPROFILE", "TEMP"), str(self.home))
        return {**INHERITED, **indices, "SUBSETLAB_CACHE": str(self.home / "cache")}

    def command(self, *arguments, cwd=None, code=0):
        program = [self.folder / "subsetlab-cli", *arguments]
        ended = subprocess.run(program, cwd=cwd, env=self.environment, capture_output=True, encoding="utf-8")
        assert ended.returncode == code, ended.stderr
        return ended

    def compiled(self):
        return stamps(self.home / "cache")


def stamps(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """In a read-only folder with an awkward name."""
    root = tmp_path_factory.mktemp("package")
    index, home = root / "Мои программы é", root / "дом of Zoë"
    index.mkdir()
    home.mkdir()
    if sys.platform == "linux":
        archive = DIST / f"SubsetLab-{__version__}-linux-{platform.machine()}.tar.gz"
        subprocess.run(["tar", "-xf", archive, "-C", index], check=True)
        folder = index / "SubsetLab"
    elif sys.platform == "darwin":
        folder = shutil.copytree(DIST / "SubsetLab.app", index / "SubsetLab.app", symlinks=True) / "Contents" / "MacOS"
    else:
        folder = shutil.copytree(DIST / "SubsetLab", index / "SubsetLab")
    before = stamps(index)
    folders = [path for path in before if path.is_dir()]
    for path in folders:
        path.chmod(0o555)
    yield Installed(folder, home)
    after = stamps(index)
    for path in folders:
        path.chmod(0o755)
    shutil.rmtree(index)
    assert after == before, "it wrote into its own folder"  # an administrator's writes would have succeeded
