"""The Rules tab, as a person uses it."""

from dataclasses import replace

import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtWidgets import QFileDialog

from subsetlab.storage.predictors import open_predictor
from subsetlab_gui.panels.rules.terms import MembersDialog, RenameDialog
from tables import planted, priced


def shown(app, csv_file, **settings):
    app.open(csv_file)
    return app.run(**settings), app.show(app.results.rules)


def retype(app, field, text):
    field.selectAll()
    app.qtbot.keyClick(field, Qt.Key.Key_Delete)
    app.qtbot.keyClicks(field, text)


def test_the_slider_and_new_names_reach_the_score_and_the_exports(app, csv_file, tmp_path, monkeypatch):
    run, tab = shown(app, csv_file)
    learned = run.answer
    assert "chosen from the data" in tab.size_note.text()
    assert f"starting points: {max(run.rules.intercepts):g} for {run.rules.otherwise.label}" in tab.cards.toPlainText()
    app.qtbot.keyClick(tab.slider, Qt.Key.Key_Home)
    assert len(run.rules.rules) == tab.cards.toPlainText().count("THEN") == 1
    assert run.answer.held_out.scores["accuracy"].rules < learned.held_out.scores["accuracy"].rules
    assert f"{run.answer.held_out.scores['accuracy'].rules:.1%}" in tab.caption.text()
    assert "picked by hand" in tab.caption.text()
    app.click(tab.reset)
    assert (run.rules, run.answer.held_out) == (learned.rules, learned.held_out)

    app.click(tab.terms.rename)
    dialog = tab.findChild(RenameDialog)
    for field in dialog.fields["height"]:
        retype(app, field, "")
    app.click(dialog.save)
    assert "a name of their own" in dialog.problem.text()
    for number, field in enumerate(dialog.fields["height"]):
        retype(app, field, f"<b>size{number}")
    app.click(dialog.save)
    assert "<b>size" in tab.cards.toPlainText()
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "rules.json"), ""))
    app.export("Rules as JSON")
    renamed, first = (replace(rules, model_path=(), learned_count=None) for rules in (run.rules, learned.rules))
    assert open_predictor(tmp_path / "rules.json").predictor == renamed != first


@pytest.mark.parametrize("model", ["linguistic", "clusters"])
def test_from_a_rule_to_its_rows_to_a_typed_case(app, csv_file, model):
    run, tab = shown(app, csv_file, rule_model=model)
    assert tab.slider.isVisible() == tab.terms.rename.isVisible() == (model == "linguistic")
    rule, rows = run.rules.rules[1], tab.rows.model
    tab.cards.anchorClicked.emit(QUrl("1"))
    assert rows.rowCount() == round(400 * rule.covers)
    tab.rows.exceptions.setChecked(True)
    assert rows.rowCount() == round(400 * rule.covers * (1 - rule.right))
    tab.rows.exceptions.setChecked(False)

    number = int(rows.index(2, 0).data())
    tab.rows.table.activated.emit(rows.index(2, 0))
    assert tab.case.isVisible()
    assert float(tab.case.fields["height"].text()) == planted()["height"][number - 1]
    tab.case.fields["colour"].setCurrentText("red")
    for height, weight, outcome in (("195", "50,5", "yes"), ("140", "95", "no")):
        retype(app, tab.case.fields["height"], height)
        retype(app, tab.case.fields["weight"], weight)
        assert f">{outcome}</b>" in tab.case.verdict.text()
        assert tab.cards.toPlainText().count("decides") == 1
    retype(app, tab.case.fields["height"], "tall")
    assert "is not a number" in tab.case.verdict.text()


def test_rules_for_a_number_from_a_long_list_to_their_rows_and_a_case(app, tmp_path):
    frame = priced(noise=0).assign(zip=[f"<b>{row % 40}" for row in range(400)])
    frame["price"] = frame.pop("price") + 300 * (frame.index % 40 < 15)
    frame.to_csv(tmp_path / "priced.csv", index=False)
    run, tab = shown(app, tmp_path / "priced.csv", folds=2, evidence=False)
    rules, rows = run.rules, tab.rows.model
    assert "typically off by" in tab.caption.text()
    assert f"price is higher by {rules.rules[0].effect:g}" in tab.cards.toPlainText()
    position = [condition.column for condition in rules.rules[0].conditions].index("zip")
    assert f'href="0/{position}"' in tab.cards.toHtml()
    tab.cards.anchorClicked.emit(QUrl(f"0/{position}"))
    dialog = tab.findChild(MembersDialog)
    assert set(dialog.members.toPlainText().split()) == {f"<b>{code}" for code in range(15)}
    dialog.accept()

    tab.cards.anchorClicked.emit(QUrl("0"))
    assert (rows.rowCount(), tab.rows.exceptions.isVisible()) == (round(400 * rules.rules[0].covers), False)
    number, actual, predicted = (rows.index(2, column).data() for column in range(3))
    assert float(actual) == pytest.approx(frame["price"][int(number) - 1])
    tab.rows.table.activated.emit(rows.index(2, 0))
    assert f"price is about <b>{predicted}</b>" in tab.case.verdict.text()
    app.qtbot.keyClick(tab.slider, Qt.Key.Key_Home)
    assert tab.cards.toPlainText().count("THEN") == 1
