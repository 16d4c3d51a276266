"""Which tabs and which run are on show, and how a tab looks when it first comes forward."""

import threading

import pytest
from PySide6.QtWidgets import QFileDialog

from driver import RUN_TABS
from subsetlab.runs.run import Run
from tables import planted


@pytest.mark.parametrize("title", RUN_TABS)
def test_the_tabs_outlast_opening_a_table_with_the_focus_in_a_page(app, csv_file, tmp_path, monkeypatch, title):
    planted(60).to_csv(tmp_path / "other.csv", index=False)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(tmp_path / "other.csv"), ""))
    app.open(csv_file)
    app.run()
    app.click_tab(title)
    page = app.results.tabs.currentWidget()
    app.click_at(app.results.search.slider if title == "Search" else page)
    assert page.isAncestorOf(app.window.focusWidget())
    app.press("Ctrl+O")
    app.settle()
    assert (app.session.data.table.name, app.results.current) == ("other.csv", None)
    assert app.tab_titles == ["Results", "Compare"]
    app.run()
    assert app.tab_titles == [*RUN_TABS, "Compare"]


def test_the_focus_alone_does_not_bring_back_an_old_run(app, csv_file):
    app.open(csv_file)
    run = app.run()
    app.open(csv_file)
    while not app.results.runs.hasFocus():
        app.press("Shift+Tab")
    assert (app.results.current, app.tab_titles) == (None, ["Results", "Compare"])
    app.press("Space")
    assert (app.results.current, app.tab_titles) == (run, [*RUN_TABS, "Compare"])


def test_the_focus_alone_does_not_choose_a_data_set_to_compare(app):
    app.click(app.window.welcome.compare_button)
    data = app.results.compare_page.setup.data
    while not data.list.hasFocus():
        app.press("Tab")
    data.choose_target()
    assert app.error == "Click a data set first."


def test_the_heat_map_has_its_height_from_the_first_frame_and_as_charts_arrive(app, csv_file, monkeypatch):
    figure, shares, released = app.results.search.figure, [], threading.Event()

    def arrange(*rows, arrange=figure.arrange, **sizes):
        arrange(*rows, **sizes)
        if rows:  # the next event may be a paint
            shares.append(figure.heat_map.vb.height() / figure.height())

    monkeypatch.setattr(figure, "arrange", arrange)
    app.open(csv_file)
    app.algorithm.method.choose("ndi-forest")
    monkeypatch.setattr(Run, "execute", lambda run, execute=Run.execute: released.wait(60) and execute(run))
    app.start(folds=0)
    app.click_tab("Search")
    released.set()
    app.settle()
    assert len(shares) > 1
    assert min(shares) > 0.4


def test_the_focus_may_return_to_the_features_tab_while_another_table_has_no_result(app, csv_file, tmp_path):
    planted(60).add_prefix("other ").to_csv(tmp_path / "other.csv", index=False)
    app.open(csv_file)
    app.run()
    app.click_tab("Features")
    features = app.results.features
    features.table.setFocus()
    app.open(tmp_path / "other.csv")
    app.algorithm.method.choose("memory-search")
    run = app.start(iterations=20_000)
    app.click(app.algorithm.pause_button)
    features.table.selectionModel().reset()  # as after a run with other columns
    app.click_tab("Search")
    app.click_at(app.results.search.slider)
    with app.qtbot.captureExceptions() as errors:
        app.press("Ctrl+3")
    assert (errors, run.result) == ([], None)
    assert features.caption.text().startswith("The columns appear here")


def test_auto_shows_its_fitness_and_hides_the_scorer(app, csv_file):
    app.open(csv_file)
    app.click(app.algorithm.settings_toggle)
    fields = app.algorithm.form.fields
    assert fields["size_penalty"].widget.isVisible()
    assert not fields["scorer"].widget.isVisible()
    result = app.run(folds=0).answer
    figure = app.show(app.results.search).figure
    assert figure.fitness.scene() is not None
    assert figure.fitness.lines[0].yData[-1] == figure.fitness.lines[1].yData.max()
    assert figure.charts[0].describe(len(result.selected), 0) == [
        f"Columns: {len(result.selected)} (chosen)",
        f"Fitness {result.history.best_fitness[-1]:.3f} (not held out)",
    ]
