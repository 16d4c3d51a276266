"""Codes with many values, written as numbers or as text."""

import runpy
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

from subsetlab import Dataset
from subsetlab.data.matching import match_columns
from subsetlab.data.scaling import Scaling
from subsetlab.data.table import Table
from subsetlab.data.target_encoding import prepare_for_search, target_encoded
from subsetlab.evaluation.importance import fisher_scores
from subsetlab.evaluation.splitters import choose_splitter
from subsetlab.methods import METHODS
from subsetlab.methods.base import Family
from subsetlab.models import MODELS
from subsetlab.models.trees import Forest
from subsetlab.reporting.rules.python import rules_python
from subsetlab.reporting.rules.sql import rules_sql
from subsetlab.roles import Kind, Role
from subsetlab.runs.plan import make_plan
from subsetlab.runs.run import Run
from subsetlab.runs.search import Search
from subsetlab.storage.model import model_record, read_model
from subsetlab.tasks import TaskRunner
from tables import coded, finished

TARGETS = ("two", "three", "number")


def as_text(codes):
    return [f"Z{code}" for code in codes]


def found(frame, roles=None):
    dataset = Dataset(frame, "y", roles)
    return [dataset.table.names[index] for index in dataset.sample.coded]


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(("count", "step"), [(45, 1), (500, 1), (500, 37)])
def test_numbers_that_act_as_codes_are_found(target, count, step):
    assert found(coded(target, 3000, count, spell=lambda codes: 1 + step * codes)) == ["place"]


@pytest.mark.parametrize("number", [False, True])
def test_quantities_stay_numbers_whatever_their_names(number):
    random, rows = np.random.default_rng(0), 20_000
    a, b, c = random.integers(18, 90, rows), random.negative_binomial(2, 0.1, rows), random.integers(1980, 2025, rows)
    d, e, f = random.integers(0, 168, rows), random.lognormal(6, 1, rows).round(-1), random.integers(0, 900, rows)
    pull = ((a - 50) / 20) ** 2 + 3 * (a == 65) + np.log1p(b) + random.normal(size=2025)[c] + np.sin(d * np.pi / 12)
    pull += np.log(e + 1) + (e % 100 == 0) + random.normal(size=rows) * (1 + b / 20)
    frame = pd.DataFrame(dict(zip("abcdef", (a, b, c, d, e, f), strict=True)))
    assert found(frame.assign(y=pull if number else pull > np.quantile(pull, 0.9))) == []


def test_rows_that_belong_together_make_no_codes():
    random = np.random.default_rng(0)
    people = pd.DataFrame({"level": random.integers(0, 300, 600), "x": random.normal(size=600)})
    people["y"] = random.choice(["a", "b"], 600)
    visits = people.loc[people.index.repeat(5)].reset_index(names="who")
    shuffled = visits.sample(frac=1, random_state=0)
    assert found(shuffled.drop(columns="who")) == []  # copies
    visits["x"] = shuffled["x"] = random.normal(size=len(visits))
    assert found(visits.drop(columns="who")) == []  # runs
    assert found(shuffled, {"who": Role.GROUP}) == []
    assert found(shuffled.drop(columns="level")) == []  # each has one label


@pytest.mark.parametrize("zeros", [0, 0.6])
def test_amounts_stay_numbers_though_equal_ones_agree(zeros):
    amounts = np.random.default_rng(0).lognormal(6, 0.1 if zeros else 1.5, 120).round()
    amounts[: int(zeros * 120)] = 0
    frame = coded(spell=lambda codes: amounts[codes])
    assert (found(frame), found(frame.rename(columns={"place": "item"}))) == ([], ["item"])


def test_the_type_that_the_user_chose_stands():
    assert found(Table.from_frame(coded()).retyped({"place": Kind.NUMBER})) == []


def test_a_fold_decides_from_its_training_rows():
    frame = coded(rows=4000)
    frame.loc[:1999, "y"] = np.random.default_rng(1).choice(["a", "b"], 2000)
    sample = Dataset(frame, "y").sample
    assert (sample.coded, sample.take(np.arange(2000)).refitted().coded) == ((1,), ())


@pytest.mark.parametrize("target", TARGETS)
def test_a_run_treats_them_as_it_treats_text(target, tmp_path):
    frame = coded(target)
    run, twin = (
        finished(Dataset(each, "y"), "auto", folds=2) for each in (frame, frame.assign(place=as_text(frame["place"])))
    )
    result, scores = run.answer, run.answer.held_out.scores[run.metric.id]
    assert result.selected == ("place",)
    assert min(scores.subset, scores.rules) > 0.83
    assert scores == twin.answer.held_out.scores[run.metric.id]
    assert sum("'place' holds numbers that act as codes" in notice for notice in result.notices) == 1

    new = frame[:60].astype({"place": float})
    new.loc[:1, "place"] = [np.nan, 5.0]
    table, rows, model = Table.from_frame(new), np.arange(60), read_model(model_record(result.model))
    outputs = model.outputs(match_columns(table, model.inputs), rows)
    np.testing.assert_array_equal(outputs[2:], result.model.outputs(run.dataset.table, rows[2:]))
    np.testing.assert_array_equal(outputs[0], outputs[1])

    expected = result.rules.predict(table, rows)[0]
    expected = expected if target == "number" else np.array(result.rules.classes)[expected]
    (tmp_path / "rules.py").write_text(rules_python(result.rules), "utf-8")
    predict = runpy.run_path(str(tmp_path / "rules.py"))["predict"]
    assert [predict(row) for row in new.astype(str).to_dict("records")] == pytest.approx(expected.tolist())
    with closing(sqlite3.connect(":memory:")) as database:
        new.to_sql("table", database, index=False)
        answers = pd.read_sql(rules_sql(result.rules, table), database)["prediction"]
    assert answers.tolist() == pytest.approx(expected.tolist())


