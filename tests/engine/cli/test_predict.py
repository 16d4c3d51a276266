"""subsetlab predict"""

import csv
import json
import runpy
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from paths import FIXTURES
from subsetlab import Dataset
from subsetlab.cli import main
from subsetlab.data.matching import match_columns
from subsetlab.data.table import Table
from subsetlab.reporting.run.exports import export_all
from tables import finished, planted, priced

NEW = '''id,when,note,weight,Colour,height,prediction
007,01/02/2024,"a, ""b""",55.50,RED,190,NA
1234567890123456789,2024-03-01 10:00,+44 20 7946 0000,90,blue,150,TRUE
08,,=1+1,,pink,,-1e-5
'''


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(FIXTURES / "rules-v2.json", "rules.json")
    Path("new.csv").write_text(NEW)


def predict(rules="rules.json", table="new.csv", out="out.csv"):
    return main(["predict", str(rules), str(table), "--out", out])


def written():
    return list(csv.reader(Path("out.csv").read_text(encoding="utf-8-sig").splitlines()))


@pytest.mark.parametrize("version", [1, 2])
def test_the_files_own_cells_come_back_as_they_were(capsys, version):
    assert predict(FIXTURES / f"rules-v{version}.json") == 0
    rows = written()
    assert [row[:7] for row in rows] == list(csv.reader(NEW.replace("=1+1", "'=1+1").splitlines()))
    assert rows[0][7:] == ["prediction_2", "confidence", "rule", "rule_text", "probability_no", "probability_yes"]
    assert [row[7] for row in rows[1:3]] == ["yes", "no"]
    assert float(rows[1][8]) > 0.9 > float(rows[3][8])
    assert rows[1][10].endswith("THEN class is yes")
    notices = capsys.readouterr().err
    assert "unknown category in 1 row, read as blank: 'pink'" in notices
    assert "In 1 row, every column that the rules read is blank" in notices


@pytest.mark.parametrize("line", ["190,red,55", "190,red,", '"190,5",red,55 kg'])
def test_a_file_of_one_row(line):
    Path("new.csv").write_text(f"height,colour,weight\n{line}\n")
    assert predict() == 0
    assert [row[3] for row in written()] == ["prediction", "yes"]


@pytest.mark.parametrize("model", ["linguistic", "clusters"])
def test_a_marker_of_blanks_is_remembered(csv_file, model):
    assert (
        main(
            ["select", str(csv_file), *f"--folds 0 --missing=-999 --set rule_model={model} --overwrite --out .".split()]
        )
        == 0
    )
    Path("new.csv").write_text("height,colour,weight\n-999,red,60\n,red,60\n-998,red,60\n")
    assert predict() == 0
    marked, blank, short = (float(row[4]) for row in written()[1:])
    assert marked == blank != short
    frame, explain = pd.read_csv("new.csv"), runpy.run_path("rules.py")["explain"]
    with closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql("planted", database)
        queried = pd.read_sql_query(Path("rules.sql").read_text(), database)["confidence"][0]
    assert [explain(frame.iloc[0])["confidence"], queried] == pytest.approx([blank, blank], abs=1e-4)


def test_from_select_to_predict_on_a_workbook(csv_file):
    assert main(["select", str(csv_file), "--folds", "0", "--out", "result"]) == 0
    planted(seed=1).iloc[:, ::-1].to_excel("new.xlsx", index=False)
    assert predict("result/rules.json", "new.xlsx") == 0
    out = pd.read_csv("out.csv")
    assert (out["prediction"] == out["class"]).mean() == pytest.approx(out["confidence"].mean(), abs=0.1)
    assert (out["prediction"] == out["class"]).mean() > 0.88


def exported(frame):
    run = finished(Dataset(frame, frame.columns[-1]), folds=2, evidence=False)
    export_all(run, Path("result"))
    return run


def test_probabilities_undo_the_weights_of_a_rare_class(capsys):
    def rare(seed):
        frame = planted(1500, noise=0, seed=seed)
        frame = frame[(frame["class"] == "no") | (frame.index % 5 == 0)]
        return frame.replace({"class": {"yes": "=1+1"}})

    scores = exported(rare(0)).answer.held_out.scores["balanced"]
    rare(1).to_csv("new.csv", index=False)
    for name, score in (("model", scores.subset), ("rules", scores.rules)):
        assert predict(f"result/{name}.json") == 0
        printed, out = capsys.readouterr().out, pd.read_csv("out.csv")
        assert printed.startswith(f"Used the {name} (")
        assert f"balanced accuracy {score:.1%}" in printed
        shares = out[["probability_=1+1", "probability_no"]]
        assert shares.sum(axis=1).tolist() == pytest.approx([1] * len(out), abs=1e-5)
        assert shares["probability_no"].mean() == pytest.approx((out["class"] == "no").mean(), abs=0.025)
        own = shares["probability_no"].where(out["prediction"] == "no", shares["probability_=1+1"])
        assert out["confidence"].tolist() == pytest.approx(own.tolist(), abs=1e-4)
        assert set(out["prediction"]) == {"no", "'=1+1"}


