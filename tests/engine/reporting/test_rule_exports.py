"""Every export of the rules is run for real, and must predict as the application does."""

import ast
import json
import runpy
import sqlite3
from contextlib import closing
from functools import reduce
from operator import getitem

import numpy as np
import openpyxl
import pandas as pd
import pytest

import twins
from paths import FIXTURES
from subsetlab import Dataset, FuzzyRuleRegressor, InputError
from subsetlab.data.matching import match_columns
from subsetlab.data.table import Table
from subsetlab.reporting.exports import as_json
from subsetlab.reporting.predictions import predict_table
from subsetlab.reporting.rules.python import rules_python
from subsetlab.reporting.rules.sql import rules_sql
from subsetlab.reporting.run.exports import export_all
from subsetlab.roles import Role
from subsetlab.rules.sugeno.model import NumberRules
from subsetlab.runs.plan import make_plan
from subsetlab.runs.rule_learning import learn_rules
from subsetlab.storage.predictors import open_predictor
from subsetlab.storage.rules.record import read_rules, rules_record
from subsetlab.tasks import CancellationToken
from tables import awkward, finished, planted, priced

NAMES = {"smooth": "вес \"kg\" AND 'x'", "kind": '种类\\"""', "tied": "sl_rule_1 | <b>", "large": "=SUM(A1)--"}
MODELS = {
    "linguistic": {"rule_count": 20},
    "clusters": {"rule_model": "clusters"},
    "several clusters": {"rule_model": "clusters", "clusters": 2, "class_clusters": "是=1", "rule_weight": False},
    "a number": {"rule_count": 12},
}


def hostile(rows, seed):
    frame = awkward(rows, seed=seed).drop(columns="constant")
    frame["kind"] = frame["kind"].map({"a": "O'Neil", "b": 'say "да"', "c": "R AND D", "d": "*/ 蓝; DROP"})
    frame["flag"] = np.where((frame["flag"] == "on") & (frame["class"] != "c0"), "x", None)
    frame["class"] = frame["class"].map({"c0": '=it\'s AND "so"', "c1": "нет\\", "c2": "是"})
    frame.insert(0, "zip", [f"z{code}'|" for code in np.arange(rows) % 40 + 10])
    return frame.rename(columns=NAMES)


def with_a_number(frame):
    """It is 0 in many rows, which sums of effects undershoot. One column has too many categories to name."""
    level = frame["class"].map({'=it\'s AND "so"': -2.0, "нет\\": 0.0, "是": 1.5}) + (frame["zip"] < "z3")
    return frame.assign(**{"class": (level + frame[NAMES["smooth"]].fillna(0)).clip(lower=0)})


@pytest.fixture(scope="module", params=MODELS)
def exported(request, tmp_path_factory):
    frame, folder = hostile(400, 0), tmp_path_factory.mktemp("export")
    frame = with_a_number(frame) if request.param == "a number" else frame.drop(columns="zip")
    run = finished(Dataset(frame, "class", dict.fromkeys(frame.columns[:-1], Role.KEEP)), **MODELS[request.param])
    export_all(run, folder)
    return run, folder


@pytest.fixture(scope="module")
def cases():
    """New rows, with blanks, a category that training lacked, and a value far out."""
    frame = hostile(300, 1).drop(columns="class")
    frame.loc[:9, NAMES["kind"]], frame.loc[5:14, NAMES["large"]], frame.loc[20, NAMES["smooth"]] = "new", np.nan, 1e6
    return frame


def assert_agrees(rules, frame, answers):
    decisions = rules.predict(match_columns(Table.from_frame(frame), rules.inputs), np.arange(len(frame)))
    if isinstance(rules, NumberRules):
        np.testing.assert_allclose(answers["prediction"], decisions.values, atol=1e-9)
        assert decisions.values.min() == 0
    else:
        assert list(answers["prediction"]) == [rules.classes[winner] for winner in decisions.classes]
        np.testing.assert_allclose(answers["confidence"], decisions.confidence, atol=1e-6)
    default = "base" if isinstance(rules, NumberRules) else "otherwise"
    assert list(answers["rule"]) == [str(number + 1) if number >= 0 else default for number in decisions.deciders]
    assert answers["prediction"].nunique() > 1


