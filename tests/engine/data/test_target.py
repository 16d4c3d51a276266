"""Which targets are numbers, the order and names of classes, and the checks on a number."""

import json
import shlex

import numpy as np
import pandas as pd
import pytest

from subsetlab import Dataset, InputError, read_table
from subsetlab.cli import main
from subsetlab.data.options import Options
from subsetlab.data.recipe import Recipe
from subsetlab.data.table import Table
from subsetlab.data.target.grades import grade_order
from subsetlab.data.target.guess import TargetNeeded
from subsetlab.evaluation.splitters import choose_splitter
from subsetlab.findings import Change, FixableInputError
from subsetlab.reporting.run.reproduce import as_command
from subsetlab.roles import Kind, Role
from subsetlab.runs.plan import make_plan
from subsetlab.runs.run import Run
from tables import planted

ROWS = 300
INPUTS = planted(ROWS, noise=1).drop(columns="class")
PRICE = (np.exp(INPUTS["height"] / 15 + np.random.default_rng(0).normal(0, 0.2, ROWS))).round()
SETTINGS = make_plan().settings


def with_target(values, name="result", **options):
    values = np.resize(np.array(values), ROWS)
    return Dataset(INPUTS.assign(**{name: values}), name, options=Options(**options))


def repeated(*counts, first=0):
    return np.random.default_rng(0).permutation(np.repeat(np.arange(len(counts)) + first, counts))


@pytest.mark.parametrize(
    ("draw", "task"),
    [
        (lambda random: random.poisson(0.8, ROWS), "number"),
        (lambda random: random.poisson(4, ROWS), "number"),
        (lambda random: random.poisson(15, ROWS), "number"),
        (lambda random: random.geometric(0.4, ROWS), "number"),
        (lambda random: random.poisson(5, ROWS) * (random.random(ROWS) < 0.4), "number"),
        (lambda random: random.negative_binomial(1, 0.15, ROWS), "number"),
        (lambda random: np.minimum(random.geometric(0.12, ROWS), 18), "number"),
        (lambda random: 20 - np.minimum(random.poisson(random.gamma(2, 2, ROWS)), 19), "number"),
        (lambda random: random.choice(15, ROWS, p=np.tile([6, 1, 3], 5) / 50), "classes"),
        (lambda random: random.integers(18, 70, ROWS), "number"),
        (lambda random: 5 * random.integers(1, 16, ROWS), "number"),
        (lambda random: random.choice([9.99, 19.99, 49.99], ROWS), "number"),
        (lambda random: random.integers(1, 4, ROWS), "classes"),
        (lambda random: random.integers(0, 11, ROWS), "classes"),
        (lambda random: random.integers(1, 27, ROWS), "classes"),
        (lambda random: random.choice([0.5, 1.5], ROWS), "classes"),
        (lambda random: random.choice([1, 2, 3, 5, 6, 7], ROWS, p=[0.33, 0.35, 0.08, 0.06, 0.04, 0.14]), "classes"),
        (lambda random: 1 + random.binomial(4, 0.3, ROWS), "classes"),
    ],
)
def test_counts_and_amounts_are_numbers_and_codes_are_classes(draw, task):
    assert {with_target(draw(np.random.default_rng(seed))).task for seed in range(5)} == {task}


@pytest.mark.parametrize(
    ("name", "values", "task"),
    [
        ("result", repeated(164, 55, 37, 36, 8), "classes"),
        ("result", repeated(60, 60, 60, 60, 59, 1), "classes"),
        ("class", repeated(180, 80, 25, 10, 5), "classes"),
        ("label", range(100), "classes"),
        ("DeliveryDays", range(1, 8), "number"),
        ("price_range", range(4), "classes"),
        ("sugar_level", range(70, 150), "number"),
    ],
)
def test_grades_and_names_settle_doubtful_targets(name, values, task):
    assert with_target(values, name).task == task


@pytest.mark.parametrize(("values", "task"), [(repeated(180, 80, 25, 10, 5), "number"), (range(6), "classes")])
def test_a_doubtful_task_is_stated_and_undone_by_its_link(values, task):
    data = with_target(values)
    [finding] = data.resolution.findings
    other = Recipe.of(data).changed(finding.changes[0]).build()
    assert (data.task, {data.task, other.task}, other.notices) == (task, {"number", "classes"}, [])
    assert Recipe.of(other).changed(Change(target="colour")).build().classes == ("blue", "green", "red")


def test_a_category_is_classes_in_the_order_of_its_numbers():
    table = Table.from_frame(INPUTS.assign(price=np.resize([5, 10, 100], ROWS)))
    data = Dataset(table.retyped({"price": Kind.CATEGORY}), "price")
    assert (Dataset(table, "price").task, data.classes, data.resolution.ordered) == ("number", ("5", "10", "100"), True)