def test_a_number_is_predicted_by_the_model_or_the_rules(capsys):
    run, new = exported(priced(noise=0)), priced(50, seed=1)
    new.to_csv("new.csv", index=False)
    scores, rows = run.answer.held_out.scores["r2"], np.arange(50)
    for name, predictor, score in (("model", run.answer.model, scores.subset), ("rules", run.rules, scores.rules)):
        assert predict(f"result/{name}.json") == 0
        out = pd.read_csv("out.csv")
        assert list(out.columns[new.shape[1] :]) == ["prediction", *["rule", "rule_text"] * (name == "rules")]
        expected = predictor.outputs(match_columns(Table.from_frame(new), predictor.inputs), rows)
        np.testing.assert_allclose(out["prediction"], expected, rtol=1e-6)
        assert f"R² {score:.1%}" in capsys.readouterr().out
    assert Path("result/model.json").read_text(encoding="utf-8").count("\n") == 1


@pytest.mark.parametrize(
    ("held_out", "said"),
    [
        ({"accuracy": 0.5, "signal": False}, "accuracy 50.0%. No signal was found"),
        ({"accuracy": 1, "auc": "junk", "picked_by_hand": True}, "accuracy 100.0%. The number of rules was picked"),
        ([], "There is no held-out score"),
    ],
)
def test_the_held_out_score_is_printed_with_its_cautions(capsys, held_out, said):
    Path("rules.json").write_text(json.dumps(json.loads(Path("rules.json").read_text()) | {"held_out": held_out}))
    assert predict() == 0
    assert said in capsys.readouterr().out


def test_another_programs_model_beside_an_old_export_is_not_taken_for_ours(csv_file, capsys):
    Path("old").mkdir()
    shutil.copy(FIXTURES / "run-v2.json", "old/run.json")
    Path("old/model.json").write_text("{}")
    assert main(["select", str(csv_file), "--folds", "0", "--out", "old"]) == 2
    assert "model.json" in capsys.readouterr().err
    assert Path("old/model.json").read_text() == "{}"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"out": "new.csv"}, "would overwrite the table"),
        ({"out": "rules.json"}, "must end in .csv"),
        ({"out": "nowhere/out.csv"}, "Cannot write"),
        ({"table": "short.csv"}, "short.csv lacks the column 'weight'"),
        ({"rules": "absent.json"}, "Cannot read absent.json"),
        ({"rules": "new.csv"}, "new.csv is not a SubsetLab rule file"),
        ({"rules": FIXTURES / "run-v1.json"}, "is not a SubsetLab rule file"),
        ({"rules": "cut.json"}, "cut.json is damaged or cut off"),
        ({"rules": "newer.json"}, "from a newer SubsetLab"),
    ],
)
def test_bad_input_is_named_and_nothing_is_lost(capsys, arguments, message):
    rules = Path("rules.json").read_text()
    Path("cut.json").write_text(rules[:300])
    Path("newer.json").write_text(json.dumps(json.loads(rules) | {"format_version": 4}))
    Path("short.csv").write_text("height,colour\n170,red\n")
    assert predict(**arguments) == 2
    assert message in capsys.readouterr().err
    assert (Path("new.csv").read_text(), Path("rules.json").read_text(), Path("out.csv").exists()) == (
        NEW,
        rules,
        False,
    )


def test_a_score_that_wild_values_swamp_comes_with_the_score_without_them(capsys):
    frame = priced(200, noise=0)
    frame.loc[3, "price"] = 1e9
    frame.to_csv("homes.csv", index=False)
    run = finished(Dataset(frame, "price"), "fisher", folds=2, model="linear")
    export_all(run, Path("out"))
    usual = run.answer.held_out.without_wild.scores["r2"]
    for name, score in (("model", usual.subset), ("rules", usual.rules)):
        assert predict(f"out/{name}.json", "homes.csv") == 0
        assert f"wild value: R² {score:.1%}," in capsys.readouterr().out
