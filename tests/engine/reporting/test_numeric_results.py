"""The figures and words of a run on a number, or on grades."""

import io
import json
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.stats import spearmanr
from sklearn import metrics

from subsetlab import Dataset
from subsetlab.evaluation.number_scores import prediction_bands
from subsetlab.evaluation.target_means import target_means
from subsetlab.models.blend.fitted import KINDS
from subsetlab.phrases import amount, percent
from subsetlab.reporting.run.exports import export_all
from subsetlab.reporting.run.records import result_record, run_record
from subsetlab.reporting.run.report import report_html, run_text
from subsetlab.reporting.run.sections import sections
from subsetlab.reporting.run.summary import explanation, run_label
from subsetlab.reporting.run.validation import model_account, verdict
from subsetlab.reporting.workbook import workbook
from subsetlab.roles import Role
from subsetlab.storage.model import read_model
from tables import finished, planted, predictions

WILD_ROWS = [7, 90]


def priced(wild=False):
    frame = planted(150, noise=1).drop(columns="class")
    price = 900 * frame["height"] + 20_000 * (frame["colour"] == "red") + 2000 * frame.pop("noise_0")
    return frame.assign(price=price.mask(frame.index.isin(WILD_ROWS) & wild, 99_999_999).round())


def run_on(frame, target="price", roles=None, **settings):
    return finished(Dataset(frame, target, roles), "fisher", folds=2, size=2, **settings)


@pytest.fixture(scope="module")
def run():
    return run_on(priced(), evidence=True)


@pytest.fixture(scope="module")
def wild():
    return run_on(priced(wild=True))


def test_the_record_has_the_figures_of_the_kept_predictions(run):
    record, kept = result_record(run), run.answer.held_out.predictions
    held_out = record["held_out"]
    assert (record["task"], held_out["split"], record["metric"]) == ("number", "random", "r2")
    assert kept.actual.tolist() == priced()["price"][kept.rows].tolist()
    assert held_out["r2"] == pytest.approx(metrics.r2_score(kept.actual, kept.predicted))
    assert held_out["mae"] == pytest.approx(metrics.mean_absolute_error(kept.actual, kept.predicted))
    assert held_out["guess_mae"] == pytest.approx(np.abs(kept.actual - np.median(kept.actual)).mean(), rel=0.05)
    for key in ("r2", "mae"):
        assert held_out[f"{key}_interval"][0] < held_out[key] < held_out[f"{key}_interval"][1]
    assert max(held_out["all_features_mae"], held_out["rules_mae"]) < held_out["guess_mae"]
    assert (held_out["all_features"], held_out["rules"]) == (held_out["all_features_r2"], held_out["rules_r2"])
    assert {held_out[key] for key in ("confusion", "by_class", "roc", "majority", "without_wild")} == {None}
    assert run_record(run)["distributions"]["colour"]["names"][0] == "red"


def test_the_terminal_the_page_and_the_workbook_give_the_error_in_the_targets_units(run):
    scores = run.answer.held_out.scores
    for text in (" ".join(run_text(run).split()), report_html(run, {})):
        assert f"R² of {percent(scores['r2'].subset)}" in text
        assert f"typical error in price was {amount(scores['mae'].subset)}" in text
        assert f"{amount(scores['mae'].guess)} for always guessing the middle" in text
        assert "accuracy" not in text
    page = openpyxl.load_workbook(io.BytesIO(workbook(sections(run))))["Answer"]
    formats = {cell.value: cell.number_format for row in page.iter_rows() for cell in row}
    assert next(code for value, code in formats.items() if value == pytest.approx(scores["mae"].subset)) == "#,##0"
    assert run_label(run)[1] == f"{percent(scores['r2'].subset)} R²"


def test_the_model_that_is_named_is_the_one_that_is_exported(run, tmp_path):
    export_all(run, tmp_path)
    exported, (account,) = read_model(json.loads((tmp_path / "model.json").read_bytes()), "it"), model_account(run)
    table, rows = run.dataset.table, run.dataset.sample.rows
    assert np.array_equal(exported.outputs(table, rows), run.answer.model.outputs(table, rows))
    assert result_record(run)["model"]["weights"] == pytest.approx(exported.weights)
    assert [kind for kind, name in KINDS.items() if name in account] == [
        each for each in KINDS if each in exported.weights
    ]
    assert "all 150 rows. It was chosen" in account
    assert model_account(run_on(priced(), model="linear", model_rows=100))[0].endswith(
        "is an additive model, fitted on a sample of 100 of the 150 rows."
    )