def run_sql(query, frame):
    with closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql("table", database, index=False)
        return pd.read_sql_query(query, database)


@pytest.mark.parametrize("as_text", [False, True])
def test_the_python_function(exported, cases, as_text):
    run, folder = exported
    tree = ast.parse((folder / "rules.py").read_bytes())
    assert [ast.unparse(node) for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)] == [
        "import math"
    ]
    module = runpy.run_path(str(folder / "rules.py"))
    rows = (cases.astype("str").fillna("") if as_text else cases).to_dict("records")
    answers = pd.DataFrame(map(module["explain"], rows))
    assert_agrees(run.rules, cases, answers)
    assert list(map(module["predict"], rows)) == list(answers["prediction"])


@pytest.mark.parametrize("as_text", [False, True])
def test_the_sql_query(exported, cases, as_text):
    run, folder = exported
    query = (folder / "rules.sql").read_text(encoding="utf-8")
    texts = cases.astype("str").fillna({NAMES["large"]: "NA"}).fillna("")
    assert_agrees(run.rules, cases, run_sql(query, texts if as_text else cases))
    with pytest.raises(pd.errors.DatabaseError, match="no such column"):
        run_sql(query, cases.drop(columns=run.rules.columns[0]))


def test_ties_fall_the_same_way_everywhere():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.choice(["a", "b"], (400, 6))).add_prefix("c")
    run = finished(frame.assign(**{"class": (frame == "a").sum(axis=1) % 3}), folds=0, rule_count=30)
    record = rules_record(run.rules, path=False)
    record["bases"], record["otherwise"]["class"] = [0.3, 0.0, 0.1], "0"
    for number, rule in enumerate(record["rules"]):
        rule["strength"] = 0.1 * (1 + number % 3)
    rules, module = read_rules(record), {}
    exec(rules_python(rules), module)
    assert_agrees(rules, frame, pd.DataFrame(map(module["explain"], frame.to_dict("records"))))
    assert_agrees(rules, frame, run_sql(rules_sql(rules, run.dataset.table), frame))


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_a_middle_term_works_in_sql_at_any_scale(scale):
    frame = pd.DataFrame({"x": np.linspace(0, 10, 200) * scale})
    model = FuzzyRuleRegressor(max_rules=2).fit(frame, np.sin(np.linspace(0, np.pi, 200)) ** 4)
    queried = run_sql(rules_sql(model.rule_set_, Table.from_frame(frame)), frame)
    assert " to " in model.rules_[0].text
    np.testing.assert_allclose(queried["prediction"], model.predict(frame), atol=1e-9)


def test_true_and_false_may_come_as_booleans():
    frame = planted().assign(colour=lambda frame: frame["colour"] == "red")
    run, module = finished(frame.assign(colour=frame["colour"].map({True: "TRUE", False: "FALSE"})), folds=0), {}
    exec(rules_python(run.rules), module)
    assert "colour" in run.rules.columns
    assert_agrees(run.rules, frame, pd.DataFrame(map(module["explain"], frame.to_dict("records"))))
    assert_agrees(run.rules, frame, run_sql(rules_sql(run.rules, run.dataset.table), frame))


def test_untidy_headers_and_truths_as_digits_work_when_deployed():
    frame = planted().assign(colour=lambda frame: frame["colour"] == "red").rename(columns={"height": "full\nheight "})
    run, module = finished(frame.assign(colour=frame["colour"].map({True: "TRUE", False: "FALSE"})), folds=0), {}
    exec(rules_python(run.rules), module)
    assert {"colour", "full height"} <= set(run.rules.columns)
    frame = frame.astype({"colour": int})
    assert_agrees(run.rules, frame, pd.DataFrame(map(module["explain"], frame.to_dict("records"))))
    assert_agrees(run.rules, frame, run_sql(rules_sql(run.rules, run.dataset.table), frame))


def test_the_json_reloads_exactly(exported, cases):
    run, folder = exported
    assert read_rules(json.loads(as_json(rules_record(run.rules)))) == run.rules
    reloaded, table = open_predictor(folder / "rules.json").predictor, Table.from_frame(cases)
    assert predict_table(reloaded, table) == predict_table(run.rules, table)


