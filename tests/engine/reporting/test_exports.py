"""The files that leave the program. The rules' own are in test_rule_exports.py."""

import csv
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from paths import FIXTURES
from subsetlab import InputError, read_table
from subsetlab.io.writing.atomic import write_file
from subsetlab.reporting.run.exports import export_all
from tables import finished, planted


def read_json(path):
    return json.loads(path.read_text(encoding="utf-8"))


def shape_of(value):
    if isinstance(value, list):
        return set().union(*map(shape_of, value))
    if not isinstance(value, dict):
        return set()
    users_keys = (
        "memberships",
        "stability",
        "last_weights",
        "class_counts",
        "set_aside",
        "roles",
        "losses",
        "loss_margins",
        "stand_ins",
        "distributions",
    )
    return set(value) | {f"{key}.{inner}" for key in value.keys() - users_keys for inner in shape_of(value[key])}


@pytest.mark.parametrize(("name", "model"), [("rules", "clusters"), ("rules", "linguistic"), ("run", "linguistic")])
def test_stored_formats_keep_every_key_of_their_version(tmp_path, dataset, name, model):
    export_all(finished(dataset, "auto", rule_model=model, evidence=True), tmp_path)
    record = read_json(tmp_path / f"{name}.json")
    assert shape_of(record) >= shape_of(read_json(FIXTURES / f"{name}-v{record['format_version']}.json"))


def test_the_run_record_reproduces_the_run(tmp_path, dataset):
    export_all(finished(dataset, seed=5, scorer="bayes"), tmp_path / "first")
    record = read_json(tmp_path / "first" / "run.json")
    export_all(finished(dataset, record["method"], record["preset"], **record["settings"]), tmp_path / "second")
    assert read_json(tmp_path / "second" / "run.json") | {"seconds": 0} == record | {"seconds": 0}


def test_the_reduced_table_has_every_row_and_exact_values(tmp_path):
    frame = planted().assign(height=lambda frame: frame["height"] / 7)
    frame.loc[3, "class"] = frame.loc[4, "weight"] = np.nan
    run = finished(frame, folds=0)
    export_all(run, tmp_path)
    reduced = pd.read_csv(tmp_path / "reduced.csv")
    pd.testing.assert_frame_equal(reduced, frame[[*run.answer.selected, "class"]], check_exact=True)
    subset = pd.read_csv(tmp_path / "subset.csv")
    assert [frame.columns[position - 1] for position in subset["position"]] == list(subset["column"])


def test_users_text_stays_text_and_reads_back(tmp_path):
    frame = planted().rename(columns={"height": "=HYPERLINK(1)", "weight": 'вес, "kg"'})
    frame["colour"] = frame["colour"].map({"red": "@SUM(A1)", "green": "-2+3*cmd", "blue": "蓝"})
    run = finished(frame, folds=0)
    export_all(run, tmp_path)
    for name in ("reduced.csv", "subset.csv"):
        with (tmp_path / name).open(encoding="utf-8-sig") as file:
            assert not [cell for row in csv.reader(file) for cell in row if re.match(r"[=@]|[+-].*[a-z]", cell)]
    again = read_table(tmp_path / "reduced.csv")
    pd.testing.assert_frame_equal(again.X, frame[list(run.answer.selected)], check_index_type=False)
    assert 'вес, "kg" is' in (tmp_path / "rules.txt").read_text(encoding="utf-8")


def test_an_export_never_overwrites_the_table(tmp_path, csv_file):
    source = csv_file.rename(tmp_path / "reduced.csv")
    before = source.read_bytes()
    with pytest.raises(InputError, match="overwrite the table"):
        export_all(finished(read_table(source), folds=0), tmp_path)
    assert (source.read_bytes(), list(tmp_path.iterdir())) == (before, [source])


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    path = tmp_path / "rules.txt"
    path.write_text("old")

    def fill_the_disk(draft, target):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "replace", fill_the_disk)
    with pytest.raises(InputError, match="No space left"):
        write_file(path, b"new")
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])
