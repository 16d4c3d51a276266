"""Targets, roles and the columns that are set aside."""

import numpy as np
import pandas as pd
import pytest

from subsetlab import Dataset, InputError, read_table
from subsetlab.data.checks.resolution import NO_TARGET
from subsetlab.data.options import Options
from subsetlab.data.recipe import Recipe
from subsetlab.roles import Role, assign_roles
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
        ("signup_date", RANDOM.integers(44_000, 46_000, ROWS), "a date"),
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
        ("salary", RANDOM.integers(44_000, 46_000, ROWS)),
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
    data = read_table(example.path)
    assert (data.target, data.task) == (example.target, example.task)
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


def test_duplicates_are_set_aside_but_a_rescaled_column_stays():
    frame = planted()
    frame = frame.assign(
        again=frame["height"],
        inches=frame["height"] / 2.54,
        farbe=frame["colour"].map(dict(zip(frame["colour"].unique(), "zyx", strict=False))),
        coded=pd.factorize(frame["colour"])[0],
        nearly=[0, *frame["height"][1:]],
    )
    expected = {"again": "a duplicate of 'height'", **dict.fromkeys(["farbe", "coded"], "a duplicate of 'colour'")}
    assert Dataset(frame, "class").set_aside == expected
    assert Dataset(frame, "class", {"again": Role.INPUT, "colour": Role.IGNORE}).set_aside == {
        "colour": "excluded",
        "coded": "a duplicate of 'farbe'",
    }


def test_duplicates_agree_with_a_comparison_of_every_pair():
    values = (np.random.default_rng(1).random((300, 400)) < 0.004).astype(float)
    frame = pd.DataFrame(values).add_prefix("w")
    varied = frame.loc[:, frame.nunique() > 1]
    aside = Dataset(frame, NO_TARGET).set_aside
    assert {name for name in aside if "duplicate" in aside[name]} == set(varied.columns[varied.T.duplicated()]) != set()


@pytest.mark.parametrize("leak", ["skewed", "blank", "slips"])
def test_a_near_copy_of_the_target_is_flagged_and_kept(leak):
    frame = planted().sort_values("class")
    yes, noise = (frame["class"] == "yes").to_numpy(), np.random.default_rng(2).lognormal(0, 3, len(frame))
    column = {"skewed": yes * noise, "blank": np.where(yes, noise, np.nan), "slips": yes ^ (np.arange(400) % 99 == 0)}
    data = Dataset(frame.assign(refund=column[leak]), "class")
    assert data.resolution.near_copies == ("refund",)
    assert "refund" in data.features
    assert "refund" not in Recipe.of(data).changed(data.resolution.findings[0].changes[0]).build().features


def test_repeated_rows_can_be_split_and_joined_again():
    data = Dataset(pd.concat([planted(100)] * 2), "class")
    split = Recipe.of(data).changed(data.resolution.findings[-1].changes[0]).build()
    assert (data.sample.groups is None, split.sample.groups is None) == (False, True)
    assert "optimistic" in split.notices[-1]
    assert Recipe.of(split).changed(split.resolution.findings[-1].changes[0]).build().sample.groups.max() == 99


DAYS = pd.Timestamp("1999-11-20") + pd.to_timedelta(np.random.default_rng(3).permutation(ROWS) * 3, "D")


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m/%d/%y %I:%M %p", "%d %b %Y", "%d-%b-%y",
        "%B %d, %Y", "%A, %d %B %Y", "%Y-%m-%dT%H:%M:%SZ", "%Y年%m月%d日", "%d%b%Y",
    ],
)  # fmt: skip
def test_dates_in_any_spelling_order_the_rows(spelling):
    frame = planted(ROWS).assign(when=DAYS.strftime(spelling))
    assert Dataset(frame, "class").set_aside == {"when": "a date"}
    data = Dataset(frame, "class", assign_roles(order="when"))
    assert (data.order, data.set_aside) == ("when", {"when": "the order column"})
    assert data.resolution.times.tolist() == (DAYS - pd.Timestamp(0)).days.tolist()


@pytest.mark.parametrize(
    "cells", [["2023Q4", "Q1 2024"], ["Dec-23", "Jan-24"], ["12/2023", "2024-01"], ["009", "010"], [9.5, 10]]
)
def test_periods_and_numbers_order_the_rows(cells):
    times = Dataset(planted(ROWS).assign(when=cells * 30), "class", {"when": Role.ORDER}).resolution.times
    assert times[0] < times[1]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["01/02/2024", "02/01/2024"], "'01/02/2024' has the day or the month first"),
        (["13/02/2024", "02/13/2024"], "mixes day-first"),
        (["2024-01-05", "2024-01-06", None], "blank in 20 rows, first row 3"),
        (["2024-01-05", "soon"], "'soon', which is neither"),
        (["2024-01-05", "2024-02-30"], "'2024-02-30', which is neither"),
        ([5], "only one value"),
    ],
)
def test_an_unusable_order_names_the_cause(cells, message):
    with pytest.raises(InputError, match=message):
        Dataset(planted(ROWS).assign(when=cells * (ROWS // len(cells))), "class", {"when": Role.ORDER})


@pytest.mark.parametrize("day_first", [True, False])
def test_the_user_settles_ambiguous_dates(day_first):
    frame = planted(ROWS).assign(when=["01/02/2024", "02/01/2024"] * 30)
    times = Dataset(frame, "class", {"when": Role.ORDER}, Options(day_first=day_first)).resolution.times
    assert times[0] - times[1] == (30 if day_first else -30)


def test_a_measurement_is_cut_into_classes_on_request():
    frame = planted(ROWS).assign(price=RANDOM.permutation(ROWS) * 2.5)
    data = Dataset(frame, "price", options=Options(bins=3))
    assert data.class_counts == {"under 50": 20, "50 to under 100": 20, "100 or more": 20}
    assert (data.y == "under 50").tolist() == (frame["price"] < 50).tolist()
    assert Dataset(frame, "price", options=Options(cuts=(25,))).class_counts == {"under 25": 10, "25 or more": 50}
    with pytest.raises(InputError, match="No row has a 'price' of 900 or more"):
        Dataset(frame, "price", options=Options(cuts=(900,)))