def predict_from_linguistic_record(record, row):
    """What docs/rules.md says that the file means."""
    columns, firings = {each["name"]: each for each in record["columns"]}, []
    for rule in record["rules"]:
        firing = 1
        for condition in rule["conditions"]:
            column, value = columns[condition["column"]], row[condition["column"]]
            value = "" if pd.isna(value) and "" in column.get("categories", ()) else value
            blank = pd.isna(value) or value not in column.get("categories", [value])
            if condition["type"] == "blank" or blank:
                firing *= blank if condition["type"] == "blank" else condition["if_blank"]
            elif condition["type"] == "categories":
                firing *= value in condition["categories"]
            else:
                rise = [
                    1,
                    *(np.clip(0.5 + (value - cut["at"]) / (2 * cut["reach"]), 0, 1) for cut in column["cuts"]),
                    0,
                ]
                firing *= min(rise[condition["first"]], 1 - rise[condition["last"] + 1])
        firings.append((rule, firing))
    if record["kind"] == "takagi-sugeno":
        total = record["base"]["effect"] + sum(rule["effect"] * firing for rule, firing in firings)
        return pytest.approx(np.clip(total, record["lowest"], record["highest"]))
    points = list(record["bases"])
    for rule, firing in firings:
        points[record["classes"].index(rule["class"])] += rule["strength"] * firing
    return record["classes"][np.argmax(np.round(points, 9))]


def test_the_json_means_what_the_manual_says(exported, cases):
    run, folder = exported
    record, rules = json.loads((folder / "rules.json").read_bytes()), run.rules
    twin = predict_from_linguistic_record if rules.is_linguistic else twins.predict_from_record
    near = cases.drop(index=20)  # the twin's plain products underflow far out
    outcomes = rules.predict(match_columns(Table.from_frame(near), rules.inputs), np.arange(len(near)))[0].tolist()
    expected = outcomes if isinstance(rules, NumberRules) else [rules.classes[winner] for winner in outcomes]
    assert [twin(record, row) for row in near.to_dict("records")] == expected


def test_text_markdown_and_the_workbook_show_every_rule_as_text(exported):
    run, folder = exported
    rules = run.rules
    text = " ".join((folder / "rules.txt").read_text(encoding="utf-8").split())
    assert all(rules.text(rule) in text for rule in rules.rules)
    markdown = (folder / "rules.md").read_text(encoding="utf-8")
    lines = [line for line in markdown.splitlines() if line.startswith("| Rule ") and " IF " in line]
    assert [line.replace("\\\\", "").replace("\\|", "").count("|") for line in lines] == [4] * len(rules.rules)
    assert "<b>" not in markdown
    book = openpyxl.load_workbook(folder / "rules.xlsx")
    assert not [cell for sheet in book for row in sheet for cell in row if cell.data_type == "f"]
    listed = [row for row in book["Rules"].values if str(row[0]).startswith("Rule ") and row[1]]
    if not isinstance(rules, NumberRules):
        assert [(row[2], row[4]) for row in listed] == [
            (rule.label, pytest.approx(rule.covers)) for rule in rules.rules
        ]
        return
    assert [row[2:5] for row in listed] == [
        pytest.approx((rule.effect, rule.covers, rule.mean)) for rule in rules.rules
    ]
    members = [member for rule in rules.rules for phrase in rules.phrases(rule) for member in phrase.members]
    assert [row[2] for row in book["Lists of values"].values if str(row[2]).startswith("z")] == members != []
    assert all(member in text and member.replace("|", "\\|") in markdown for member in members)


@pytest.mark.parametrize("version", [1, 2])
def test_released_rule_files_open_whole_and_predict(version):
    path, frame = FIXTURES / f"rules-v{version}.json", planted(seed=1)
    rules = open_predictor(path).predictor
    assert rules_record(rules) == json.loads(path.read_bytes())
    winners = rules.predict(match_columns(Table.from_frame(frame), rules.inputs), np.arange(len(frame))).classes
    assert (np.array(rules.classes)[winners] == frame["class"]).mean() > 0.85


