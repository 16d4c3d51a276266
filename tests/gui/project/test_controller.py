"""Projects, autosave, what the window remembers, and the manual."""

import os
import subprocess
import sys

import pytest
from PySide6.QtCore import QTimer, QUrl
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

from driver import Driver
from subsetlab.reporting.experiment import exports as report
from subsetlab.reporting.run.exports import DRAWN_NAMES
from subsetlab.reporting.run.records import result_record
from subsetlab.roles import Role
from subsetlab.runs.run import Run
from subsetlab.storage.project.archive import open_project
from subsetlab_gui.app.manual import PAGES
from subsetlab_gui.compare.exporting import PLOTS
from subsetlab_gui.export.pictures import PICTURES
from subsetlab_gui.widgets import theme
from subsetlab_resources import MANUAL

BUTTONS = QMessageBox.StandardButton


@pytest.fixture
def another(qtbot):
    """Launches further windows."""
    drivers = []
    yield lambda: (drivers.append(Driver(qtbot)), drivers[-1])[1]
    for driver in drivers:
        driver.close()


@pytest.fixture
def worked(app, csv_file):
    app.open(csv_file)
    app.session.data.set_role(["shop"], Role.KEEP)
    app.settle()
    app.algorithm.method.choose("mrmr")
    app.run(seed=3)
    return app


def answer(monkeypatch, button):
    asked = []
    monkeypatch.setattr(QMessageBox, "question", lambda *given: (asked.append(given[1]), button)[1])
    return asked


def save_to(monkeypatch, path):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))


def test_reopening_the_open_project_shows_what_was_saved_on_leaving(worked, tmp_path, monkeypatch):
    project, path = worked.window.workspace.project, tmp_path / "work.subsetlab"
    save_to(monkeypatch, path)
    project.save()
    worked.wait(lambda: not project.unsaved)
    earlier = worked.run(seed=4)
    answer(monkeypatch, BUTTONS.Save)
    project.open(path)
    worked.wait(lambda: earlier not in worked.session.runs.all)
    assert [run.plan.settings["seed"] for run in worked.session.runs.all] == [3, 4]


def test_a_saved_project_opens_without_its_file_and_runs_again(worked, another, csv_file, tmp_path, monkeypatch):
    record, project = result_record(worked.results.current), worked.window.workspace.project
    assert worked.window.windowTitle() == "planted.csv • – SubsetLab"
    save_to(monkeypatch, tmp_path / "work")
    worked.window.menus.save.trigger()
    worked.settle()
    assert (worked.window.windowTitle(), project.autosave.path.exists()) == ("work.subsetlab – SubsetLab", False)
    csv_file.unlink()

    later = another()
    assert [link.text() for link in later.window.welcome.recent_buttons] == ["work.subsetlab", "planted.csv"]
    later.click(later.window.welcome.recent_buttons[0])
    later.settle()
    assert (later.session.data.roles, later.session.plan.build()) == ({"shop": Role.KEEP}, worked.session.plan.build())
    for tab in later.results.tab_actions:
        tab.trigger()
        later.window.grab()
    assert (result_record(later.results.current), later.window.workspace.project.unsaved) == (record, False)
    later.results.again_action.trigger()
    later.settle()
    assert (later.results.runs.count(), result_record(later.results.current), later.error) == (2, record, None)


def test_an_edited_setting_marks_the_project_unsaved_and_is_autosaved(worked, tmp_path, monkeypatch):
    save_to(monkeypatch, tmp_path / "work.subsetlab")
    save(worked)
    worked.algorithm.form.fields["seed"].write(9)
    assert worked.window.windowTitle() == "work.subsetlab • – SubsetLab"
    autosave = worked.window.workspace.project.autosave.path
    worked.wait(autosave.exists)
    assert open_project(autosave).plan.settings["seed"] == 9


def test_closing_asks_and_waits_for_a_safe_save(worked, tmp_path, monkeypatch):
    asked = answer(monkeypatch, BUTTONS.Cancel)
    assert not worked.window.close()
    answer(monkeypatch, BUTTONS.Save)
    save_to(monkeypatch, tmp_path / "nowhere" / "work.subsetlab")
    worked.window.close()
    worked.settle()
    assert (len(asked), worked.window.isVisible(), "Cannot write" in worked.error) == (1, True, True)
    save_to(monkeypatch, tmp_path / "work.subsetlab")
    worked.window.close()
    worked.wait(worked.window.isHidden)
    assert (tmp_path / "work.subsetlab").exists()


