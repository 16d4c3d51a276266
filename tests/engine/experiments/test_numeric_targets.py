"""Experiments on numeric targets, alone and beside classes."""

import json

import numpy as np
import pytest
from sklearn.metrics import mean_absolute_error, r2_score

from experimenting import compared
from subsetlab import InputError
from subsetlab.evaluation.splitters import choose_splitter
from subsetlab.experiments.results import Cell
from subsetlab.models import MODELS
from subsetlab.reporting.experiment.report import ExperimentReport
from subsetlab.reporting.sheets import shown
from subsetlab.tasks import TaskRunner
from tables import planted

BRIEF = {"methods": ["fisher", "all-columns"], "repeats": 1, "judges": ["knn"]}


@pytest.fixture
def folder(tmp_path):
    """The same prices in two units."""
    frame = planted(90).drop(columns="class")
    price = 3 * frame["height"] - 2 * frame["weight"] + frame["noise_0"]
    frame.assign(price=1000 * price).to_csv(tmp_path / "large.csv", index=False)
    frame.assign(price=price / 1000).to_csv(tmp_path / "small.csv", index=False)
    return tmp_path


def test_a_number_is_scored_by_r2_and_by_its_error_in_its_own_units(folder):
    report = ExperimentReport(compared(folder, datasets=["large.csv", "small.csv"], **BRIEF).results)
    assert list(report.runs[0])[3:7] == ["r2", "mae", "size", "seconds"]
    assert "mean_r2" in report.record()["statistics"]
    run = report.results.run_of(Cell(0, 1, 0))
    folds = choose_splitter(run.dataset).outer_folds(run.dataset, run.plan.settings)
    parts = [fold.predict(MODELS["knn"], TaskRunner()) for fold in folds]
    actual = run.dataset.y[np.concatenate([part.rows for part in parts])]
    predicted = np.concatenate([part.predicted for part in parts])
    assert report.runs[1]["r2"] == pytest.approx(r2_score(actual, predicted))
    assert report.runs[1]["mae"] == pytest.approx(mean_absolute_error(actual, predicted))

    errors = next(each for each in report.analyses if each.summary.measure.key == "mae")
    assert errors.mean_ranks.tolist() == report.analyses[0].mean_ranks.tolist() == [1, 2]
    np.testing.assert_allclose(errors.scores[0], errors.scores[1], rtol=1e-3)
    rows = report.sheets["mae"].rows
    assert [row[0] for row in rows[:3]] == ["large", "small", "Mean rank"]
    assert float(shown(rows[1][1])) == pytest.approx(rows[1][1].number, rel=0.01)


@pytest.mark.parametrize("protocol", ["held-out", "training"])
def test_each_kind_of_target_has_its_own_tables_and_conclusion(folder, protocol):
    results = compared(folder, datasets=["large.csv", "a.csv", "b.csv"], protocol=protocol, **BRIEF).results
    report = ExperimentReport(results)
    assert not results.failures
    assert [each.summary.datasets.tolist() for each in report.headlines] == [[1, 2], [0]]
    assert list(map(shown, report.sheets["accuracy"].rows[0])) == ["large", "n/a", "n/a"]
    assert report.notes[0].startswith("Ranked by accuracy. ")
    assert " Ranked by R². " in report.notes[0]
    record = json.loads(json.dumps(report.record(), allow_nan=False))
    assert [row["r2"] is None for row in record["results"][::2]] == [False, True, True]
    assert ("auc" in report.sheets) == (protocol == "held-out")


def test_a_data_set_may_cut_its_number_into_named_classes(folder):
    cut = {"path": "large.csv", "target": "price", "class_names": ["low", "high"]}
    results = compared(folder, datasets=[cut, "large.csv"], **BRIEF).results
    assert (results.run_of(Cell(0, 0, 0)).dataset.classes, results.copies) == (("low", "high"), {})


def test_a_metric_or_a_judge_for_classes_is_refused_before_any_run(folder, monkeypatch):
    with pytest.raises(InputError, match="large: The metric balanced accuracy does not score a number"):
        compared(folder, datasets=["a.csv", "large.csv"], settings={"metric": "balanced"}, **BRIEF)
    monkeypatch.setattr(MODELS["knn"], "targets", ("classes",))
    with pytest.raises(InputError, match="large: the judge 'knn' cannot predict"):
        compared(folder, datasets=["large.csv"], **BRIEF)