def test_money_and_blanks_are_read_and_inspect_gives_the_range(tmp_path, capsys):
    cells = [f"${price:,.0f}" if row % 100 else "" for row, price in enumerate(PRICE)]
    INPUTS.assign(price=cells).to_csv(tmp_path / "homes.csv", index=False)
    data, kept = read_table(tmp_path / "homes.csv"), PRICE.drop([0, 100, 200])
    pd.testing.assert_series_equal(data.y, kept.rename("price"))
    assert "Left out 3 rows with a blank 'price'." in data.notices
    assert main(["inspect", str(tmp_path / "homes.csv"), "--json"]) == 0
    record = json.loads(capsys.readouterr().out)
    assert (record["task"], record["class_counts"]) == ("number", {})
    assert record["target_range"] == {"min": kept.min(), "median": kept.median(), "max": kept.max()}


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        ([7.5], {"task": "number"}, r"only one value \('7.5'\)"),
        ([np.nan], {}, "is empty"),
        ([1.5, 2.5, 4.5, *[np.nan] * ROWS], {}, "in 3 rows, and needs at least 5"),
        (PRICE * 1e200, {}, "the limit is 1e"),
        (["a", "b"], {"task": "number"}, "holds categories, such as 'b'"),
        (PRICE, {"task": "classes"}, "Predict it as a number"),
        (PRICE, {"task": "regression"}, "must be 'classes' or 'number'"),
        (PRICE, {"task": "number", "bins": 2}, "cannot be both"),
        (PRICE, {"bins": 3, "class_names": ("a", "b")}, "3 classes, but 2 names"),
        (PRICE, {"class_names": ("a", " A")}, "a name of its own"),
        (PRICE, {"class_names": ("a",)}, "the only class name"),
    ],
)
def test_an_unusable_target_names_the_cause_and_each_link_mends_it(values, options, message):
    table = Table.from_frame(INPUTS.assign(result=np.resize(np.array(values), ROWS)))
    with pytest.raises(InputError, match=message) as caught:
        Dataset(table, "result", options=Options(**options))
    for change in caught.value.changes if isinstance(caught.value, FixableInputError) else ():
        assert Recipe(table, "result", {}, Options(**options)).changed(change).build().target == "result"


def test_wild_values_are_named_by_their_row_and_kept():
    data = with_target(PRICE.mask(PRICE.index == 0).mask(PRICE.index == 41, 99_999_999))
    assert "99,999,999 in row 42" in data.notices[0]
    assert data.y[41] == 99_999_999
    assert with_target(PRICE).notices == []


def test_the_guess_takes_a_number_last_unless_classes_are_likelier():
    def guess(options=None, **columns):
        return Dataset(pd.DataFrame(columns), options=options).target

    height, weight, colour, shop = (INPUTS[name] for name in ("height", "weight", "colour", "shop"))
    assert guess(height=height, colour=colour, weight=weight) == "weight"
    assert guess(colour=colour, height=height, price=PRICE) == "price"
    assert guess(height=height, weight=weight, day=pd.date_range("2024", periods=ROWS)) == "weight"
    assert guess(y=weight, height=height, colour=colour) == "y"
    assert guess(x=height, y=weight, colour=colour) == "colour"
    assert guess(colour=colour, height=height, weight=weight) == "colour"
    assert guess(shop=shop, colour=colour, gene_1=height, gene_2=weight) == "colour"
    assert guess(Options(task="classes"), height=height, colour=colour, price=PRICE) == "colour"
    assert guess(Options(task="number"), height=height, weight=weight, colour=colour) == "weight"
    with pytest.raises(TargetNeeded):
        guess(gene_1=height, gene_2=weight)


@pytest.mark.parametrize(
    "scale",
    [
        "Very_Low|low|Medium|HIGH|very-high",
        "low risk|mid risk|high risk",
        "poor|fair|good|very good|excellent",
        "Strongly disagree|Disagree|Neither agree nor disagree|Agree|Strongly agree",
        "none|mild|moderate|severe",
        "A+|A|A-|B|F",
        "Stage I|Stage II|Stage IV|Stage V",
        "1 star|2 stars|10 stars",
        "under $5,000|$5,000 - $24,999|$25,000 - $99,999|$100,000+",
        "<5|5-10|10|>10",
        "<50k|50-100k|>100k",
        "0-499|500-1k|1k-500k|$500k - $1M|$1M+",
        "2 days|1 week|6-12 months|1-2 years|3+ years",
        "1-2 years|3-5 years|6+",
        "0-5m|5-10m|10+",
    ],
)
def test_grades_are_in_the_order_of_their_scale(scale):
    grades = scale.split("|")
    data = with_target(grades)
    assert (data.classes, data.sample.target.ordered) == (tuple(grades), True)
    assert [data.classes[label] for label in data.sample.labels] == data.y.tolist()


