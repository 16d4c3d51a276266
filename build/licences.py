"""The licences of others' work in the bundle, gathered from the files that it was really made of."""

import platform
import re
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.metadata import Distribution, distributions
from pathlib import Path

from build.identity import NAME, ROOT

from subsetlab_resources import FOLDER

FILE_NAME = "THIRD-PARTY-LICENCES.txt"
_LICENCE_FILE = re.compile(r"(licen[cs]e|copying|notice)(?!.*\.pyc?$)", re.IGNORECASE)
#: The texts for packages that are published without any.
_SUPPLIED = ROOT / "build" / "notices"

#: A title, and the files that hold the text.
Notice = tuple[str, list[Path]]


def write(folder: Path, sources: Iterable[str]) -> Path:
    files = {Path(source).resolve() for source in sources if Path(source).is_absolute()}
    notices = [_python(), *_python_packages(files), *_system_packages(files)]
    notices.append(("Example tables", [FOLDER / "examples" / "CREDITS.md"]))
    parts = [f"{NAME} holds the following work by others. Each licence follows the list.\n"]
    parts += [f"  {title}" for title, _ in notices]
    for title, texts in notices:
        parts.append(f"\n{'=' * 79}\n{title}\n{'=' * 79}\n")
        parts += dict.fromkeys(text.read_text(encoding="utf-8", errors="replace") for text in texts)
    path = folder / FILE_NAME
    path.write_text("\n".join(parts), encoding="utf-8")
    return path


def _python() -> Notice:
    folder = sys.base_prefix if sys.platform == "win32" else sysconfig.get_path("stdlib")
    return f"Python {platform.python_version()}", [Path(folder, "LICENSE.txt")]


def _python_packages(files: set[Path]) -> Iterator[Notice]:
    for package in sorted(distributions(), key=lambda package: package.name.lower()):
        own = _files_of(package)
        # PyInstaller's part is the start-up code of the executables.
        if package.name == "pyinstaller" or (package.name != "subsetlab" and not files.isdisjoint(own)):
            texts = [path for path in own if _LICENCE_FILE.match(path.name) or path.parent.name == "licenses"]
            texts += sorted((_SUPPLIED / package.name).glob("*"))
            if not texts:
                raise LookupError(f"{package.name} has no licence text. Put it in {_SUPPLIED / package.name}.")
            yield f"{package.name} {package.version}", texts


def _files_of(package: Distribution) -> list[Path]:
    folder = Path(str(package.locate_file(""))).resolve()
    return [folder / file for file in package.files or ()]


def _system_packages(files: set[Path]) -> Iterator[Notice]:
    """Libraries and fonts taken from Debian or Ubuntu, whose notices refer to common texts kept apart."""
    if sys.platform != "linux":
        return
    # The package's own list may name a file under /lib or under /usr/lib.
    patterns = [f"*{str(file).removeprefix('/usr')}" for file in files if _is_of_system(file)]
    owners = subprocess.check_output(["dpkg-query", "--search", *patterns], text=True)
    common: set[str] = set()
    for name in sorted({line.split(":")[0] for line in owners.splitlines() if not line.startswith("diversion")}):
        notice = Path("/usr/share/doc", name, "copyright")
        common.update(re.findall(r"/usr/share/common-licenses/([\w.-]*\w)", notice.read_text(errors="replace")))
        version = subprocess.check_output(["dpkg-query", "--show", "-f", "${Version}\n", name], text=True).split()[0]
        yield f"{name} {version}", [notice]
    texts = [path for path in sorted(Path("/usr/share/common-licenses").iterdir()) if path.name in common]
    yield "Common licences that the system packages refer to", texts


def _is_of_system(file: Path) -> bool:
    in_system = any(file.is_relative_to(folder) for folder in ("/lib", "/usr/lib", "/usr/share/fonts"))
    return in_system and not file.is_relative_to(sysconfig.get_path("stdlib"))
