import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

from subsetlab import Dataset
from tables import planted

os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ["XDG_DATA_HOME"] = os.environ["XDG_CONFIG_HOME"] = tempfile.mkdtemp()  # keeps off the user's own work
settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


def pytest_addoption(parser):
    group = parser.getgroup("long runs of the window's tests; give --timeout=0 too")
    group.addoption("--monkey-steps", type=int, default=100, help="how many random actions the monkey test takes")
    group.addoption("--monkey-seed", type=int, default=0, help="the seed of those actions")
    group.addoption("--runs-in-a-row", type=int, default=3, help="how many default runs must succeed in one window")
    # Sixty rounds reach every combination of the test's three choices.
    group.addoption("--closing-rounds", type=int, default=60, help="how many windows must close without a leak")


@pytest.fixture(scope="session")
def shared():
    if not SHARED_DATA.is_dir():
        pytest.skip("needs the reference data in ../shared/data, which is not part of the repository")
    return SHARED_DATA


@pytest.fixture(scope="session")
def dataset():
    return Dataset(planted(), "class")


@pytest.fixture
def csv_file(tmp_path):
    path = tmp_path / "planted.csv"
    planted().to_csv(path, index=False)
    return path