def test_a_test_file_and_cluster_rules_read_them_too():
    frame = coded()
    plan = make_plan("fisher", overrides={"folds": 2, "evidence": False, "rule_model": "clusters"})
    result = Run(Dataset(frame[:1400], "y"), plan, 1, Table.from_frame(frame[1400:])).execute()
    assert min(result.held_out.scores["accuracy"].subset, result.held_out.scores["accuracy"].rules) > 0.85


@pytest.mark.parametrize("target", TARGETS)
def test_the_forest_tells_more_categories_apart_than_it_has_bins(target):
    dataset = Dataset(coded(target, 5000, 400, spell=as_text), "y")
    fold = choose_splitter(dataset).outer_folds(dataset, make_plan().settings)[0]
    predictions = fold.predict(MODELS["forest"], TaskRunner())
    assert Search(dataset, make_plan()).metric.score(predictions) > 0.85


def with_noise_codes(target, seed=0):
    """A weak driver, beside columns of noise that have 1,500 categories and 200."""
    random, rows = np.random.default_rng(seed), 4000
    frame = pd.DataFrame(random.normal(size=(rows, 2)), columns=["weak", "x"])
    frame = frame.assign(many=as_text(random.integers(0, 1500, rows)), some=as_text(random.integers(0, 200, rows)))
    pull = 0.3 * frame["weak"] + random.normal(size=rows)
    return Dataset(
        frame.assign(y=pull if target == "number" else pd.qcut(pull, 2 + (target == "three")).astype(str)), "y"
    )


@pytest.mark.parametrize("target", TARGETS)
def test_noise_gains_nothing_from_its_number_of_categories(target):
    dataset = with_noise_codes(target)
    data = Scaling(dataset.sample).apply(dataset.sample)
    importance = Forest.of(data, TaskRunner()).grow(np.random.default_rng(0), TaskRunner(), 30).importance
    assert importance[2:].max() < 1.15 * importance[1]
    assert fisher_scores(data)[2:].max() < fisher_scores(data)[0] / 10
    for method in METHODS.values():
        if method.family is Family.FILTER and method.id not in ("boruta", "relieff"):
            search = Search(dataset, make_plan(method.id, overrides={"max_features": 1, "curve": False}))
            search.run(TaskRunner())
            assert search.selected.tolist() == [0], method.id


@pytest.mark.parametrize("target", TARGETS)
def test_no_row_is_encoded_from_its_own_group(target):
    frame = coded(target, 600, 100, spell=as_text)
    sample = Dataset(frame.assign(site=frame["place"].str[1:].astype(int)), "y", {"site": Role.GROUP}).sample
    values = target_encoded(Scaling(sample).apply(sample))[0].values[1]
    assert len(np.unique(values)) == 1


def test_a_sampled_search_learns_the_categories_from_all_rows():
    data = prepare_for_search(Dataset(coded(rows=20_000, count=1000), "y").sample, 500, np.random.default_rng(0))
    assert data.row_count == 500
    assert np.mean((data.values[1] > 0) == data.labels) > 0.8


def letters(number):
    return "".join(chr(ord("a") + int(digit)) for digit in str(number)).capitalize()


@pytest.mark.parametrize(
    ("name", "spell", "one_label", "is_id"),
    [
        ("who", "p{}@example.org".format, False, True),
        ("who", lambda each: f"{letters(each // 40)} O'{letters(each % 40)}", False, True),
        ("customer_name", letters, False, True),
        ("who", "K{}".format, True, True),
        ("customer_zip", "K{}".format, False, False),
        ("product_name", lambda each: f"Blue {letters(each)}", False, False),
    ],
)
def test_people_who_repeat_are_held_out_together(name, spell, one_label, is_id):
    random = np.random.default_rng(0)
    people = random.permutation(3600) % 1200
    labels = random.integers(0, 2, 1200)[people] ^ (random.random(3600) < (0 if one_label else 0.1))
    dataset = Dataset(pd.DataFrame({"x": random.normal(size=3600), name: map(spell, people), "y": labels}), "y")
    assert (dataset.set_aside, dataset.group) == (({name: "an ID"}, name) if is_id else ({}, None))