def test_another_table_never_takes_the_place_of_saved_or_unsaved_choices(app, csv_file, tmp_path, monkeypatch):
    project, other = app.window.workspace.project, tmp_path / "other.csv"
    other.write_bytes(csv_file.read_bytes())
    app.open(csv_file)
    app.session.data.set_role(["shop"], Role.IGNORE)
    app.settle()
    answer(monkeypatch, BUTTONS.Cancel)
    app.open(other)
    assert app.session.data.table.name == "planted.csv"
    answer(monkeypatch, BUTTONS.Save)
    save_to(monkeypatch, tmp_path / "roles.subsetlab")
    app.open(other)
    assert (app.session.data.table.name, project.path, project.unsaved) == ("other.csv", None, False)
    assert open_project(tmp_path / "roles.subsetlab").recipe.roles == {"shop": Role.IGNORE}


def test_quitting_during_a_run_offers_to_keep_what_it_has_found(app, csv_file, tmp_path, monkeypatch):
    app.open(csv_file)
    monkeypatch.setattr(Run, "_add", lambda run, **_: run.token.pause())
    run = app.start()
    app.wait(lambda: run.token.paused)
    answer(monkeypatch, BUTTONS.Save)
    save_to(monkeypatch, tmp_path / "half.subsetlab")
    app.window.close()
    app.wait(app.window.isHidden)
    assert open_project(tmp_path / "half.subsetlab").runs[0].answer.selected == run.answer.selected


def test_a_damaged_project_costs_nothing(worked, tmp_path, monkeypatch):
    asked = answer(monkeypatch, BUTTONS.Discard)
    (tmp_path / "cut.subsetlab").write_bytes(b"PK\x03\x04")
    worked.open(tmp_path / "cut.subsetlab")
    assert ("damaged" in worked.error, asked, len(worked.session.runs.all)) == (True, [], 1)


def save(app, choice=None):
    """Presses Save, and this button of the question that follows. Gives the questions that were asked."""
    asked, timer = [], QTimer(interval=10)

    def press():
        if isinstance(box := QApplication.activeModalWidget(), QMessageBox):
            asked.append(box.text())
            next(each for each in box.buttons() if each.text().replace("&", "") == (choice or "Cancel")).click()

    timer.timeout.connect(press)
    timer.start()
    app.window.save()
    app.settle()
    timer.stop()
    return asked


def seeds(runs):
    return [run.plan.settings["seed"] for run in runs]


@pytest.fixture
def shared(worked, another, tmp_path, monkeypatch):
    """Two windows on one project. Each has made a run of its own, and the first has saved."""
    path = tmp_path / "work.subsetlab"
    save_to(monkeypatch, path)
    save(worked)
    second = another()
    second.open(path)
    worked.run(seed=4)
    second.run(seed=5)
    assert save(worked) == []
    return worked, second, path


@pytest.mark.parametrize(
    ("choice", "kept"), [("Keep both", [3, 4, 5]), ("Replace", [3, 5]), ("Save as…", [3, 4]), ("Cancel", [3, 4])]
)
def test_saving_over_another_windows_save_asks(shared, choice, kept, monkeypatch):
    _, second, path = shared
    save_to(monkeypatch, path.with_stem("copy"))
    assert (len(save(second, choice)), seeds(open_project(path).runs)) == (1, kept)
    assert (second.window.workspace.project.unsaved, seeds([second.results.current])) == (choice == "Cancel", [5])
    assert path.with_stem("copy").exists() == (choice == "Save as…")


def test_keeping_both_neither_doubles_runs_nor_brings_back_removed_ones(shared):
    first, second, path = shared
    save(second, "Keep both")
    first.session.runs.remove(first.session.runs.all[0])
    save(first, "Keep both")
    assert seeds(open_project(path).runs) == seeds(first.session.runs.all) == [4, 5]
    first.window.save()
    assert (save(first), first.error) == ([], None)


