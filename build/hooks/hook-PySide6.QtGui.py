"""Replaces PyInstaller's hook, which takes every plugin, and with them GTK, Qt Quick and Qt's network library."""

from pathlib import Path

from PyInstaller.utils.hooks.qt import add_qt6_dependencies  # type: ignore

_PLUGINS = {
    "qxcb", "qwindows", "qcocoa", "qoffscreen",
    "qsvg", "qsvgicon", "qjpeg",
    "qxdgdesktopportal", "composeplatforminputcontextplugin", "ibusplatforminputcontextplugin",
}  # fmt: skip

hiddenimports, _found, datas = add_qt6_dependencies(__file__)
binaries = [
    (source, folder)
    for source, folder in _found
    if "plugins" not in Path(folder).parts or Path(source).stem.removeprefix("lib") in _PLUGINS
]
