"""How the application presents itself to each desktop: names, version, icon and file type."""

import re
import sys
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

from subsetlab.version import __version__
from subsetlab_resources import ICON

ROOT = Path(__file__).resolve().parents[1]
NAME = "SubsetLab"
#: Not "subsetlab": on Windows and macOS that would be the same file as the window's executable.
COMMAND = "subsetlab-cli"
IDENTIFIER = "org.subsetlab.SubsetLab"
NUMERIC_VERSION = (*map(int, re.findall(r"\d+", __version__)[:3]), 0)

_PROJECT_TYPE = "org.subsetlab.project"
INFO_PLIST = {
    # PyInstaller would take these two from the console executable.
    "CFBundleExecutable": NAME,
    "LSBackgroundOnly": False,
    "CFBundleShortVersionString": __version__,
    "CFBundleVersion": __version__,
    "NSHighResolutionCapable": True,
    "CFBundleDocumentTypes": [
        {
            "CFBundleTypeName": "SubsetLab project",
            "CFBundleTypeRole": "Editor",
            "LSHandlerRank": "Owner",
            "LSItemContentTypes": [_PROJECT_TYPE],
        }
    ],
    "UTExportedTypeDeclarations": [
        {
            "UTTypeIdentifier": _PROJECT_TYPE,
            "UTTypeDescription": "SubsetLab project",
            "UTTypeConformsTo": ["public.data"],
            "UTTypeTagSpecification": {
                "public.filename-extension": ["subsetlab"],
                "public.mime-type": "application/x-subsetlab-project",
            },
        }
    ],
}
_ICON_FORMATS = {"win32": ("ico", 256), "darwin": ("icns", 1024)}


def write_icon(folder: Path, platform: str = sys.platform) -> Path | None:
    """The icon in the format that the platform's executables hold. Those of Linux hold none."""
    if platform not in _ICON_FORMATS:
        return None
    suffix, side = _ICON_FORMATS[platform]
    reader, path = QImageReader(str(ICON)), folder / f"icon.{suffix}"
    reader.setScaledSize(QSize(side, side))
    if not reader.read().save(str(path)):
        raise OSError(f"Qt could not write {path}.")
    return path


def windows_version(executable: str) -> object:
    """What Explorer shows under Properties."""
    from PyInstaller.utils.win32 import versioninfo  # type: ignore  # imports on Windows only

    fields = {
        "ProductName": NAME,
        "FileDescription": NAME if executable == NAME else f"{NAME} command line",
        "ProductVersion": __version__,
        "FileVersion": __version__,
        "OriginalFilename": f"{executable}.exe",
    }
    english_unicode = versioninfo.StringTable("040904B0", [versioninfo.StringStruct(*pair) for pair in fields.items()])
    return versioninfo.VSVersionInfo(
        ffi=versioninfo.FixedFileInfo(filevers=NUMERIC_VERSION, prodvers=NUMERIC_VERSION),
        kids=[
            versioninfo.StringFileInfo([english_unicode]),
            versioninfo.VarFileInfo([versioninfo.VarStruct("Translation", [0x0409, 0x04B0])]),
        ],
    )