def test_a_recovered_project_keeps_its_name_and_notices_later_saves(shared, another):
    _, second, path = shared
    autosave = second.window.workspace.project.autosave
    second.wait(lambda: autosave.path.exists() and second.window.workers.idle)
    autosave.release()  # as a crash does
    app = another()
    app.click(app.window.recovery_bar.recover_button)
    app.settle()
    assert app.window.windowTitle() == "work.subsetlab • – SubsetLab"
    assert (len(save(app, "Keep both")), seeds(open_project(path).runs)) == (1, [3, 4, 5])


def test_exporting_everything_names_edited_files_and_leaves_one_runs_files(worked, tmp_path, monkeypatch):
    out, asked = tmp_path / "out", []
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(out))
    worked.export("Everything")
    (out / "rules.py").write_text("mine")
    worked.run(folds=0)
    for button in (BUTTONS.No, BUTTONS.Yes):
        assert ((out / "rules.py").read_text(), (out / "classes.png").exists()) == ("mine", True)
        monkeypatch.setattr(QMessageBox, "question", lambda *given, button=button: (asked.append(given[2]), button)[1])
        worked.export("Everything")
    assert asked[0].startswith("Your own work may be lost: rules.py may")
    assert ((out / "rules.py").read_text() != "mine", (out / "classes.png").exists()) == (True, False)


def test_export_folders_know_every_picture():
    assert {f"{name}.png" for name in PICTURES} <= set(DRAWN_NAMES)
    assert {f"{name}.png" for name in PLOTS} == set(report.DRAWN_NAMES)


DIE_DURING_A_RUN = """
import os, sys, pathlib
from PySide6.QtWidgets import QApplication
from subsetlab_gui.app.application import configure
from subsetlab_gui.app.window import MainWindow
application = QApplication([])
configure(application)
window = MainWindow()
def wait(condition):
    while not condition():
        application.processEvents()
window.open_file(pathlib.Path(sys.argv[1]))
wait(lambda: window.workspace and window.workspace.session.can_run)
algorithm = window.workspace.algorithm_panel
algorithm.run_button.click()
wait(window.workspace.project.autosave.path.exists)
algorithm.method.choose("genetic")
algorithm.form.fill(algorithm.form.values() | {"iterations": 20000})
algorithm.run_button.click()
os._exit(9)
"""


def test_finished_runs_are_recovered_after_a_crash(another, csv_file):
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    assert (
        subprocess.run([sys.executable, "-c", DIE_DURING_A_RUN, csv_file], env=environment, check=False).returncode == 9
    )
    app = another()
    assert another().window.recovery_bar.isHidden()
    app.click(app.window.recovery_bar.recover_button)
    app.settle()
    project = app.window.workspace.project
    assert (app.results.current.answer.held_out.signal, project.unsaved, app.window.recovery_bar.isHidden()) == (
        True,
    ) * 3
    assert list(project.autosave.path.parent.glob("*.subsetlab")) == [project.autosave.path]
    assert another().window.recovery_bar.isHidden()


def test_the_theme_and_the_panels_are_remembered(another, csv_file):
    first = another()
    first.open(csv_file)
    first.window.set_theme("Dark")
    first.window.workspace.setSizes([440, 810])
    sizes = first.window.workspace.sizes()
    first.window.close()
    theme.apply("Light")
    second = another()
    second.open(csv_file)
    assert (theme.colours(), second.window.workspace.sizes()) == (theme.DARK, sizes)
    second.window.set_theme("System")


def test_a_run_is_copied_as_a_command(worked, csv_file):
    worked.export("Copy as command")
    assert QGuiApplication.clipboard().text().endswith("--target=class --keep=shop --method=mrmr --set seed=3")


def test_the_manual_holds_every_page_and_follows_links(app):
    assert sorted(PAGES) == sorted(page.stem for page in MANUAL.glob("*.md"))
    app.window.show_manual("tour")
    manual = app.window.manual
    manual.page.anchorClicked.emit(QUrl("reading-the-results.md#picking-a-subset-by-hand"))
    assert manual.page.toPlainText().startswith("Reading the results")
    assert manual.page.verticalScrollBar().value() > 0
    manual.search.setText("nogueira")
    assert (manual.page.textCursor().selectedText(), manual.contents.isRowHidden(0)) == ("Nogueira", True)
