"""Errors that are the program's fault: a dialog, a log, and nothing lost."""

import subprocess
import sys
import threading

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtGui import QGuiApplication

from subsetlab import InputError
from subsetlab_gui.app.error_log import ErrorLog
from subsetlab_gui.app.errors import ErrorDialog, ErrorReporter

pytestmark = pytest.mark.qt_no_exception_capture

WATCHED = """
import faulthandler, pathlib, sys
from subsetlab_gui.app.error_log import ErrorLog
def doomed():
    faulthandler._sigsegv()
with ErrorLog(pathlib.Path(sys.argv[1])).watching_for_crash():
    print(flush=True)
    if input() == "crash":
        doomed()
"""


def fail():
    raise KeyError("<b>broken</b>")


def dialogs(app):
    return [dialog for dialog in app.window.findChildren(ErrorDialog) if dialog.isVisible()]


def watched_process(folder):
    process = subprocess.Popen([sys.executable, "-c", WATCHED, folder], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    process.stdout.readline()
    return process


@pytest.fixture
def logs(tmp_path):
    return tmp_path / "logs"


@pytest.fixture
def reporter(app, logs, monkeypatch):
    for module in (sys, threading):
        monkeypatch.setattr(module, "excepthook", module.excepthook)  # so that it is put back
    made = ErrorReporter(app.window.banner, ErrorLog(logs))
    made.catch_uncaught()
    return made


ORIGINS = {
    "window": lambda app: QTimer.singleShot(0, fail),
    "worker": lambda app: app.window.workers.start(fail, print, app.session.failed.emit),
    "thread": lambda app: threading.Thread(target=fail).start(),
}


@pytest.mark.parametrize("origin", ORIGINS)
def test_an_unexpected_error_is_shown_and_logged_and_the_work_stays(app, reporter, logs, qtbot, csv_file, origin):
    app.open(csv_file)
    first = app.run()
    ORIGINS[origin](app)
    qtbot.waitUntil(lambda: len(dialogs(app)) == 1)
    (dialog,), (log,) = dialogs(app), logs.glob("*.log")
    dialog.copy_button.click()
    for text in (QGuiApplication.clipboard().text(), log.read_text("utf-8")):
        assert "SubsetLab " in text and "in fail" in text and "KeyError: '<b>broken</b>'" in text
    dialog.accept()
    second = app.run()
    assert app.session.runs.all == [first, second] and second.result is not None


def test_an_error_that_keeps_coming_opens_one_dialog(app, reporter, logs, qtbot):
    for expected in (1, 0):
        with qtbot.waitSignal(app.window.banner.unexpected):
            QTimer.singleShot(0, fail)
        assert len(dialogs(app)) == expected
        for dialog in dialogs(app):
            dialog.accept()
    assert next(logs.glob("*.log")).read_text("utf-8").count("Traceback") == 1


def test_bad_input_is_no_cause_for_a_dialog_or_a_log(app, reporter, logs):
    app.window.banner.report(InputError("No such column."))
    assert app.window.banner.message.text() == "No such column."
    assert not dialogs(app) and not logs.exists()


def test_a_log_folder_that_cannot_be_written_costs_only_the_log(logs):
    logs.write_text("a file in the folder's place")
    log = ErrorLog(logs)
    with log.watching_for_crash():
        entry = log.write("details")
    assert entry.path is None and entry.text.endswith("details") and log.take_crash() is None


def test_old_logs_make_room(logs):
    logs.mkdir()
    for day in range(1, 29):
        (logs / f"2020-02-{day:02}-120000-1.log").touch()
    newest = ErrorLog(logs).write("details").path
    kept = sorted(logs.iterdir())
    assert len(kept) == 20 and kept[0].name.startswith("2020-02-10") and newest in kept


def test_a_crash_is_reported_once_at_the_next_launch(app, reporter, logs):
    watched_process(logs).communicate(b"crash\n")
    reporter.report_last_crash()
    (dialog,), (log,) = dialogs(app), logs.iterdir()
    assert "in doomed" in dialog.details.toPlainText() and "in doomed" in log.read_text("utf-8")
    assert ErrorLog(logs).take_crash() is None


def test_another_open_window_is_not_taken_for_a_crash(logs):
    other = watched_process(logs)
    assert ErrorLog(logs).take_crash() is None and list(logs.glob("*.crash"))
    other.communicate(b"quit\n")
    assert other.returncode == 0 and not list(logs.iterdir())
