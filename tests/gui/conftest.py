import gc
import threading

import pytest
from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtWidgets import QMessageBox

from driver import Driver
from subsetlab_gui.app.application import configure
from subsetlab_gui.state import warm_up


@pytest.fixture(scope="session", autouse=True)
def _configured(qapp):
    configure(qapp)
    yield
    gc.collect()
    gc.enable()


@pytest.fixture(scope="session", autouse=True)
def _warming_up_once():
    """Kernels stay loaded, so the windows after the first need not spend seconds on the same plans."""
    warmed, run = [], warm_up.warm_up

    def unless_warmed(plan):
        if (key := (plan.method.id, plan.settings)) not in warmed:
            run(plan)
            warmed.append(key)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(warm_up, "warm_up", unless_warmed)
        yield


@pytest.fixture(autouse=True)
def _fresh_home(tmp_path_factory, monkeypatch):
    for variable in ("XDG_DATA_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(variable, str(tmp_path_factory.mktemp("home")))


@pytest.fixture(autouse=True)
def _no_waiting_for_an_answer(monkeypatch):
    monkeypatch.setattr(QMessageBox, "question", lambda *_: QMessageBox.StandardButton.Discard)


@pytest.fixture
def app(qtbot):
    driver = Driver(qtbot)
    yield driver
    driver.close()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("subsetlab")]