@pytest.mark.parametrize("labels", ["low|high", "low|high|other", "bus|car|van", "1a|1b|2", "B|M|X"])
def test_other_labels_have_no_order(labels):
    assert grade_order(labels.split("|")) is None


def test_grade_words_stay_sorted_on_request():
    data = Dataset(INPUTS.assign(risk=["low", "medium", "high"] * 100), "risk", sorted_classes=True)
    assert (data.classes, data.resolution.ordered) == (("high", "low", "medium"), False)


def test_named_classes_reach_the_test_file_and_the_command_that_repeats_the_run(tmp_path, capsys):
    frame, names = INPUTS.assign(price=PRICE), ("cheap", "-usual, or so", "dear")
    frame[:210].to_csv(tmp_path / "homes.csv", index=False)
    data = read_table(tmp_path / "homes.csv", "price", class_names=names)
    assert (data.class_counts, data.resolution.ordered) == (dict.fromkeys(names, 70), True)
    test = choose_splitter(data, Table.from_frame(frame[210:])).outer_folds(data, SETTINGS)[-1].held_out.target
    assert (test.stratum_names, test.ordered) == (names, True)
    assert test.values.tolist() == np.digitize(PRICE[210:], data.resolution.cuts).tolist()
    words = shlex.split(as_command(Run(data, make_plan())))
    assert main(["inspect", *words[2 : words.index("--method=auto")], "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["class_counts"] == data.class_counts


@pytest.mark.parametrize(
    ("column", "verdict"),
    [
        (PRICE * 1.2, "copy"),
        (-np.log(PRICE).round(2), "copy"),
        ((PRICE / 1000).round().mask(PRICE.index % 7 == 0), "copy"),
        (PRICE * np.random.default_rng(1).normal(1, 0.03, ROWS), "near copy"),
        (pd.qcut(PRICE, 3, ["c", "a", "b"]).astype(str), "near copy"),
        (INPUTS["noise_0"].mask(PRICE.lt(PRICE.median())), "near copy"),
        (PRICE * np.random.default_rng(1).lognormal(0, 0.2, ROWS), "input"),
    ],
)
def test_copies_of_a_number_are_set_aside_and_near_copies_flagged(column, verdict):
    data = Dataset(INPUTS.assign(other=column, price=PRICE), "price")
    assert data.set_aside == ({"other": "a copy of the target"} if verdict == "copy" else {})
    assert data.resolution.near_copies == (("other",) if verdict == "near copy" else ())


def test_a_copy_of_a_number_that_is_cut_is_set_aside():
    frame = INPUTS.assign(logged=np.log(PRICE), price=PRICE)
    assert Dataset(frame, "price", options=Options(bins=2)).set_aside == {"logged": "a copy of the target"}


def test_repeats_and_later_rows_of_a_number_stay_out_of_training():
    frame = INPUTS.assign(price=PRICE)
    twice = Dataset(pd.concat([frame] * 2), "price")
    for fold in choose_splitter(twice).outer_folds(twice, SETTINGS):
        assert not set(fold.training.rows % ROWS) & set(fold.held_out.rows % ROWS)
    dated = Dataset(frame.assign(day=range(ROWS)), "price", {"day": Role.ORDER})
    for fold in choose_splitter(dated).outer_folds(dated, SETTINGS):
        assert fold.training.rows.max() < fold.held_out.rows.min()
        assert fold.training.target.compression[0] == PRICE[fold.training.rows].median()


def test_a_test_file_gives_its_own_values_of_a_number():
    frame = INPUTS.assign(price=PRICE)
    data = Dataset(frame[:200], "price")

    def tested(prices):
        return choose_splitter(data, Table.from_frame(frame[200:].assign(price=prices))).outer_folds(data, SETTINGS)[-1]

    fold = tested(PRICE.mask(PRICE.index == 200))
    assert (fold.held_out.target.kind, fold.held_out.target.values.tolist()) == ("number", PRICE[201:].tolist())
    assert "left out 1 row with a blank 'price'" in fold.notices[0]
    with pytest.raises(InputError, match="has a 'price' of 5"):
        tested(5)
    with pytest.raises(InputError, match="'price' should hold numbers"):
        tested(["low", "high"] * 50)
