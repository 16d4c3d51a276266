"""An analyst's whole job on a number, from opening the table to the report."""

import pandas as pd
from PySide6.QtWidgets import QFileDialog, QMessageBox
from sklearn.metrics import r2_score

from driver import Driver
from subsetlab.phrases import percent
from subsetlab.reporting.run.records import result_record
from subsetlab_gui.export.scoring import ScoreDialog
from subsetlab_resources import EXAMPLES


def test_predict_a_price_score_a_file_save_reopen_and_report(app, qtbot, tmp_path, monkeypatch):
    homes = pd.read_csv(next(each.path for each in EXAMPLES if each.path.stem == "homes"))
    homes[:400].to_csv(tmp_path / "sold.csv", index=False)
    homes[400:].drop(columns="price").to_csv(tmp_path / "new.csv", index=False)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(tmp_path / "new.csv"), ""))

    def save_to(name):
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / name), ""))

    def score(driver, name):
        save_to(name)
        driver.click(driver.results.score_button)
        driver.click(driver.results.findChild(ScoreDialog).use_model)
        driver.settle()
        driver.results.findChild(QMessageBox).accept()
        return pd.read_csv(tmp_path / name)["prediction"]

    app.open(tmp_path / "sold.csv")
    run = app.run(folds=2, evidence=False)
    held_out = run.answer.held_out.scores["r2"]
    app.click_tab("Rules")
    assert app.results.rules.isVisible()
    assert "THEN price is higher by" in " ".join(map(run.rules.text, run.rules.rules))
    predicted = score(app, "scored.csv")
    assert held_out.interval[0] < r2_score(homes["price"][400:], predicted) < held_out.interval[1]
    save_to("homes.subsetlab")
    app.window.menus.save.trigger()
    app.settle()

    later = Driver(qtbot)
    try:
        later.open(tmp_path / "homes.subsetlab")
        assert result_record(later.results.current) == result_record(run)
        pd.testing.assert_series_equal(score(later, "again.csv"), predicted)
        save_to("report.html")
        later.export("Report as HTML")
        assert (app.error, later.error) == (None, None)
    finally:
        later.close()
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert all(part in report for part in (percent(held_out.subset), "Plot of the predictions", "price is higher by"))
