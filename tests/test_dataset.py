"""Targets, roles and the columns that are set aside."""

import numpy as np
import pandas as pd
import pytest

from subsetlab import Dataset, InputError, read_table
from subsetlab.data.roles import Role, assign_roles
from subsetlab_resources import EXAMPLES
from tables import planted

ROWS = 60
RANDOM = np.random.default_rng(0)


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("code", [f"C{row}" for row in range(ROWS)], "an ID"),
        ("CustomerID", RANDOM.permutation(10_000)[:ROWS], "an ID"),
        ("n", range(1, ROWS + 1), "an ID"),
        ("ticket", np.delete(np.arange(1001, 1003 + ROWS), [4, 9]), "an ID"),
        ("patient_id", np.arange(ROWS) % 6, "an ID"),
        ("same", 7, "constant"),
        ("nothing", np.nan, "empty"),
        ("day", pd.date_range("2024-01-01", periods=3).repeat(20), "a date"),
        ("day", ["5 Jan 2024", "06.01.2024"] * 30, "a date"),
        ("remark", [f"the customer called {row} times" for row in range(ROWS)], "free text"),
        ("left", planted(ROWS)["class"].map({"yes": 0, "no": 1}).where(np.arange(ROWS) > 0), "a copy of the target"),
    ],
)
def test_unusable_columns_are_set_aside_until_the_user_says_otherwise(name, values, reason):
    frame = planted(ROWS).assign(**{name: values})
    assert Dataset(frame, "class").set_aside[name].startswith(reason)
    assert name in Dataset(frame, "class", {name: Role.INPUT}).features


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("gene", RANDOM.permutation(10_000)[:ROWS]),
        ("lipid", RANDOM.permutation(10_000)[:ROWS]),
        ("sorted", np.sort(RANDOM.permutation(10_000)[:ROWS])),
        ("NO", RANDOM.integers(0, 50, ROWS)),
        ("store_id", [1, 2, 3] * 20),
        ("separates", np.where(planted(ROWS)["class"] == "yes", 5, 0) + RANDOM.random(ROWS)),
    ],
)
def test_useful_columns_stay(name, values):
    assert Dataset(planted(ROWS).assign(**{name: values}), "class").set_aside == {}


def test_the_target_is_guessed_from_its_name_then_its_place():
    frame = planted(ROWS)
    assert Dataset(frame[frame.columns[::-1]]).target == "class"
    renamed = frame.rename(columns={"class": "bought"})
    assert Dataset(renamed).target == "bought"
    assert Dataset(renamed.assign(amount=RANDOM.random(ROWS), day=["2024-01-05", "2024-01-06"] * 30)).target == "bought"
    assert "guessed to be 'bought'" in Dataset(renamed).notices[0]


def test_blank_labels_are_left_out_and_whole_numbers_are_classes():
    data = Dataset(planted(ROWS).assign(**{"class": [0, 1, np.nan] * 20}), "CLASS")
    assert data.class_counts == {"0": 20, "1": 20}
    assert (data.y.tolist(), data.X.index.tolist()) == ([0, 1] * 20, data.y.index.tolist())
    assert "Left out 20 rows" in data.notices[0]


@pytest.mark.parametrize(
    ("target", "roles", "message"),
    [
        ("one", {}, "'one' has only one class"),
        ("height", {}, "'height' is a measurement"),
        ("clas", {}, "no column 'clas'. Did you mean 'class'"),
        ("class", {"class": Role.KEEP}, "'class' is the target"),
        ("class", {"one": Role.GROUP}, "'one' has only one value"),
        ("class", dict.fromkeys(planted().columns[:-1], Role.IGNORE), "No column is left"),
    ],
)
def test_unusable_choices_are_explained(target, roles, message):
    with pytest.raises(InputError, match=message):
        Dataset(planted(ROWS).assign(one="same"), target, roles)


def test_a_column_has_one_role():
    with pytest.raises(InputError, match="'a' is given two roles"):
        assign_roles(keep=["a"], exclude=["a"])


def test_natural_repeats_are_not_grouped():
    assert Dataset(planted()[["colour", "shop", "class"]], "class").sample.groups is None


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.id)
def test_examples_open_and_are_credited(example):
    assert read_table(example.path).target == example.target
    assert example.path.name in (example.path.parent / "CREDITS.md").read_text()


def test_ids_tie_rows_together_even_when_excluded_or_nested():
    frame = planted().assign(sample_id=[1, *range(1, 400)], patient_id=np.arange(400) // 20)
    for roles in ({}, {"patient_id": Role.IGNORE}):
        data = Dataset(frame, "class", roles)
        assert (data.group, data.sample.groups.tolist()) == ("patient_id", frame["patient_id"].tolist())


def test_crossed_ids_do_not_make_one_giant_group():
    data = Dataset(planted().assign(product_id=np.arange(400) % 23, customer_id=np.arange(400) // 8), "class")
    assert data.sample.groups.max() == 49
    assert "'product_id' cannot be held out together" in data.notices[-1]


def test_copied_rows_are_found_behind_a_ticket_number():
    frame = pd.concat([planted(100)] * 3).assign(ticket=RANDOM.permutation(10**5)[:300])
    assert Dataset(frame, "class").sample.groups.tolist() == list(range(100)) * 3


def test_a_blank_is_an_answer_in_a_column_of_ticks():
    data = Dataset(planted(ROWS).assign(paid=["x", None, None] * 20), "class")
    assert data.X["paid"].tolist() == ["x", "", ""] * 20
    with pytest.raises(InputError, match="only one class"):
        Dataset(data.table, "paid")
