"""Opening, previewing and correcting a table in the window."""

import threading

import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QComboBox

from subsetlab.data.checks.resolution import NO_TARGET
from subsetlab.roles import Role
from subsetlab_gui.panels.dataset.column_model import BLANKS, TYPE
from subsetlab_gui.panels.dataset.target_form import NOTHING
from subsetlab_gui.state import opening, warm_up
from tables import planted


@pytest.fixture(autouse=True)
def _no_compiling(monkeypatch):
    monkeypatch.setattr(warm_up, "covering_plans", list)


def open_frame(app, folder, frame):
    frame.to_csv(folder / "t.csv", index=False)
    app.open(folder / "t.csv")


def follow(app, findings, words):
    findings.linkActivated.emit(str([change.label for change in findings.changes].index(words)))
    app.settle()


def pick(app, box, text):
    box.setCurrentIndex(box.findText(text))
    box.activated.emit(box.currentIndex())
    app.settle()


def test_one_click_undoes_each_finding(app, tmp_path):
    frame = pd.concat([planted(100)] * 2, ignore_index=True)
    frame = frame.assign(**{"<b>again": frame["height"], "refund": frame["weight"] * (frame["class"] == "yes")})
    frame.loc[0, "colour"] = frame["colour"][0].upper()
    open_frame(app, tmp_path, frame)
    notices = app.data.notices
    assert notices.changes[0].label == "Exclude it"
    assert "'&lt;b&gt;again' (a duplicate of 'height')" in notices.text()
    for words in ("Exclude it", "Use it", "Keep them apart", "Split them"):
        follow(app, notices, words)
    data = app.session.data.dataset
    assert (data.set_aside, data.sample.groups) == ({"refund": "excluded"}, None)
    assert data.X["colour"][0].isupper()


def test_a_measurement_is_a_number_until_it_is_cut_into_classes_and_those_are_named(app, csv_file):
    def type_in(field, text):
        field.selectAll()
        app.qtbot.keyClicks(field, f"{text}\r")
        app.settle()

    app.open(csv_file)
    form, data = app.data.target_form, app.session.data
    assert not form.task.isVisible()
    form.target.textActivated.emit("height")
    app.settle()
    assert (app.session.can_run, form.task.currentText(), form.cuts.isVisible()) == (True, "A number", False)
    assert form.outline.text().startswith(f"From {data.dataset.y.min():.0f} to {data.dataset.y.max():.0f}")
    assert (form.histogram.isVisible(), sum(form.histogram.counts)) == (True, len(data.dataset.y))
    pick(app, form.task, "3 classes, cut by value")
    type_in(form.class_names, "short, tall")
    assert "3 classes, but 2 names" in form.problem.text()
    type_in(form.cuts, "170,5")
    pick(app, form.task, "2 classes, cut by value")
    assert (data.dataset.classes, data.dataset.resolution.cuts) == (("short", "tall"), (170.5,))
    assert app.window.height() == 690
    type_in(form.cuts, "160; 180")
    assert data.dataset.classes == ("under 160", "160 to under 180", "180 or more")
    pick(app, form.task, "A number")
    assert (data.dataset.task, form.class_names.isVisible()) == ("number", False)
    app.data.target.textActivated.emit(NOTHING)
    app.settle()
    assert (app.session.data.dataset.target, app.data.target.currentText()) == (NO_TARGET, NOTHING)


def test_found_columns_change_at_once_and_a_role_can_be_cleared(app, csv_file):
    app.open(csv_file)
    table = app.data.column_table
    noise = [name for name in app.session.data.table.names if "noise" in name]
    app.qtbot.keyClicks(table.search, "NOISE")
    table.change_button.menu().aboutToShow.emit()
    assert table.list.selected_names() == noise
    actions = {action.text(): action for action in table.list.actions()}
    assert not actions["Role: group"].isEnabled()
    actions["Role: ignore"].trigger()
    app.settle()
    assert list(app.session.data.dataset.set_aside) == noise
    actions["Role: automatic"].trigger()
    app.session.data.set_role(["height"], Role.ORDER)
    app.session.data.set_role(["weight"], Role.ORDER)
    app.settle()
    assert app.session.data.dataset.set_aside == {"weight": "the order column"}


