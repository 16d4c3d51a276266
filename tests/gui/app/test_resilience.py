"""Pause, Stop, errors and closing. benchmarks/window.py has the timings."""

import gc
import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtWidgets import QApplication, QFileDialog

from driver import Driver
from subsetlab.runs.run import State
from subsetlab.runs.search import Search
from subsetlab_gui.state import warm_up
from tables import planted


def start_endless(app):
    app.algorithm.method.choose("memory-search")
    return app.start(scorer="knn", iterations=20_000, remember=False)


def test_plots_stream_then_pause_and_stop_keep_the_best(app, csv_file):
    app.open(csv_file)
    run = start_endless(app)

    def drawn():
        return len(app.results.summary.figure.accuracy.lines[0].getData()[0])

    app.wait(lambda: drawn() > 0)
    first = drawn()
    app.wait(lambda: drawn() > first)
    assert not app.algorithm.run_button.isEnabled()
    app.wait(lambda: "left" in app.algorithm.status.text())
    app.click(app.algorithm.pause_button)
    steps = run.step_count
    app.qtbot.wait(200)
    assert run.step_count <= steps + 1
    assert (app.algorithm.pause_button.text(), app.algorithm.status.text()) == ("Resume", "Paused")
    app.click(app.algorithm.pause_button)
    app.wait(lambda: run.step_count > steps + 1)
    app.click(app.algorithm.stop_button)
    app.wait(app.algorithm.run_button.isEnabled)
    assert run.state is State.STOPPED
    assert app.results.export_button.isEnabled()
    assert "not a held-out score" in app.results.summary.explanation.text()


def test_the_window_works_and_stop_answers_while_the_compiler_is_busy(qtbot, csv_file, monkeypatch):
    compiled = threading.Event()
    monkeypatch.setattr(warm_up, "warm_up", lambda plan: compiled.wait())
    app = Driver(qtbot)
    try:
        app.window.open_file(csv_file)
        app.wait(app.algorithm.run_button.isEnabled)
        run = app.start()
        assert "Compiling" in app.algorithm.status.text()
        app.click(app.algorithm.stop_button)
        app.wait(app.algorithm.run_button.isEnabled)
        assert (run.state, run.result) == (State.STOPPED, None)
        second = app.start()
        compiled.set()
        app.settle()
        assert (run.state, second.state) == (State.STOPPED, State.FINISHED)
    finally:
        compiled.set()
        app.close()


def test_an_error_in_a_worker_is_a_message_and_the_window_goes_on(app, csv_file, monkeypatch):
    app.open(csv_file)
    with monkeypatch.context() as broken:
        broken.setattr(Search, "run", lambda *_: (_ for _ in ()).throw(RuntimeError("out of cheese")))
        assert app.run().state is State.FAILED
    assert "RuntimeError: out of cheese" in app.error
    assert app.run().answer.held_out.signal
    assert app.error is None


def test_a_bad_file_leaves_the_open_table(app, csv_file, tmp_path):
    app.open(csv_file)
    (tmp_path / "empty.csv").touch()
    app.open(tmp_path / "empty.csv")
    assert app.error == "empty.csv: the file is empty."
    assert app.run().dataset.table.name == csv_file.name


def test_an_unfit_target_is_explained_and_can_be_changed(app, tmp_path):
    planted().assign(**{"class": "same"}).to_csv(tmp_path / "t.csv", index=False)
    app.open(tmp_path / "t.csv")
    assert "only one class" in app.data.problem.text()
    assert not app.algorithm.run_button.isEnabled()
    app.data.target.textActivated.emit("colour")
    app.settle()
    assert not app.data.problem.isVisible()
    assert app.run().answer.rules.target == "colour"


def test_a_bad_setting_or_export_path_is_a_message(app, csv_file, monkeypatch):
    app.open(csv_file)
    app.algorithm.method.choose("memory-search")
    assert app.run(class_clusters="maybe=2") is None
    assert "no class 'maybe'" in app.error
    app.run(class_clusters="")
    for path, message in [(csv_file / "under.csv", "Cannot write"), (csv_file, "overwrite the table")]:
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, path=path: (str(path), ""))
        app.export("Reduced table")
        assert message in app.error


@pytest.mark.skipif(sys.platform != "linux", reason="counts threads in /proc")
def test_rounds_of_run_stop_and_close_leak_nothing(qtbot, csv_file, request):
    def census():
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        gc.collect()  # pyqtgraph's hidden menus sit in reference cycles until then
        return len(list(Path("/proc/self/task").iterdir())), len(QApplication.topLevelWidgets())

    baseline = None
    for number in range(request.config.getoption("--closing-rounds")):
        app = Driver(qtbot)
        app.window.open_file(csv_file)
        app.wait(app.algorithm.run_button.isEnabled)
        run = start_endless(app)
        if number % 4:
            app.wait(lambda run=run: run.step_count > 0)
        if number % 3 == 1:
            app.click(app.algorithm.pause_button)
        if number % 5:
            app.click(app.algorithm.stop_button)
        app.close()
        assert run.state in (State.STOPPED, State.WAITING)
        if number == 9:
            baseline = census()
    qtbot.waitUntil(lambda: all(now <= before for now, before in zip(census(), baseline, strict=True)))


def test_the_window_shows_before_the_engine_is_imported():
    code = (
        "import sys, subsetlab_gui.app.application; print({'numpy', 'pandas', 'numba', 'pyqtgraph'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], env=os.environ, text=True) == "set()\n"
