import gc
import threading

import pytest
from PySide6.QtCore import QCoreApplication, QEvent

from driver import Driver
from subsetlab_gui.application import configure


@pytest.fixture(scope="session", autouse=True)
def _configured(qapp):
    configure(qapp)
    yield
    gc.collect()
    gc.enable()


@pytest.fixture(autouse=True)
def _fresh_home(tmp_path_factory, monkeypatch):
    for variable in ("XDG_DATA_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(variable, str(tmp_path_factory.mktemp("home")))


@pytest.fixture
def app(qtbot):
    driver = Driver(qtbot)
    yield driver
    driver.close()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("subsetlab")]
