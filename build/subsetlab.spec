# The frozen application. Build it with: python launch.py package
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

root = Path(SPECPATH).parent
resources = root / "resources" / "subsetlab_resources"

analysis = Analysis(
    [str(root / "main.py")],
    pathex=[str(root / folder) for folder in ("engine", "gui", "resources")],
    datas=[(str(resources / part), f"subsetlab_resources/{part}") for part in ("examples", "themes")]
    + [(str(resources / "icon.svg"), "subsetlab_resources")]
    + collect_data_files("scipy.stats", includes=["_sobol_direction_numbers.npz"]),
    # Imported by name, so that the window can show first.
    hiddenimports=["subsetlab_gui.workspace", "subsetlab.data.dataset", "subsetlab.data.readers", *collect_submodules("subsetlab.cli")],
    excludes=["matplotlib", "PIL", "tkinter", "pytest", "hypothesis", "mypy", "niapy", "openpyxl", "rich", "pygments"],
    # The kernel cache is keyed on a hash of these sources.
    module_collection_mode={"subsetlab.kernels": "py"},
)
executable = EXE(PYZ(analysis.pure), analysis.scripts, exclude_binaries=True, name="SubsetLab", console=False)
COLLECT(executable, analysis.binaries, analysis.datas, name="SubsetLab")
