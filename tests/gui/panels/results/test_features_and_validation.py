"""The Features and Validation tabs, and the choice of test rows."""

import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog

from subsetlab.data.checks.resolution import NO_TARGET
from subsetlab_gui.panels.algorithm.held_out_choice import FILE, FOLDS, LATER
from tables import DRIVERS, planted


@pytest.fixture
def features(app, csv_file):
    app.open(csv_file)
    app.run()
    return app.show(app.results.features)


def cells(model, row):
    return [model.data(model.index(row, column)) for column in range(model.columnCount())]


def test_each_column_shows_its_evidence(app, features):
    assert set(features.model.names[:3]) == features.model.ticks == DRIVERS
    assert cells(features.model, 0)[1] == "5 of 5"
    assert " ± " in cells(features.model, 0)[2]
    assert features.caption.text().startswith("Stability")
    features.table.selectRow(features.model.names.index("colour"))
    assert features.figure.column.describe(2, 0)[0] == "colour: red"
    validation = app.show(app.results.validation)
    views = validation.models, validation.classes, validation.folds
    assert [view.table.model().rowCount() for view in views] == [8, 2, 5]
    assert "model.json holds" in validation.model.text()
    assert validation.figure.confusion.describe(0, 1)[0] == "Truly yes, predicted no"


def test_a_tick_or_a_click_on_the_curve_adopts_a_subset(app, features):
    run, row = app.results.current, features.model.names.index("colour")
    features.table.selectRow(row)
    app.qtbot.keyClick(features.table, Qt.Key.Key_Space)
    app.settle()
    assert set(run.answer.selected) == {"height", "weight"} >= set(run.rules.columns)
    assert "picked by hand" in app.results.runs.currentItem().text()
    assert app.show(app.results.summary).held_out.figure.text() == "–"

    figure = app.show(features).figure
    point = figure.mapFromScene(figure.sizes.vb.mapViewToScene(QPointF(1, figure.sizes.viewRect().center().y())))
    app.qtbot.mouseClick(figure.viewport(), Qt.MouseButton.LeftButton, pos=point)
    app.settle()
    assert run.answer.selected == run.found.evidence.ranking[:1]
    app.click(features.back)
    app.settle()
    assert (set(run.answer.selected), run.answer.held_out.signal) == (DRIVERS, True)


def test_runs_are_overlaid_with_the_columns_that_they_share(app, features):
    app.run(max_features=1)
    features.overlay_menu.aboutToShow.emit()
    features.overlay_menu.actions()[0].trigger()
    assert f"Both runs chose '{app.results.current.answer.selected[0]}'." in features.caption.text()
    assert [cells(features.model, row)[-1] for row in range(4)] == ["●", "●", "●", None]


def test_later_rows_and_a_second_file_can_give_the_score(app, tmp_path, monkeypatch):
    planted().assign(sold=[f"2024-{1 + row % 12:02}-05" for row in range(400)]).to_csv(
        tmp_path / "old.csv", index=False
    )
    planted(90, seed=1).to_csv(tmp_path / "new.csv", index=False)
    monkeypatch.setattr(QInputDialog, "getItem", lambda parent, title, text, names, *_: (names[0], True))
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(tmp_path / "new.csv"), ""))
    app.open(tmp_path / "old.csv")
    seen = []
    for choice in (LATER, FILE, FOLDS):
        app.algorithm.held_out.activated.emit(choice)
        app.settle()
        seen.append((app.algorithm.held_out.currentText(), app.run(evidence=False).answer.held_out.rows_from))
    assert seen == [("Later rows, by sold", "later rows"), ("new.csv", "test file"), ("Held-out folds", "folds")]


def test_with_no_target_the_ant_colony_takes_over(app, csv_file):
    app.open(csv_file)
    app.session.data.set_target(NO_TARGET)
    app.settle()
    assert app.run().plan.method.id == "ant-colony"
    for tab in (app.results.search, app.results.features, app.results.rules, app.results.validation):
        app.show(tab)
    assert "of the table's variation" in app.show(app.results.summary).headline.text()
    app.session.data.set_target("class")
    app.settle()
    assert (app.algorithm.method.currentData(), app.error) == ("auto", None)
