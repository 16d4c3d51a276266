"""A run on a number, in the window."""

from PySide6.QtWidgets import QFileDialog

from subsetlab.phrases import amount, percent


def offered_metrics(app):
    box = app.algorithm.form.fields["metric"].widget
    return [box.itemData(index) for index in range(box.count())], box.currentData()


def predict(app, target):
    app.session.data.set_target(target)
    app.settle()


def test_a_plan_follows_the_kind_of_target(app, csv_file):
    app.open(csv_file)
    app.algorithm.form.fill(app.algorithm.form.values() | {"metric": "balanced", "seed": 3})
    predict(app, "height")
    assert (offered_metrics(app), app.session.plan.settings["seed"]) == ((["auto", "r2", "rank"], "auto"), 3)
    app.algorithm.method.choose("memory-search")
    app.session.plan.choose_preset("published")
    assert offered_metrics(app)[1] == app.session.plan.settings["metric"] == "r2"
    predict(app, "class")
    assert offered_metrics(app) == (["auto", "accuracy", "balanced"], "accuracy")
    assert app.session.plan.settings == app.session.plan.usual


def test_each_tab_and_the_export_show_a_number(app, csv_file, tmp_path, monkeypatch):
    app.open(csv_file)
    on_classes = app.run(folds=2, evidence=False, model="linear")
    predict(app, "height")
    scores = app.run(evidence=True).answer.held_out.scores
    summary = app.show(app.results.summary)
    assert summary.held_out.figure.text() == percent(scores["r2"].subset)
    assert summary.held_out.error.text() == f"typical error {amount(scores['mae'].subset)}"
    assert "Search R²" in app.show(app.results.search).figure.accuracy.titleLabel.text
    features = app.show(app.results.features)
    features.table.selectRow(features.model.names.index("class"))
    assert features.figure.column.describe(0, 0)[0] == "class: yes"
    validation = app.show(app.results.validation)
    assert (validation.predictions.isVisible(), validation.figure.isVisible()) == (True, False)

    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "out"))
    app.export("Everything")
    assert [(tmp_path / "out" / name).exists() for name in ("predictions.png", "classes.png")] == [True, False]
    app.results.runs.setCurrentRow(1)
    assert (app.results.current, app.error) == (on_classes, None)
    assert (validation.predictions.isVisible(), validation.figure.isVisible()) == (False, True)
