"""Score a file, with the model or the rules."""

from dataclasses import replace

import pandas as pd
from PySide6.QtWidgets import QFileDialog, QLabel, QMessageBox

from subsetlab_gui.export.scoring import ScoreDialog
from tables import planted


def test_scoring_a_file_with_the_model_or_the_rules(app, csv_file, tmp_path, monkeypatch):
    app.open(csv_file)
    assert not app.results.score_button.isEnabled()
    run, new, out = app.run(folds=2, evidence=False), tmp_path / "new.csv", tmp_path / "out.csv"
    scores, frame = run.answer.held_out.scores["accuracy"], planted(100, seed=1)

    def offered():
        app.click(app.results.score_button)
        dialog = next(each for each in app.results.findChildren(ScoreDialog) if each.isVisible())
        return dialog, [label.text() for label in dialog.findChildren(QLabel)]

    def score(table, path, choice="use_model"):
        table.to_csv(new, index=False)
        monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(new), ""))
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
        app.click(getattr(offered()[0], choice))
        app.settle()

    dialog, texts = offered()
    assert texts.index("The model") < texts.index(f"{scores.subset:.1%}") < texts.index("The rules")
    assert f"{scores.rules:.1%}" in texts[texts.index("The rules") :]
    dialog.reject()
    score(frame.drop(columns="height"), out)
    assert "lacks the column 'height'" in app.error
    for table in (new, csv_file):
        app.window.banner.hide()
        score(frame, table)
        assert "would overwrite" in app.error
    for name, held_out in (("model", scores.subset), ("rules", scores.rules)):
        score(frame, out, f"use_{name}")
        written, box = (
            pd.read_csv(out),
            next(each for each in app.results.findChildren(QMessageBox) if each.isVisible()),
        )
        assert (written["prediction"] == frame["class"]).mean() > 0.85
        assert ("rule" in written) == (name == "rules")
        assert all(part in box.text() for part in ("for 100 rows", f"Used the {name}", f"accuracy {held_out:.1%}"))
        box.accept()

    run.result = replace(run.answer, model=None)
    dialog, texts = offered()
    assert (dialog.use_model.isEnabled(), dialog.use_rules.isEnabled()) == (False, True)
    assert any("Run it again" in text for text in texts)
    assert all(label.height() >= label.heightForWidth(label.width()) for label in dialog.findChildren(QLabel))
