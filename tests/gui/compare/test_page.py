"""The Compare tab, used as a person would."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog

from experimenting import read_rows, write_experiment
from subsetlab import InputError
from subsetlab.experiments.design import MethodSpec
from subsetlab.experiments.file import load_experiment
from subsetlab.roles import Role
from subsetlab.runs.plan import parameters_of
from subsetlab_gui.compare.page import ComparePage
from subsetlab_gui.compare.ranks import cliques
from subsetlab_gui.compare.sweep_dialog import SweepDialog, typed_values
from subsetlab_gui.compare.views import View
from subsetlab_gui.state import experiment
from subsetlab_gui.state.session import Session
from tables import planted


@pytest.fixture
def page(app, tmp_path, monkeypatch):
    monkeypatch.setattr(experiment, "store_folder", lambda: tmp_path / "store")
    app.click(app.window.welcome.compare_button)
    return app.results.compare_page


def run(app, page):
    app.click(page.run_button)
    app.wait(lambda: page.controller.active is None)


def choose(menu, text):
    next(action for action in menu.actions() if action.text().startswith(text)).trigger()


def item_called(ticks, text):
    return next(item for item in ticks.entries() if item.text(0) == text)


def click_entry(app, page, row, column):
    table = page.views.grid.table
    where = table.visualRect(table.model().index(row, column)).center()
    app.qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=where)


def test_an_experiment_from_clicks_to_files(app, page, tmp_path, monkeypatch):
    write_experiment(tmp_path)
    setup, out = page.setup, tmp_path / "out"
    setup.data.add([tmp_path])
    setup.methods.list.tick_all(False)
    item_called(setup.methods.list, "All columns").tick(True)
    setup.methods.list.setCurrentItem(item_called(setup.methods.list, "Fisher score"))
    app.click(setup.methods.edit_button)
    dialog = setup.findChild(SweepDialog)
    app.qtbot.keyClicks(dialog.fields["size"], "1,3")
    assert not dialog.ok.isEnabled()
    dialog.fields["size"].setText("1, 3")
    app.click(dialog.ok)
    for model in ("forest", "bayes"):
        setup.form.models.ticks[model].trigger()
    setup.form.numbers["repeats"].setValue(2)
    app.wait(lambda: setup.outline.text().startswith("2 data sets × 3 methods × 2 repeats = 12 runs."))

    run(app, page)
    sheet = page.views.grid.table.sheets.sheet
    assert sheet.headings == ["Data set", "Fisher score (size=1)", "Fisher score (size=3)", "All columns"]
    assert sheet.rows[0][1].number < sheet.rows[0][2].number
    assert "Naive Bayes accuracy, held out" in page.views.measure.currentText()
    assert page.views.conclusion.text().startswith("Too few data sets to tell")
    for theme in ("Dark", "Light"):
        app.window.set_theme(theme)
        for view in View:
            page.show_view(view)
            page.grab()
            assert not page.views.empty.isVisible()

    out.mkdir()
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(out))
    choose(page.export_menu, "Everything")
    for name, start in (("ranks.svg", b"<?xml"), ("ranks.pdf", b"%PDF")):
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, name=name: (str(out / name), ""))
        choose(page.export_menu, "Critical-difference")
        app.wait((out / name).exists)
        assert (out / name).read_bytes().startswith(start)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "saved"), ""))
    choose(page.experiment_menu, "Save")
    app.wait(lambda: (tmp_path / "saved.toml").exists() and len(list(out.glob("*.png"))) == 4)
    assert len(read_rows(out / "results.csv")) == 12
    assert load_experiment(tmp_path / "saved.toml") == setup.experiment()

    page.open_file(write_experiment(tmp_path, repeats=9))
    page.open_file(out / "results.json")
    app.wait(lambda: setup.experiment().repeats == 2)
    assert app.error is None


def test_a_cell_opens_its_run_and_a_failed_one_gives_its_reason(app, page, tmp_path):
    planted(60, noise=40).to_csv(tmp_path / "b.csv", index=False)
    page.open_file(write_experiment(tmp_path, methods=["exhaustive", "fisher"], seed=4, judges=["forest"]))
    run(app, page)
    grid = page.views.grid
    click_entry(app, page, 1, 1)
    assert "failed: Exhaustive search takes at most" in grid.detail.text()
    assert page.status.text().endswith("2 failed")

    click_entry(app, page, 0, 2)
    where = grid.runs.visualItemRect(grid.runs.item(1)).center()
    app.qtbot.mouseClick(grid.runs.viewport(), Qt.MouseButton.LeftButton, pos=where)
    app.wait(lambda: app.results.current is not None and app.session.runs.active is None)
    assert app.results.summary.isVisible()
    assert app.session.data.table.name == "a.csv"
    assert app.results.current.plan.settings["seed"] == 5
    sizes = [len(subset) for subset in app.results.current.result.held_out.subsets]
    assert f"{sum(sizes) / len(sizes):.1f} columns" in grid.runs.item(1).text()


def test_it_fills_in_pauses_stops_and_goes_on_in_a_later_window(app, page, tmp_path):
    page.open_file(write_experiment(tmp_path, repeats=1000, methods=["random"]))
    app.click(page.run_button)
    app.wait(lambda: "left" in page.status.text() and page.controller.report.results.ended > 0)
    assert page.views.grid.table.sheets.sheet.rows[0][1].number > 50
    assert "comes when every run has ended" in page.views.conclusion.text()
    app.click(page.pause_button)
    assert (page.pause_button.text(), page.status.text()[:6]) == ("Resume", "Paused")
    app.click(page.stop_button)
    app.wait(page.run_button.isEnabled)
    finished = len(page.controller.report.results.outcomes)

    later = ComparePage(Session(app.session, app.window.workers))
    app.qtbot.addWidget(later)
    later.controller.restore()
    app.wait(lambda: later.controller.report is not None)
    assert (len(later.controller.report.results.outcomes), later.setup.experiment().repeats) == (finished, 1000)

    app.click(page.run_button)
    again = page.controller.active
    app.wait(lambda: again.results is not None)
    app.window.close()
    assert (again.reused, again.token.stopped) == (finished, True)


def test_the_open_table_joins_with_its_roles_and_shared_settings_reach_every_method(app, page, csv_file):
    app.open(csv_file)
    app.session.data.set_role(["height"], Role.KEEP)
    app.settle()
    app.window.show_compare()
    page.setup.data.add_open_table.trigger()
    app.wait(lambda: len(page.setup.data.list.ticked_specs()) == 1)
    page.setup.methods.fill([MethodSpec("fisher"), MethodSpec("mrmr")])
    app.click(page.setup.shared_button)
    dialog = page.setup.findChild(SweepDialog)
    dialog.fields["size"].setText("1")
    app.click(dialog.ok)
    run(app, page)
    outcomes = page.controller.report.results.outcomes.values()
    assert {name for outcome in outcomes for search in outcome.searches for name in search.columns} == {"height"}


def test_mistakes_are_named_and_change_nothing(app, page, tmp_path, monkeypatch):
    page.open_file(write_experiment(tmp_path, datasets=[{"path": "a.csv", "target": "nobody"}], protocol="training"))
    assert page.setup.form.warning.isVisible()
    before = page.setup.experiment()
    page.open_file(write_experiment(tmp_path, methods=["fischer"]))
    assert "Did you mean 'fisher'?" in app.error
    assert page.setup.experiment() == before
    run(app, page)
    assert "no column 'nobody'" in app.error

    monkeypatch.setattr(QInputDialog, "getItem", lambda *asked: (asked[3][-1], True))
    page.setup.data.list.setCurrentItem(item_called(page.setup.data.list, "a"))
    page.setup.data.choose_target()
    app.wait(lambda: page.setup.data.list.ticked_specs()[0].target == "class")
    run(app, page)
    assert app.error is None
    assert "optimistic" in page.views.warning.text()


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("", []),
        ("0.1,0.2", [0.1, 0.2]),
        (" 0, 1; auto", [0, 1, "auto"]),
        ("0,1,0", [0, 1]),
        ("0,5", None),
        ("0, 0,5", None),
    ],
)
def test_typed_lists(text, values):
    penalty = parameters_of("fisher")["size_penalty"]
    if values is None:
        with pytest.raises(InputError, match="one number or several"):
            typed_values(penalty, text)
    else:
        assert typed_values(penalty, text) == values


def test_bars_join_the_methods_within_the_critical_difference():
    assert cliques(np.array([1.0, 1.5, 2.2, 2.4, 4.0]), 1.0) == [(0, 1), (1, 3)]


def test_every_measure_of_numbers_and_classes_together_can_be_viewed(app, page, tmp_path):
    datasets = ["a.csv", *({"path": name, "target": "height"} for name in ("a.csv", "b.csv"))]
    path = write_experiment(tmp_path, datasets=datasets, methods=["fisher", "all-columns"], repeats=1, judges=["knn"])
    page.setup.fill(load_experiment(path))
    run(app, page)
    views = page.views
    for measure, dataset in (("accuracy", 1), ("r2", 1), ("mae", None)):
        views.measure.choose(measure)
        views.dataset.choose(dataset)
        for view in View:
            views.view = view
            views.refresh()
            views.grab()
        assert (views.why_empty(View.TRADE_OFF) is None) == (measure == "r2")
    assert views.conclusion.text().startswith("Ranked by mean absolute error. ")
    assert [cell.text for cell in views.grid.table.sheets.sheet.rows[0][1:]] == ["n/a", "n/a"]
