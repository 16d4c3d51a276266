"""Freezes the application and wraps it for this platform, in dist/. Run it with: python launch.py package"""

import platform
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

from build import licences
from build.identity import COMMAND, NAME, NUMERIC_VERSION, ROOT

from subsetlab.version import __version__
from subsetlab_resources import ICON

DIST = ROOT / "dist"
WORK = DIST / "work"
FOLDER = DIST / NAME
LIBRARIES = FOLDER / "_internal"


def freeze() -> None:
    # Clean, since PyInstaller would otherwise keep an analysis that lacks the newest files.
    options = ["--noconfirm", "--clean", "--log-level", "WARN", "--distpath", str(DIST), "--workpath", str(WORK)]
    subprocess.run([sys.executable, "-m", "PyInstaller", *options, "build/subsetlab.spec"], cwd=ROOT, check=True)


def linux_archive() -> Path:
    _strip_symbols()
    # Only Windows and macOS tell a console program from a windowed one, and each executable holds all the bytecode.
    (FOLDER / COMMAND).unlink()
    (FOLDER / COMMAND).symlink_to(NAME)
    shutil.move(LIBRARIES / licences.FILE_NAME, FOLDER)
    shutil.copytree(ROOT / "build" / "linux", FOLDER, dirs_exist_ok=True)
    shutil.copy(ICON, FOLDER / "desktop" / "subsetlab.svg")
    path = _release_path("linux", ".tar.gz")
    with tarfile.open(path, "w:gz", compresslevel=4) as archive:
        archive.add(FOLDER, NAME, filter=_without_owner)
    return path


def windows_installer() -> Path:
    shutil.move(LIBRARIES / licences.FILE_NAME, FOLDER)
    path = _release_path("windows", "-setup.exe")
    values = {
        "VERSION": __version__,
        "NUMERIC_VERSION": ".".join(map(str, NUMERIC_VERSION)),
        "FOLDER": FOLDER,
        "ICON": WORK / "subsetlab" / "icon.ico",
        "OUTPUT": path,
    }
    makensis = shutil.which("makensis") or sys.exit(f"{FOLDER} is built. For the installer, put NSIS on the PATH.")
    definitions = [f"-D{name}={value}" for name, value in values.items()]
    subprocess.run([makensis, "-V2", "-WX", *definitions, ROOT / "build" / "windows" / "installer.nsi"], check=True)
    return path


def macos_archive() -> Path:
    path = _release_path("macos", ".zip")
    # Unlike zipfile, ditto keeps the links and the signature.
    subprocess.run(["ditto", "-c", "-k", "--keepParent", DIST / f"{NAME}.app", path], check=True)
    return path


def _strip_symbols() -> None:
    """Not in the folders of libraries that wheels bring along: those were patched, and strip would break them."""
    found = [path for path in LIBRARIES.rglob("*.so*") if not path.is_symlink() and path.parent.suffix != ".libs"]
    subprocess.run(["strip", "--strip-unneeded", *found], check=True)


def _release_path(system: str, ending: str) -> Path:
    return DIST / f"{NAME}-{__version__}-{system}-{platform.machine().lower()}{ending}"


def _without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member


def main() -> None:
    wrap = {"linux": linux_archive, "win32": windows_installer, "darwin": macos_archive}[sys.platform]
    freeze()
    path = wrap()
    unpacked = sum(file.lstat().st_size for file in FOLDER.rglob("*") if not file.is_dir())
    print(f"{path}: {path.stat().st_size / 1e6:.0f} MB, and {unpacked / 1e6:.0f} MB unpacked")


if __name__ == "__main__":
    main()
