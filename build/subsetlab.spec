# The frozen application, on every platform. Build it with: python launch.py package
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

from build import contents, identity, licences
from build.identity import COMMAND, NAME, ROOT

work = Path(workpath)
icon = identity.write_icon(work)

analysis = Analysis(
    [str(ROOT / "main.py")],
    pathex=[str(ROOT / folder) for folder in ("engine", "gui", "resources")],
    hookspath=[str(ROOT / "build" / "hooks")],
    # Wholesale, since many are imported by name so that the window can show first.
    hiddenimports=[name for package in contents.PACKAGES for name in collect_submodules(package, on_error="raise")]
    + collect_submodules("chardet")
    + ["PySide6.QtOpenGL", "PySide6.QtOpenGLWidgets"],  # pyqtgraph imports these by name, though it draws without them
    datas=[item for package in (*contents.PACKAGES, "chardet") for item in collect_data_files(package)]
    + collect_data_files("scipy.stats", includes=["_sobol_direction_numbers.npz"])
    + contents.manual()
    + contents.fonts(),
    binaries=contents.display_libraries(),
    excludes=contents.UNUSED_MODULES,
    # The kernel cache and the store of finished comparisons are keyed on these sources, and error reports quote them.
    module_collection_mode=dict.fromkeys(contents.PACKAGES, "pyz+py"),
)
binaries, datas = contents.used(analysis.binaries), contents.used(analysis.datas)
notices = licences.write(work, [source for _, source, _ in (*analysis.pure, *binaries, *datas) if source])
datas.append((notices.name, str(notices), "DATA"))

code = PYZ(analysis.pure)
executables = [
    EXE(
        code,
        analysis.scripts,
        [("X utf8", None, "OPTION")],  # or a bare "C" locale could not spell a path with other letters
        exclude_binaries=True,
        name=name,
        console=name == COMMAND,
        icon=icon and str(icon),
        version=identity.windows_version(name) if sys.platform == "win32" else None,
        upx=False,
    )
    for name in (NAME, COMMAND)
]
folder = COLLECT(*executables, binaries, datas, name=NAME, upx=False)
if sys.platform == "darwin":
    BUNDLE(folder, name=f"{NAME}.app", icon=str(icon), bundle_identifier=identity.IDENTIFIER, info_plist=identity.INFO_PLIST)
