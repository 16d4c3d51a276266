import threading

from driver import Driver
from subsetlab.methods import DEFAULT_METHOD, METHODS
from subsetlab.runs.run import Run
from subsetlab_gui.state import warm_up


def test_other_methods_are_prepared_only_after_a_run_that_came_first(qtbot, csv_file, monkeypatch):
    compiled, released, warmed = threading.Event(), threading.Event(), []
    monkeypatch.setattr(warm_up, "warm_up", lambda plan: compiled.wait() and warmed.append(plan.method.id))
    monkeypatch.setattr(Run, "execute", lambda run, execute=Run.execute: released.wait() and execute(run))
    app = Driver(qtbot)
    try:
        app.window.open_file(csv_file)
        app.wait(app.algorithm.run_button.isEnabled)
        app.start()
        compiled.set()
        app.wait(lambda: len(warmed) >= 3)
        qtbot.wait(100)
        assert set(warmed) == {DEFAULT_METHOD}
        released.set()
        app.settle()
        assert set(warmed) == set(METHODS)
    finally:
        compiled.set()
        released.set()
        app.close()