def test_a_type_is_changed_in_its_cell_and_shows_in_the_rows(app, tmp_path):
    open_frame(app, tmp_path, planted().assign(floor=[1, 2, 3, None] * 100))
    columns = app.data.columns
    columns.sortByColumn(BLANKS, Qt.SortOrder.DescendingOrder)
    assert [columns.model().index(0, index).data() for index in range(4)] == ["floor", "123", "input", "25%"]
    assert columns.model().shape(0).tolist() == [1, 1, 1]
    cell = columns.visualRect(columns.model().index(0, TYPE)).center()
    app.qtbot.mouseClick(columns.viewport(), Qt.MouseButton.LeftButton, pos=cell)
    pick(app, columns.findChild(QComboBox), "category")
    app.click(app.data.rows_button)
    rows, index = app.data.table_window.rows.model(), app.session.data.table.find("floor")
    assert rows.headerData(index, Qt.Orientation.Horizontal) == "floor\ncategory"
    assert [rows.index(row, index).data() for row in range(4)] == ["1", "2", "3", "blank"]

    columns.model().choose(["colour"], TYPE, "number")
    app.settle()
    assert "'colour' holds no numbers" in app.error
    assert app.session.can_run


def test_only_an_ambiguous_file_opens_the_preview(app, csv_file, tmp_path):
    app.open(csv_file)
    assert app.window.workspace.import_dialog is None
    (tmp_path / "t.csv").write_text("price;class\n" + "".join(f"{row + 1}.250;{'ab'[row % 2]}\n" for row in range(20)))
    app.open(tmp_path / "t.csv")
    dialog = app.window.workspace.import_dialog
    assert dialog.choices["decimal"].currentText() == "comma (guessed)"
    assert (dialog.rows.model().index(0, 0).data(), dialog.choices["sheet"].isVisible()) == ("1250", False)
    pick(app, dialog.choices["decimal"], "point")
    assert dialog.rows.model().index(0, 0).data() == "1.25"
    app.click(dialog.open_button)
    app.settle()
    assert (app.session.data.table.values[0, 0], app.window.workspace.import_dialog) == (1.25, dialog)


def test_a_refused_file_can_be_mended_in_the_preview(app, tmp_path):
    planted().to_csv(tmp_path / "t.txt", sep=":", index=False)
    app.open(tmp_path / "t.txt")
    assert "only one column" in app.error
    app.click(app.window.options_button)
    app.settle()
    dialog = app.window.workspace.import_dialog
    assert not dialog.open_button.isEnabled()
    assert "colour:shop" in dialog.text.toPlainText()
    pick(app, dialog.choices["separator"], "colon")
    app.click(dialog.open_button)
    app.settle()
    assert (app.session.data.table.row_count, app.session.data.target, app.error) == (400, "class", None)


def test_cells_can_be_pasted(app):
    QGuiApplication.clipboard().setText(" ")
    app.click(app.window.welcome.paste_button)
    assert "clipboard holds no table" in app.error
    QGuiApplication.clipboard().setText(planted().to_csv(sep="\t", decimal=",", index=False))
    app.click(app.window.welcome.paste_button)
    app.settle()
    assert app.session.data.dataset.X["height"].tolist() == planted()["height"].tolist()


def test_opening_shows_progress_and_cancel_leaves_the_open_table(app, csv_file, monkeypatch):
    app.open(csv_file)
    table, ended = app.session.data.table, threading.Event()

    def endless(*_, progress, max_rows):
        while not ended.wait(0.01):
            progress(0.5)

    monkeypatch.setattr(opening, "open_table", endless)
    try:
        app.window.open_file(csv_file)
        bar = app.window.workspace.opening_bar
        app.wait(lambda: bar.isVisible() and bar.progress.value() > 40)
        assert not app.session.can_run
        app.click(bar.cancel_button)
        app.settle()
    finally:
        ended.set()
    assert (app.session.data.table, app.session.can_run, bar.isVisible(), app.error) == (table, True, False, None)