def test_the_scores_are_also_given_without_wild_values(wild):
    held_out, kept = result_record(wild)["held_out"], wild.answer.held_out.predictions
    usual = ~np.isin(kept.rows, WILD_ROWS)
    r2 = metrics.r2_score(kept.actual[usual], kept.predicted[usual])
    assert held_out["r2"] < 0.1 < 0.7 < r2 == pytest.approx(held_out["without_wild"]["r2"])
    assert (held_out["without_wild"]["left_out"], held_out["signal"]) == (2, True)
    assert f"2 rows with a wild value of price. Without them, R² was {percent(r2)}" in explanation(
        wild.dataset, wild.answer
    )


def test_fewer_rules_change_their_score_without_wild_values_too(wild):
    held_out = wild.answer.held_out
    assert held_out.with_rule_count(1).without_wild.scores["r2"].rules < held_out.without_wild.scores["r2"].rules


def test_a_signal_without_a_clear_r2_is_not_oversold(run):
    held_out = run.answer.held_out
    weak = held_out.scores["r2"]._replace(subset=-0.02, interval=(-0.1, 0.05))
    result = replace(run.answer, held_out=replace(held_out, scores={**held_out.scores, "r2": weak}))
    assert "R² of −2.0%" in explanation(run.dataset, result)
    assert "not clearly above 0" in explanation(run.dataset, result)
    assert "not clearly above 0" not in explanation(run.dataset, run.answer)


def test_a_signal_in_the_grades_alone_is_worded_as_that():
    frame = priced().assign(grade=lambda frame: pd.qcut(frame.pop("price"), 3, ["low", "medium", "high"]).astype(str))
    run = run_on(frame, "grade")
    held_out, kept = run.answer.held_out, run.answer.held_out.predictions
    assert held_out.grade_correlation == pytest.approx(spearmanr(kept.actual, kept.outputs @ [0, 1, 2]).statistic)
    assert f"rank correlation of {held_out.grade_correlation:.3f}" in verdict(held_out)
    at_chance = held_out.scores["balanced"]._replace(subset=0.35, interval=(0.25, 0.45))
    result = replace(run.answer, held_out=replace(held_out, scores={**held_out.scores, "balanced": at_chance}))
    assert "exact class was not named clearly more often" in explanation(run.dataset, result)
    assert "exact class" not in explanation(run.dataset, run.answer)


@pytest.mark.parametrize(("role", "split"), [(Role.GROUP, "groups"), (Role.ORDER, "later")])
def test_two_classes_get_an_auc_and_the_split_is_named(role, split):
    run = run_on(planted(120, noise=0).assign(week=np.arange(120) // 4), "class", {"week": role})
    held_out = result_record(run)["held_out"]
    assert (held_out["split"], held_out["auc"]) == (split, pytest.approx(held_out["roc"]["area"]))
    assert held_out["auc_interval"][0] < held_out["auc"] < held_out["auc_interval"][1]
    assert f"AUC was {held_out['auc']:.3f}" in explanation(run.dataset, run.answer)


def test_the_targets_mean_is_given_for_each_band_or_category():
    frame = priced().assign(code=[f"c{row % 12}" for row in range(150)])
    frame.loc[:9, "weight"] = np.nan
    dataset = Dataset(frame, "price", {"code": Role.INPUT})
    found = {name: target_means(dataset, name) for name in ("colour", "weight", "code")}
    expected = frame.groupby("colour")["price"].mean().sort_values(ascending=False)
    assert (found["colour"].names, found["colour"].means) == (tuple(expected.index), pytest.approx(expected.tolist()))
    assert (found["code"].names[-1], found["weight"].names[-1], found["weight"].rows[-1]) == ("4 others", "blank", 10)
    for name, mean in zip(found["weight"].names[:-1], found["weight"].means, strict=False):
        assert mean == pytest.approx(frame["price"][frame["weight"].between(*map(float, name.split(" to ")))].mean())
    for each in found.values():
        assert np.average(each.means, weights=each.rows) == pytest.approx(frame["price"].mean()) == each.overall


def test_bands_of_predictions_leave_out_wild_values():
    predicted = np.arange(41.0)
    bands = prediction_bands(predictions(np.append(predicted[:-1] + 2, 1e9), predicted), 2)
    assert bands == [(19, 20, 9.5, 11.5, 2), (39, 20, 29.5, 31.5, 2)]
    assert len(prediction_bands(predictions(predicted, np.ones(41)), 5)) == 1
