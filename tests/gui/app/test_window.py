"""From a table to exported files."""

import json
from xml.etree import ElementTree

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QImage
from PySide6.QtWidgets import QComboBox, QFileDialog, QMessageBox

from subsetlab.methods import METHODS
from subsetlab.runs.plan import make_plan
from subsetlab.runs.run import Run
from tables import DRIVERS, planted


@pytest.mark.lowest
def test_from_an_example_to_exported_files(app, tmp_path, monkeypatch):
    app.click(app.window.welcome.example_buttons["loans"])
    app.wait(app.algorithm.run_button.isEnabled)
    assert app.data.target.currentText() == "outcome"
    assert "'loan_id' (an ID)" in app.data.notices.text()
    assert not app.results.export_button.isEnabled()

    run = app.run()
    summary = app.results.summary
    assert summary.headline.text().startswith("4 of 13 columns predict outcome")
    assert set(summary.columns.names) == {"employment", "credit_score", "debt_to_income", "late_payments"}
    assert summary.held_out.figure.text() == f"{run.answer.held_out.scores['accuracy'].subset:.1%}"
    assert summary.held_out._detail.text().startswith("accuracy, 95% interval")
    assert run.answer.held_out == Run(run.dataset, make_plan()).execute().held_out
    assert "credit_score is " in app.show(app.results.rules).cards.toPlainText()
    assert app.show(app.results.validation).folds.table.model().rowCount() == 5

    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    assert app.results.export_button.isEnabled()
    app.export("Everything")
    assert json.loads((tmp_path / "run.json").read_text())["selected"] == list(run.answer.selected)
    assert "THEN outcome is defaulted" in (tmp_path / "rules.txt").read_text()
    assert QImage(str(tmp_path / "search.png")).width() > 1500
    assert {"report.pdf", "report.html", "results.xlsx", "rules.sql"} <= {path.name for path in tmp_path.iterdir()}
    assert (tmp_path / "report.html").read_text().count("data:image/png") == 5
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")

    (tmp_path / "rules.txt").write_text("my notes")
    monkeypatch.setattr(QMessageBox, "question", lambda *_: QMessageBox.StandardButton.No)
    app.export("Everything")
    assert (tmp_path / "rules.txt").read_text() == "my notes"


@pytest.mark.parametrize("figure", ["Search plots", "Membership curves"])
@pytest.mark.lowest
def test_plots_export_as_drawings(app, csv_file, tmp_path, monkeypatch, figure):
    app.open(csv_file)
    app.run()
    for kind in ("svg", "pdf"):
        answer = str(tmp_path / "plot"), f"{kind.upper()} (*.{kind})"
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, answer=answer: answer)
        app.export(figure)
    assert "height" in "".join(ElementTree.parse(tmp_path / "plot.svg").getroot().itertext())
    assert (tmp_path / "plot.pdf").read_bytes().startswith(b"%PDF")


def test_open_by_dialog_and_by_drop(app, csv_file, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(csv_file), ""))
    app.click(app.window.welcome.open_button)
    app.settle()
    assert app.data.isVisible()
    planted(50).to_csv(tmp_path / "dropped.tsv", sep="\t", index=False)
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(tmp_path / "dropped.tsv")])
    button, keys = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    app.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, button, keys))
    app.settle()
    assert (app.window.windowTitle(), app.session.data.table.row_count) == ("dropped.tsv – SubsetLab", 50)


def test_roles_chosen_in_the_column_list_bind_the_run(app, csv_file):
    app.open(csv_file)
    columns = app.data.columns
    cell = columns.visualRect(columns.model().index(0, 2)).center()
    app.qtbot.mouseClick(columns.viewport(), Qt.MouseButton.LeftButton, pos=cell)
    editor = columns.findChild(QComboBox)
    editor.setCurrentText("must keep")
    editor.activated.emit(editor.currentIndex())
    columns.selectRow(2)
    next(action for action in columns.actions() if action.text().endswith("ignore")).trigger()
    app.settle()
    selected = set(app.run().answer.selected)
    assert selected >= DRIVERS - {"height"} | {"noise_0"}
    assert "height" not in selected


def test_the_form_holds_every_declared_setting(app, csv_file):
    app.open(csv_file)
    app.click(app.algorithm.settings_toggle)
    for method in METHODS.values():
        app.algorithm.method.choose(method.id)
        assert app.algorithm.form.values() == make_plan(method.id).settings
        app.qtbot.keyClick(app.algorithm.preset, Qt.Key.Key_Down)
        quick = {"folds": 0, "max_evaluations": 100}
        assert app.run(**quick).plan == make_plan(method.id, next(iter(method.presets), None), quick)
        assert app.show(app.results.search).subset.text()
        assert app.error is None


def test_a_typed_number_replaces_the_automatic_one(app, csv_file):
    app.open(csv_file)
    app.algorithm.method.choose("memory-search")
    app.click(app.algorithm.settings_toggle)
    fields = app.algorithm.form.fields
    for key, text in {"max_features": "2", "size_penalty": "0.02"}.items():
        app.qtbot.keyClick(fields[key].widget, Qt.Key.Key_End)
        app.qtbot.keyClicks(fields[key].widget, text)
    assert fields["neighbours"].widget.isVisible()
    result = app.run(scorer="bayes").answer
    assert (len(result.selected), result.penalty) == (2, 0.02)
    assert not fields["neighbours"].widget.isVisible()


def test_the_slider_replays_the_search(app, csv_file):
    app.open(csv_file)
    app.algorithm.method.choose("memory-search")
    history, tab = app.run().history, app.show(app.results.search)
    tab.slider.setValue(7)
    assert tab.figure.accuracy.lines[0].getData()[1].tolist() == (100 * history.scores[:7]).tolist()
    assert tab.figure.heat_map.image.image.tolist() == history.weights[:7].tolist()
    assert tab.subset.text().endswith(", ".join(history.subset(6)))
    assert tab.figure.heat_map.describe(7, 2.5) == ["Iteration 7", f"height: {history.weights[6, 2]:.2f}"]
    app.click(tab.replay)
    app.wait(lambda: tab.slider.value() > 20)


def test_runs_are_listed_revisited_and_removed(app, csv_file):
    app.open(csv_file)
    first, _ = app.run(max_features=1), app.run(max_features=2)
    app.results.runs.setCurrentRow(1)
    assert app.results.summary.columns.names == list(first.answer.selected)
    app.results.remove_action.trigger()
    assert (app.results.runs.count(), len(app.results.summary.columns.names)) == (1, 2)


def test_markup_in_names_stays_text_and_every_tab_fits_a_small_screen(app, tmp_path):
    name = "<b>tall</b> & " + "very" * 40
    planted().rename(columns={"height": name}).replace("yes", "<i>yes").to_csv(tmp_path / "t.csv", index=False)
    app.open(tmp_path / "t.csv")
    app.run()
    for theme in ("Dark", "Light"):
        app.window.set_theme(theme)
        for tab in (app.results.summary, app.results.search, app.results.rules, app.results.validation):
            app.show(tab)
    assert name in app.results.rules.cards.toPlainText()
    assert "class is <i>yes" in app.results.rules.cards.toPlainText()
    app.show(app.results.rules)
    app.window.set_theme("Dark")
    app.run(max_features=2)
    figure = app.show(app.results.rules).terms.figure
    assert figure.ci.height() == pytest.approx(figure.height(), abs=2)
    assert app.window.size().toTuple() == (1280, 690)
