"""subsetlab predict"""

import csv
import json
import runpy
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from paths import FIXTURES
from subsetlab.cli import main
from tables import planted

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