def test_a_file_of_rules_for_a_number_opens_whole_and_predicts():
    path, frame = FIXTURES / "rules-v3.json", priced(seed=1)
    rules = open_predictor(path).predictor
    assert rules_record(rules) == json.loads(path.read_bytes())
    predicted = rules.outputs(match_columns(Table.from_frame(frame), rules.inputs), np.arange(len(frame)))
    assert np.corrcoef(predicted, frame["price"])[0, 1] > 0.85


def paths_in(value, path=()):
    keys = value if isinstance(value, dict) else range(len(value[:2])) if isinstance(value, list) else ()
    return [found for key in keys for found in [(*path, key), *paths_in(value[key], (*path, key))]]


@pytest.mark.parametrize("version", [1, 2, 3])
def test_any_damage_gives_a_message_or_rules_that_work(version):
    text, table, refused = (FIXTURES / f"rules-v{version}.json").read_text(), Table.from_frame(planted(9)), 0
    for *parents, key in paths_in(json.loads(text)):
        for junk in (None, "junk", -1, 0, [], {}, np.nan, ...):
            record = json.loads(text)
            parent = reduce(getitem, parents, record)
            if junk is ...:
                del parent[key]
            else:
                parent[key] = junk
            try:
                assert b"nan" not in predict_table(read_rules(record), table).csv
            except InputError:
                refused += 1
    assert refused > 200


@pytest.mark.parametrize(
    ("version", "path", "junk", "message"),
    [
        (2, ("rules", 1, "strength"), "2", "'rules[1].strength' must be a number, not '2'"),
        (2, ("rules", 0, "conditions", 1, "type"), "other", "'rules[0].conditions[1].type' has a value"),
        (2, ("columns", 0, "cuts", 1), {"at": 1}, "'columns[0].cuts[1].reach' is missing"),
        (2, ("columns", 0, "cuts", 1, "at"), 0, "'cuts' does not agree"),
        (2, ("rules", 0, "conditions", 0, "column"), "other", "'column' does not agree"),
        (2, ("classes",), "no", "'classes' must be a list"),
        (2, ("target",), "\ud800", "'target' has a value"),
        (2, ("otherwise", "class"), "no", "'otherwise' does not agree"),
        (3, ("lowest",), 1e9, "'lowest' does not agree"),
        (1, ("rules", 0, "terms", 0, "width"), 0, "'rules[0].terms[0].width' has a value"),
        (1, ("rules", 1, "terms", 1, "memberships"), {"red": 1}, "'memberships' does not agree"),
    ],
)
def test_damage_is_named(version, path, junk, message):
    record = json.loads((FIXTURES / f"rules-v{version}.json").read_text())
    reduce(getitem, path[:-1], record)[path[-1]] = junk
    with pytest.raises(InputError) as refusal:
        read_rules(record)
    assert message in str(refusal.value)


@pytest.mark.parametrize(("learned", "stored"), [("{:03}".format, int), ("{:03}".format, float), (int, "{:03}".format)])
def test_codes_match_with_or_without_their_leading_zeros(learned, stored, tmp_path):
    shops = list(range(40)) * 10
    y = 10 * (np.array(shops) % 3 == 0) + np.sin(np.arange(400))
    dataset = Dataset(pd.DataFrame({"shop_code": map(learned, shops), "y": y}), "y", {"shop_code": Role.INPUT})
    rules = learn_rules(dataset, make_plan(), dataset.sample, CancellationToken())
    new = pd.DataFrame({"shop_code": [*map(stored, [*range(40), 1009]), None]}, dtype=object)
    table = Table.from_frame(new)
    expected = rules.outputs(match_columns(table, rules.inputs), np.arange(len(new)))
    assert expected[[0, 8, 9]] == pytest.approx([10, 0, 10], abs=1)

    (tmp_path / "rules.py").write_text(rules_python(rules), "utf-8")
    predict = runpy.run_path(str(tmp_path / "rules.py"))["predict"]
    assert list(map(predict, new.to_dict("records"))) == pytest.approx(expected)
    with closing(sqlite3.connect(":memory:")) as database:
        new.to_sql("table", database, index=False)
        assert pd.read_sql(rules_sql(rules, table), database)["prediction"].tolist() == pytest.approx(expected)
