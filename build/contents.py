"""What the bundle holds beyond what PyInstaller finds, and what it leaves out."""

import sys
import sysconfig
from fnmatch import fnmatch
from pathlib import Path

from build.identity import ROOT

#: A file, and the folder of the bundle that it goes to.
Addition = tuple[str, str]
#: PyInstaller's record of a file: its place in the bundle, its source and its kind.
Entry = tuple[str, str, str]

PACKAGES = ("subsetlab", "subsetlab_gui", "subsetlab_resources")

# Libraries name these in code that SubsetLab never reaches.
UNUSED_MODULES = [
    "PySide6.QtNetwork", "PySide6.QtTest", "PySide6.QtUiTools", "PySide6.QtDBus",
    "curses", "readline", "sqlite3", "tkinter", "pydoc_data", "setuptools", "pkg_resources", "distutils",
    "numba.tests", "numba.pycc", "numba.np.ufunc.tbbpool", "numba.np.ufunc.omppool",
    "pandas.io.formats.style", "pandas.plotting._matplotlib",
    "scipy.cluster", "scipy.signal", "scipy.io._fast_matrix_market._fmm_core", "sklearn.cluster", "sklearn.manifold",
]  # fmt: skip
_UNUSED_FILES = (
    "PySide6/*translations/*", "*opengl32sw.dll", "*/py.typed",
    "pyqtgraph/examples/*", "pyqtgraph/icons/peegee/*",
    "sklearn/datasets/data/*", "sklearn/datasets/descr/*", "sklearn/datasets/images/*", "sklearn/*/tests/*",
    "sklearn/*.pyx", "sklearn/*.pxd", "sklearn/*.pxi", "sklearn/*.tp", "sklearn/*/meson.build", "sklearn/*/src/*",
    "pandas/io/formats/templates/*",
)  # fmt: skip

# PyInstaller leaves these to the system, since they must suit its graphics driver. Qt links to them, but the window
# draws without OpenGL and so loads no driver; with them, the archive needs nothing but the C library.
_DISPLAY_LIBRARIES = (
    "libEGL.so.1", "libGL.so.1", "libGLX.so.0", "libGLdispatch.so.0", "libxcb.so.1",
)  # fmt: skip
_FONTS = ("DejaVuSans.ttf", "DejaVuSans-Bold.ttf")


def used(entries: list[Entry]) -> list[Entry]:
    return [entry for entry in entries if not any(fnmatch(Path(entry[0]).as_posix(), p) for p in _UNUSED_FILES)]


def manual() -> list[Addition]:
    docs = ROOT / "docs"
    pages = [path for path in docs.rglob("*") if path.is_file() and path.name != "README.md"]
    return [(str(page), str("subsetlab_resources/manual" / page.parent.relative_to(docs))) for page in pages]


def display_libraries() -> list[Addition]:
    if sys.platform != "linux":
        return []
    folder = Path("/usr/lib", sysconfig.get_config_var("MULTIARCH"))
    return [(str(folder / name), ".") for name in _DISPLAY_LIBRARIES]


def fonts() -> list[Addition]:
    """A bare Linux system has none, and the window would have no text."""
    if sys.platform != "linux":
        return []
    return [(f"/usr/share/fonts/truetype/dejavu/{name}", "subsetlab_resources/fonts") for name in _FONTS]
